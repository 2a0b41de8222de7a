"""A blast of unit energy in cold gas of unit density."""

import numpy as np

from weft_tools.gas.problem import GAMMA, STATIC, Gas, Problem, Profile, along_radius, lattice

COLD = 1e-6


def make(side: int) -> Gas:
    places = lattice(side)
    share = np.exp(-np.sum((places * side) ** 2, axis=1))
    return Gas(places, np.zeros_like(places), COLD + share / share.mean(), side**-3)


def similarity_solution() -> Profile:
    """For a shock at radius 1 and time 1, in Sedov's parametric form."""
    g = GAMMA
    strong = (g + 1) / (g - 1)
    inner = np.geomspace(1e-4, 1, 4000) ** 4
    v = (1 + inner / strong) / g  # the velocity over 2 r / 5 t
    outer = (g + 1) / (7 - g) * (5 - (3 * g - 1) * v)
    power = -(13 * g**2 - 7 * g + 12) / ((3 * g - 1) * (2 * g + 1))
    radius = ((g + 1) * v / 2) ** -0.4 * outer ** (power / 5) * inner ** ((g - 1) / (2 * g + 1))
    density = strong * inner ** (3 / (2 * g + 1))
    density *= (outer**power * (strong * (1 - v)) ** 2) ** (-1 / (2 - g))
    velocity = 0.4 * radius * v
    return Profile(
        radius, density, velocity, density * velocity**2 * (g + 1) * (1 - v) / (2 * inner)
    )


def solve(time: float) -> Profile:
    shape = similarity_solution()
    energy = shape.density * (shape.velocity**2 / 2 + shape.energy)
    whole = np.sum((energy[1:] + energy[:-1]) / 2 * np.diff(4 * np.pi / 3 * shape.place**3))
    shock = (time**2 / whole) ** 0.2
    return Profile(
        np.append(shape.place * shock, [shock * (1 + 1e-9), 0.5]),
        np.append(shape.density, [1, 1]),
        np.append(shape.velocity * shock / time, [0, 0]),
        np.append(shape.pressure * (shock / time) ** 2, [(GAMMA - 1) * COLD] * 2),
    )


SEDOV = Problem("Sedov's blast wave", 1, STATIC, make, along_radius, solve, 0.12, 1 + COLD)
