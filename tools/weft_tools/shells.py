"""A light cone's HEALPix mass shells and their lensing, with lengths in Mpc/h."""

import importlib
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from types import ModuleType

import h5py
import numpy as np
from numpy.typing import NDArray

from weft_tools.errors import InputError, blaming
from weft_tools.tables import Array
from weft_tools.units import MEGAPARSEC_CM

HUBBLE_LENGTH = 2997.92458


def import_healpy() -> ModuleType:
    """It is optional, so only the commands that need it import it."""
    return importlib.import_module("healpy")


@dataclass(frozen=True)
class View:
    """What all shells of a cone share."""

    nside: int
    observer: tuple[float, ...]
    direction: tuple[float, ...]
    half_angle: float  # in degrees
    box: float

    def mask(self) -> NDArray[np.bool_]:
        """The pixels that lie wholly in the field of view."""
        healpy = import_healpy()
        seen = np.full(12 * self.nside**2, self.half_angle == 180)
        radius = np.radians(self.half_angle) - healpy.max_pixrad(self.nside)
        if self.half_angle < 180 and radius > 0:
            seen[healpy.query_disc(self.nside, self.direction, radius)] = True
        return seen


@dataclass(frozen=True)
class Shell:
    path: Path
    view: View
    radii: Array  # inner, middle and outer
    redshifts: Array
    omega: float  # of the particles
    omega_matter: float  # with the neutrinos of linear response
    mean_mass: float  # in the whole shell, were it even and the full sky
    shot_noise_mass: float

    def masses(self) -> NDArray[np.float32]:
        with blaming(self.path), h5py.File(self.path) as file:
            return np.asarray(file["Mass"], dtype=np.float32).reshape(12 * self.view.nside**2)


def read_shell(path: Path) -> Shell:
    with blaming(path), h5py.File(path) as file:
        header = file["Header"].attrs
        to_mpc = header["UnitLength_in_cm"] / MEGAPARSEC_CM
        inner, outer = header["InnerRadius"], header["OuterRadius"]
        view = View(
            int(header["Nside"]),
            tuple(header["Observer"]),
            tuple(header["Direction"]),
            header["HalfAngle"],
            header["BoxSize"] * to_mpc,
        )
        return Shell(
            path,
            view,
            np.linspace(inner, outer, 3) * to_mpc,
            np.array([header[f"{place}Redshift"] for place in ("Inner", "Middle", "Outer")]),
            header["OmegaParticles"],
            header["Omega0"],
            header["MeanDensity"] * 4 * np.pi / 3 * (outer**3 - inner**3),
            header["ShotNoiseMass"],
        )


def read_shells(folder: Path) -> list[Shell]:
    """From the observer outwards, without a gap."""
    shells = [read_shell(path) for path in folder.glob("lightcone/shell-*.hdf5")]
    if not shells:
        raise InputError(f"{folder}: holds no shells; run with LightconeOn = 1 and LightconeNside")
    shells.sort(key=lambda shell: shell.radii[0])
    for near, far in pairwise(shells):
        if near.view != far.view or not np.isclose(near.radii[2], far.radii[0], rtol=1e-9):
            raise InputError(f"{far.path}: does not go on where {near.path.name} ends")
    return shells


class Lenses:
    """The matter of the shells in front of a plane of sources, in Born's approximation."""

    def __init__(self, shells: list[Shell], source_redshift: float | None) -> None:
        self._radii = np.concatenate([shells[0].radii[:1], *(each.radii[1:] for each in shells)])
        self._redshifts = np.concatenate(
            [shells[0].redshifts[:1], *(each.redshifts[1:] for each in shells)]
        )
        nearest, furthest = self._redshifts[[0, -1]]
        self.source_redshift = furthest if source_redshift is None else source_redshift
        if not nearest < self.source_redshift <= furthest * (1 + 1e-6):
            raise InputError(
                f"sources at z = {source_redshift} are outside the shells, "
                f"which reach from z = {nearest:.6g} to {furthest:.6g}"
            )
        self.source_distance = float(np.interp(self.source_redshift, self._redshifts, self._radii))
        self.shells = [shell for shell in shells if shell.radii[0] < self.source_distance]
        self.view = shells[0].view

    def scale_factor(self, distance: Array) -> Array:
        return np.asarray(1 / (1 + np.interp(distance, self._radii, self._redshifts)))

    def samples(self, shell: Shell, count: int = 32) -> tuple[Array, Array, float]:
        """Distances through a shell, the convergence per contrast and length, and their step."""
        inner, outer = shell.radii[0], min(shell.radii[2], self.source_distance)
        step = (outer - inner) / count
        distance = inner + step * (np.arange(count) + 0.5)
        efficiency = distance * (1 - distance / self.source_distance) / self.scale_factor(distance)
        return distance, 1.5 * shell.omega / HUBBLE_LENGTH**2 * efficiency, step

    def weight(self, shell: Shell) -> float:
        _, kernel, step = self.samples(shell)
        return float(kernel.sum() * step)

    def convergence(self) -> Array:
        """Only one shell is in memory at a time."""
        total = np.zeros(12 * self.view.nside**2)
        for shell in self.shells:
            masses = shell.masses()
            masses *= self.weight(shell) * len(total) / shell.mean_mass
            total += masses
        total -= sum(map(self.weight, self.shells))
        return total

    def shot_noise(self) -> float:
        """The flat spectrum of particles at random places."""
        return sum(
            4 * np.pi * self.weight(shell) ** 2 * shell.shot_noise_mass / shell.mean_mass
            for shell in self.shells
        )
