"""What the standard tests have in common."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
GAMMA = 5 / 3
STATIC = {"ComovingIntegrationOn": 0, "Time": 0.0}


@dataclass(frozen=True)
class Gas:
    """Particles of one mass. Places count from the middle of the box; velocities are peculiar."""

    places: Array
    velocities: Array
    energies: Array
    mass: float


@dataclass(frozen=True)
class Profile:
    """The flow along a problem's one coordinate. Density and pressure are comoving."""

    place: Array
    density: Array
    velocity: Array
    pressure: Array

    @property
    def energy(self) -> Array:
        return self.pressure / ((GAMMA - 1) * self.density)

    def at(self, place: Array) -> "Profile":
        columns = (self.density, self.velocity, self.pressure)
        return Profile(place, *(np.interp(place, self.place, column) for column in columns))


@dataclass(frozen=True)
class Problem:
    title: str
    box: float
    header: Mapping[str, float]
    make: Callable[[int], Gas]
    fold: Callable[[Gas], tuple[Array, Array]]  # each particle's coordinate and velocity
    solve: Callable[[float], Profile]
    last_time: float  # until which the solution holds
    energy: float | None = None  # kinetic and thermal, where their sum is conserved
    logarithmic: bool = False


def lattice(side: int) -> Array:
    """Fills a unit cube about the origin."""
    return (np.indices((side,) * 3, dtype=np.float64).reshape(3, -1).T + 0.5) / side - 0.5


def centred_lattice(side: int) -> Array:
    """Two interleaved lattices. Their planes lie close, so they may be stretched twice as far."""
    return np.concatenate([lattice(side) + shift / side for shift in (-0.25, 0.25)])


def along_x(gas: Gas) -> tuple[Array, Array]:
    return np.abs(gas.places[:, 0]), gas.velocities[:, 0] * np.sign(gas.places[:, 0])


def along_radius(gas: Gas) -> tuple[Array, Array]:
    radius = np.linalg.norm(gas.places, axis=1)
    return radius, (gas.places * gas.velocities).sum(axis=1) / np.maximum(radius, 1e-30)
