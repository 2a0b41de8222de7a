"""Evrard's cold sphere, whose density falls as 1 / r. G, its mass and its radius are 1."""

import numpy as np

from weft_tools.gas.lagrangian import Cells
from weft_tools.gas.problem import STATIC, Array, Gas, Problem, Profile, along_radius, lattice

BOX = 8
ENERGY = 0.05
LENGTH_CM, VELOCITY_CM_S, GRAVITY_CGS = 3.085678e21, 1e5, 6.672e-8
UNITS = {
    "UnitLength_in_cm": LENGTH_CM,
    "UnitVelocity_in_cm_per_s": VELOCITY_CM_S,
    "UnitMass_in_g": LENGTH_CM * VELOCITY_CM_S**2 / GRAVITY_CGS,
}


def make(side: int) -> Gas:
    places = 2 * lattice(side)
    radius = np.linalg.norm(places, axis=1)
    places = (places * np.sqrt(radius)[:, None])[radius < 1]
    return Gas(places, np.zeros_like(places), np.full(len(places), ENERGY), 1 / len(places))


def solve(time: float, count: int = 1000) -> Profile:
    edges = np.linspace(0, 1, count + 1)
    enclosed = edges**2

    def gravity(radius: Array, _: float) -> Array:
        # A periodic box takes its mean density away.
        inwards: Array = enclosed / np.maximum(radius, 1e-30) ** 2
        return 4 * np.pi / 3 * radius / BOX**3 - inwards

    masses = np.diff(enclosed) / (4 * np.pi)
    cells = Cells(edges, np.zeros_like(edges), masses, np.full(count, ENERGY), 3, walls=[0])
    return cells.evolve(0, time, gravity)


EVRARD = Problem(
    "Evrard's collapse", BOX, STATIC | UNITS, make, along_radius, solve, 1.5, logarithmic=True
)
