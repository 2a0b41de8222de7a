"""Halo mass functions, with masses in Msun/h and lengths in Mpc/h."""

from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np

from weft_tools.errors import blaming
from weft_tools.run_folder import pieces_of
from weft_tools.spectra import LinearTheory
from weft_tools.tables import Array
from weft_tools.units import SOLAR_MASS_G, box_volume

CRITICAL_DENSITY = 2.7754e11
BINS_PER_DECADE = 4


@dataclass(frozen=True)
class MassFunction:
    scale_factor: float
    volume: float
    mean_density: float
    edges: Array
    counts: Array

    @property
    def centres(self) -> Array:
        return np.sqrt(self.edges[1:] * self.edges[:-1])

    def per_volume(self, counts: Array) -> Array:
        """dn / dlog10 M."""
        return counts * BINS_PER_DECADE / self.volume

    def expected_counts(self, theory: LinearTheory, growth: float) -> Array:
        """The fit to groups with b = 0.2 of Watson et al. (2013, MNRAS 433, 1230)."""
        steps = 8
        masses = np.geomspace(self.edges[0], self.edges[-1], steps * len(self.counts) + 1)
        log_sigma = np.log(
            growth * theory.sigma(np.cbrt(masses / self.mean_density / (4 / 3 * np.pi)))
        )
        sigma = np.exp((log_sigma[1:] + log_sigma[:-1]) / 2)
        multiplicity = 0.282 * ((1.406 / sigma) ** 2.163 + 1) * np.exp(-1.210 / sigma**2)
        mass_fractions = multiplicity * -np.diff(log_sigma)
        counts = (
            mass_fractions * self.mean_density * self.volume / np.sqrt(masses[1:] * masses[:-1])
        )
        return np.asarray(counts.reshape(-1, steps).sum(axis=1))


def read_groups(path: Path, name: str) -> Array:
    """A dataset of the catalogue, through all its pieces."""
    parts = []
    for piece in pieces_of(path, "NumFiles"):
        with blaming(piece), h5py.File(piece) as file:
            parts.append(file["Group"][name][:].astype(float))
    return np.concatenate(parts)


def read_mass_function(path: Path) -> MassFunction:
    """Bins have the same edges for all runs; one that the smallest group cuts is left out."""
    with blaming(path), h5py.File(path) as file:
        header = dict(file["Header"].attrs)
        lengths = read_groups(path, "GroupLenType")[:, 1]
        masses = read_groups(path, "GroupMass") * header["UnitMass_in_g"] / SOLAR_MASS_G
        volume = box_volume(header)
        time, density = float(header["Time"]), float(header["Omega0"]) * CRITICAL_DENSITY
    # Groups of few particles are too heavy (Warren et al. 2006), and the fit allows for that.
    masses = masses[lengths > 1] * (1 - lengths[lengths > 1] ** -0.6)
    logs = np.log10(masses[masses > 0]) * BINS_PER_DECADE
    if len(logs) == 0 or np.ceil(logs.min()) > logs.max():
        return MassFunction(time, volume, density, np.zeros(0), np.zeros(0))
    edges = np.arange(np.ceil(logs.min()), np.floor(logs.max()) + 2)
    counts = np.histogram(logs, edges)[0].astype(float)
    return MassFunction(time, volume, density, 10 ** (edges / BINS_PER_DECADE), counts)
