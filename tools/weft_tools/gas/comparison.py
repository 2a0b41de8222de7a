"""How far a snapshot is from its problem's solution."""

from typing import NamedTuple

import numpy as np

from weft_tools.gas.files import Snapshot
from weft_tools.gas.problem import GAMMA, Problem, Profile

BINS = 200


class Error(NamedTuple):
    """Mean absolute differences from the solution."""

    particles: float
    profile: float  # of the means in bins of equal mass, which leaves out the scatter


class Comparison:
    def __init__(self, problem: Problem, snapshot: Snapshot) -> None:
        self.problem = problem
        self.snapshot = snapshot
        self.solution = problem.solve(snapshot.time)
        place, velocity = problem.fold(snapshot.gas)
        pressure = (GAMMA - 1) * snapshot.density * snapshot.gas.energies
        self.particles = Profile(place, snapshot.density, velocity, pressure)

    def errors(self) -> dict[str, Error]:
        """In dex for density and pressure, where their range is wide."""
        own, exact = self.particles, self.solution.at(self.particles.place)
        scaled = np.log10 if self.problem.logarithmic else np.positive
        differences = {
            "density": scaled(own.density) - scaled(exact.density),
            "velocity": own.velocity - exact.velocity,
            "pressure": scaled(own.pressure) - scaled(exact.pressure),
        }
        bins = np.array_split(np.argsort(own.place), BINS)
        return {
            name: Error(
                float(np.mean(abs(difference))),
                sum(abs(float(difference[rows].sum())) for rows in bins) / len(difference),
            )
            for name, difference in differences.items()
        }

    def energy(self) -> float:
        gas = self.snapshot.gas
        return gas.mass * float(np.sum(gas.velocities**2) / 2 + np.sum(gas.energies))
