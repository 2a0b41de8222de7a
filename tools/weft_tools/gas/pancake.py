"""Zel'dovich's plane wave in an Einstein-de Sitter universe of gas, in kpc/h and km/s."""

import numpy as np

from weft_tools.gas.evrard import GRAVITY_CGS, LENGTH_CM, VELOCITY_CM_S
from weft_tools.gas.lagrangian import Cells
from weft_tools.gas.problem import GAMMA, Array, Gas, Problem, Profile, along_x, lattice

BOX = 64_000
START, CAUSTIC = 0.01, 0.5  # scale factors
HUBBLE = 0.1
ENERGY = 1.0  # about 100 K
MASS_G = 1.989e43
MEAN_DENSITY = 3 * HUBBLE**2 * LENGTH_CM * VELOCITY_CM_S**2 / (8 * np.pi * GRAVITY_CGS * MASS_G)
HEADER = {
    "Time": START,
    "Omega0": 1.0,
    "OmegaBaryon": 1.0,
    "OmegaLambda": 0.0,
    "HubbleParam": 0.5,
    "UnitLength_in_cm": LENGTH_CM,
}


def wave(sites: Array, a: float) -> Profile:
    """Exact until the caustic, while pressure does not matter."""
    phase = 2 * np.pi * sites / BOX
    shift = -a / CAUSTIC * np.sin(phase) * BOX / (2 * np.pi)
    contrast = 1 / (1 - a / CAUSTIC * np.cos(phase))
    pressure = (GAMMA - 1) * MEAN_DENSITY * ENERGY * contrast**GAMMA * (START / a) ** 2
    return Profile(sites + shift, MEAN_DENSITY * contrast, HUBBLE * shift / a**0.5, pressure)


def make(side: int) -> Gas:
    places = lattice(side)
    # Each plane slides by its own amount. Particles in rows would meet head on, as points.
    plane = np.floor((places[:, 0] + 0.5) * side)
    places[:, 1:] += (np.outer(plane, [0.7548776662, 0.5698402910]) % 1 - 0.5) / side
    places *= BOX
    flow = wave(places[:, 0], START)
    places[:, 0] = flow.place
    velocities = np.outer(flow.velocity, [1, 0, 0])
    return Gas(places, velocities, flow.energy, MEAN_DENSITY * BOX**3 / len(places))


def solve(a: float, count: int = 500) -> Profile:
    """In the time -2 / (H0 sqrt(a)), with a v and a^2 u, only gravity knows of the expansion."""
    sites = np.linspace(0, BOX / 2, count + 1)
    start = wave(sites, START)
    energies = START**2 * np.convolve(start.energy, [0.5, 0.5], "valid")
    masses = MEAN_DENSITY * np.diff(sites)
    cells = Cells(start.place, START * start.velocity, masses, energies, 1, walls=[0, count])
    flow = cells.evolve(
        -2 / (HUBBLE * START**0.5),
        -2 / (HUBBLE * a**0.5),
        lambda edges, time: 6 * (edges - sites) / time**2,
    )
    return Profile(flow.place, flow.density, flow.velocity / a, flow.pressure / a**2)


PANCAKE = Problem("Zel'dovich's pancake", BOX, HEADER, make, along_x, solve, 2, logarithmic=True)
