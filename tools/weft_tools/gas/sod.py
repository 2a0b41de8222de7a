"""Sod's shock tube. A dense slab fills the middle half of the box, so there are two."""

import numpy as np

from weft_tools.gas.problem import GAMMA, STATIC, Gas, Problem, Profile, along_x, centred_lattice

EDGE = 0.25
DENSITY, PRESSURE = 0.125, 0.1  # outside the slab; both are 1 in it
SOUND = GAMMA**0.5
RATIO = (GAMMA - 1) / (GAMMA + 1)


def make(side: int) -> Gas:
    dense, thin = centred_lattice(side), centred_lattice(side // 2)
    places = np.concatenate([dense[abs(dense[:, 0]) < EDGE], thin[abs(thin[:, 0]) > EDGE]])
    energies = np.where(abs(places[:, 0]) < EDGE, 1, PRESSURE / DENSITY) / (GAMMA - 1)
    return Gas(places, np.zeros_like(places), energies, side**-3 / 2)


def middle_state() -> tuple[float, float]:
    """The pressure at which the rarefaction and the shock leave the same velocity, and that."""
    pressure = np.linspace(PRESSURE, 1, 10_000)
    rarefied = 2 * SOUND / (GAMMA - 1) * (1 - pressure ** ((GAMMA - 1) / (2 * GAMMA)))
    shocked = (pressure - PRESSURE) * np.sqrt((1 - RATIO) / DENSITY / (pressure + RATIO * PRESSURE))
    mismatch = shocked - rarefied
    return float(np.interp(0, mismatch, pressure)), float(np.interp(0, mismatch, shocked))


def solve(time: float) -> Profile:
    pressure, velocity = middle_state()
    shocked = DENSITY * (pressure + RATIO * PRESSURE) / (RATIO * pressure + PRESSURE)
    place = np.linspace(0, 0.5, 20_000)
    speed = (place - EDGE) / time
    fan = np.clip(2 * (SOUND + speed) / (GAMMA + 1), 0, velocity)
    rarefied = (1 - (GAMMA - 1) / 2 * fan / SOUND) ** (2 / (GAMMA - 1))
    regions = [speed < velocity, speed < velocity * shocked / (shocked - DENSITY)]
    return Profile(
        place,
        np.select(regions, [rarefied, shocked], DENSITY),
        np.select(regions, [fan, velocity], 0),
        np.select(regions, [rarefied**GAMMA, pressure], PRESSURE),
    )


SOD = Problem(
    "Sod's shock tube", 1, STATIC, make, along_x, solve, 0.135, (1 + PRESSURE) / 2 / (GAMMA - 1)
)
