"""Power spectra, with k in h/Mpc and P in (Mpc/h)^3."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from weft_tools.errors import InputError
from weft_tools.executable import analyse
from weft_tools.tables import Array, Table, read_table

# For wave numbers that were rounded when they were written.
SLACK = 1e-4


@dataclass(frozen=True)
class Spectrum:
    scale_factor: float
    growth: float | None
    k: Array
    power: Array


def _curve(table: Table) -> tuple[Array, Array]:
    k, power = table.column(0), table.column(1)
    if len(k) < 2 or k[0] <= 0 or (np.diff(k) <= 0).any():
        raise InputError(f"{table.path}: needs two rows or more, with k positive and rising")
    return k, power


def read_spectrum(path: Path) -> Spectrum:
    """A run's table, with its thinnest bins joined into the shells of `weft power`."""
    table = read_table(path)
    scale_factor = table.noted("a")
    if scale_factor is None or not scale_factor > 0:
        raise InputError(f"{path}: no comment gives the time as `a = ...`")
    (k, power), modes = _curve(table), table.column(2)
    if (modes <= 0).any():
        raise InputError(f"{path}: a bin has no modes")
    shell = np.unique(np.floor(k / k[0] + SLACK), return_inverse=True)[1]
    k, power = (np.bincount(shell, modes * x) / np.bincount(shell, modes) for x in (k, power))
    return Spectrum(scale_factor, table.noted("D1"), k, power)


def log_interpolate(k: Array, known_k: Array, known_power: Array) -> Array:
    """NaN outside the known range."""
    good = known_power > 0
    if not good.any():
        return np.full_like(k, np.nan)
    power = np.exp(np.interp(np.log(k), np.log(known_k[good]), np.log(known_power[good])))
    inside = (k > known_k[0] * (1 - SLACK)) & (k < known_k[-1] * (1 + SLACK))
    return np.where(inside, power, np.nan)


@dataclass(frozen=True)
class LinearTheory:
    """The linear spectrum at z = 0."""

    source: str
    k: Array
    power: Array

    def __post_init__(self) -> None:
        if len(self.k) < 2 or (self.power <= 0).any():
            raise InputError(f"{self.source}: a linear spectrum needs two rows, with P positive")

    def sigma(self, radii: Array) -> Array:
        """The rms contrast in spheres. The last octave's slope carries the spectrum on."""
        # The first shell of a box stands for all wave numbers down to half its own.
        k = np.geomspace(self.k[0] / 2, max(self.k[-1], 100 / radii.min()), 2000)
        last = self.k >= min(self.k[-1] / 2, self.k[-2])
        slope = np.polyfit(np.log(self.k[last]), np.log(self.power[last]), 1)[0]
        power = np.exp(np.interp(np.log(k), np.log(self.k), np.log(self.power)))
        power *= np.maximum(k / self.k[-1], 1) ** slope
        x = np.maximum(np.outer(radii, k), 1e-3)
        window = 3 * (np.sin(x) - x * np.cos(x)) / x**3
        variance = window**2 @ (k**3 * power) * np.log(k[1] / k[0]) / (2 * np.pi**2)
        return np.asarray(np.sqrt(variance))


def read_linear_theory(path: Path) -> LinearTheory:
    return LinearTheory(path.name, *_curve(read_table(path)))


def measure_linear_theory(initial_conditions: Path) -> LinearTheory | None:
    """The ICs' own spectrum, which shares the run's cosmic variance. None if it has no growth."""
    with analyse("power", initial_conditions) as path:
        table = read_table(path)
    growth, volume_per_particle = table.noted("D1"), table.noted("Shot noise of all matter")
    if not growth or not volume_per_particle:
        return None
    k, power = _curve(table)
    # Beyond the particles' Nyquist frequency lies the spectrum of their lattice.
    resolved = k < 0.9 * np.pi / volume_per_particle ** (1 / 3)
    if resolved.sum() < 2 or (power[resolved] <= 0).any():
        return None
    return LinearTheory("from the ICs", k[resolved], power[resolved] / growth**2)
