"""Star formation and galaxies, with masses in Msun/h and lengths in comoving Mpc/h."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from weft_tools.errors import InputError, blaming
from weft_tools.halos import BINS_PER_DECADE, MassFunction, read_groups
from weft_tools.run_folder import Run
from weft_tools.tables import Array, read_table
from weft_tools.units import MEGAPARSEC_CM, SOLAR_MASS_G, box_volume

STARS = 4
HISTORY_BINS = 40
UNIVERSE = (
    "BoxSize",
    "Omega0",
    "OmegaLambda",
    "UnitLength_in_cm",
    "UnitMass_in_g",
    "UnitVelocity_in_cm_per_s",
)


@dataclass(frozen=True)
class Galaxies:
    """All the stars and black holes of each friends-of-friends group that has stars."""

    scale_factor: float
    volume: float
    stellar_masses: Array
    hole_masses: Array

    def mass_function(self) -> MassFunction:
        if len(self.stellar_masses) == 0:
            return MassFunction(self.scale_factor, self.volume, 0, np.zeros(0), np.zeros(0))
        bins = np.floor(np.log10(self.stellar_masses) * BINS_PER_DECADE).astype(int)
        counts = np.bincount(bins - bins.min()).astype(float)
        edges = 10 ** (np.arange(bins.min(), bins.max() + 2) / BINS_PER_DECADE)
        return MassFunction(self.scale_factor, self.volume, 0, edges, counts)


def read_galaxies(path: Path) -> Galaxies:
    with blaming(path), h5py.File(path) as file:
        header, groups = file["Header"].attrs, file["Group"]
        suns = float(header["UnitMass_in_g"]) / SOLAR_MASS_G
        stars = read_groups(path, "GroupMassType")[:, STARS] * suns
        holes = read_groups(path, "GroupBHMass") if "GroupBHMass" in groups else 0 * stars
        return Galaxies(
            float(header["Time"]), box_volume(header), stars[stars > 0], suns * holes[stars > 0]
        )


@dataclass(frozen=True)
class History:
    """Means over bins that are even in ln a, for each (Mpc/h)^3."""

    edges: Array  # scale factors
    rates: Array  # Msun/yr
    expected_masses: Array  # up to each bin's end
    formed_masses: Array


def read_universe(run: Run) -> dict[str, Any]:
    source = next((path for each in run.outputs if (path := each.catalogue or each.snapshot)), None)
    if source is None:
        raise InputError(f"{run.folder}: holds no snapshot or catalogue to tell the box's size")
    with blaming(source), h5py.File(source) as file:
        return {name: file["Header"].attrs[name] for name in UNIVERSE}


def step_starts(a: Array, durations: Array, universe: Mapping[str, Any]) -> Array:
    """In ln a. A step begins at the row before, unless steps without star formation lie between."""
    matter, dark_energy = universe["Omega0"], universe["OmegaLambda"]
    today = (
        1e7 / MEGAPARSEC_CM * universe["UnitLength_in_cm"] / universe["UnitVelocity_in_cm_per_s"]
    )
    hubble = today * np.sqrt(matter / a**3 + (1 - matter - dark_energy) / a**2 + dark_energy)
    # While matter dominates, t = 2 / 3H.
    lengths = -np.log1p(-np.minimum(1.5 * hubble * durations, 0.9)) / 1.5
    before = np.r_[-np.inf, np.log(a[:-1])]
    return np.asarray(np.where(np.log(a) - before < 1.5 * lengths, before, np.log(a) - lengths))


def read_history(run: Run) -> History:
    path = run.folder / "sfr.txt"
    if not path.exists():
        raise InputError(f"{run.folder}: holds no sfr.txt; run with StarformationOn = 1")
    table = read_table(path)
    columns = np.array([table.column(index) for index in (0, 1, 3, 4, 5)])
    if (columns < 0).any() or (np.diff(columns[0], prepend=0) <= 0).any():
        raise InputError(f"{path}: its numbers must not be negative, and its times be in order")
    a, expected, rates, formed, durations = columns[:, (columns[1] > 0) & (columns[4] > 0)]
    if len(a) == 0:
        raise InputError(f"{path}: holds no star formation")
    universe = read_universe(run)
    volume = box_volume(universe)
    density = float(universe["UnitMass_in_g"]) / SOLAR_MASS_G / volume

    starts, ends = step_starts(a, durations, universe), np.log(a)
    edges = np.linspace(starts[0], ends[-1], min(HISTORY_BINS, len(a)) + 1)
    overlaps = np.minimum(edges[1:, None], ends) - np.maximum(edges[:-1, None], starts)
    shares = np.clip((edges[1:, None] - starts) / (ends - starts), 0, 1)
    return History(
        np.exp(edges),
        np.maximum(overlaps, 0) @ rates / np.diff(edges) / volume,
        shares @ expected * density,
        shares @ formed * density,
    )
