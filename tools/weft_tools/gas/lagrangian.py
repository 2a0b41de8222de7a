"""One-dimensional flow on cells of fixed mass, after von Neumann and Richtmyer."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from weft_tools.gas.problem import GAMMA, Array, Profile

COURANT = 0.3
LEAST_STEPS = 4000


@dataclass
class Cells:
    """Slabs, or shells per steradian. Nothing presses on the two ends unless they are walls."""

    edges: Array
    velocities: Array  # of the edges
    masses: Array
    energies: Array
    dimensions: int
    walls: list[int]  # the edges that stay in place

    def volumes(self) -> Array:
        return np.diff(self.edges**self.dimensions) / self.dimensions

    def evolve(self, time: float, end: float, gravity: Callable[[Array, float], Array]) -> Profile:
        """Drift, kick, drift. `gravity` takes the edges and the time."""
        inertia = np.convolve(self.masses, [0.5, 0.5])
        longest = (end - time) / LEAST_STEPS
        while time < end:
            sound = np.sqrt(GAMMA * (GAMMA - 1) * self.energies)
            closing = np.maximum(-np.diff(self.velocities), 0)
            crossing = np.min(np.diff(self.edges) / (sound + 4 * closing))
            step = min(COURANT * float(crossing), longest, end - time)
            before = self.volumes()
            self.edges += self.velocities * (step / 2)
            volumes = self.volumes()
            thermal = (GAMMA - 1) * self.energies * (before / volumes) ** (GAMMA - 1)
            pressure = self.masses / volumes * (thermal + closing * (2 * closing + 0.3 * sound))
            areas = self.edges ** (self.dimensions - 1)
            kick = gravity(self.edges, time + step / 2)
            kick -= areas * np.diff(pressure, prepend=0, append=0) / inertia
            kick[self.walls] = 0
            work = pressure * np.diff(areas * (self.velocities + kick * (step / 2)))
            self.energies -= work * step / self.masses
            self.velocities += kick * step
            self.edges += self.velocities * (step / 2)
            time += step
        density = self.masses / self.volumes()
        return Profile(
            (self.edges[1:] + self.edges[:-1]) / 2,
            density,
            (self.velocities[1:] + self.velocities[:-1]) / 2,
            (GAMMA - 1) * density * self.energies,
        )
