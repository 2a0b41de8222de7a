"""Gresho's vortex, which pressure holds steady."""

import numpy as np

from weft_tools.gas.problem import GAMMA, STATIC, Array, Gas, Problem, Profile, lattice


def vortex(radius: Array) -> Profile:
    core, ring = np.minimum(5 * radius, 1), np.clip(5 * radius, 1, 2)
    pressure = 5 + core**2 / 2 + 4 * np.log(ring) - 4 * (ring - 1) + (ring**2 - 1) / 2
    return Profile(radius, np.ones_like(radius), core - (ring - 1), pressure)


def turning(places: Array) -> tuple[Array, Array]:
    """The distance from the axis, and the direction around it."""
    radius = np.hypot(places[:, 0], places[:, 1])
    return radius, np.cross([0, 0, 1], places) / np.maximum(radius, 1e-30)[:, None]


def make(side: int) -> Gas:
    places = lattice(side)
    radius, direction = turning(places)
    flow = vortex(radius)
    return Gas(places, direction * flow.velocity[:, None], flow.pressure / (GAMMA - 1), side**-3)


def around_axis(gas: Gas) -> tuple[Array, Array]:
    radius, direction = turning(gas.places)
    return radius, (gas.velocities * direction).sum(axis=1)


GRESHO = Problem(
    "Gresho's vortex",
    1,
    STATIC,
    make,
    around_axis,
    lambda _: vortex(np.linspace(0, 0.5, 1001)),
    np.inf,
)
