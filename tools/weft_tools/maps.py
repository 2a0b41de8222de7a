"""The maps of `weft project`."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import h5py

from weft_tools.errors import InputError, blaming
from weft_tools.executable import analyse
from weft_tools.tables import Array


@dataclass(frozen=True)
class Map:
    """Lengths are in comoving Mpc/h."""

    scale_factor: float
    axis: int
    centre: Array
    width: float
    depth: float
    fields: dict[str, Array]

    def field(self, name: str) -> Array:
        if name not in self.fields:
            raise InputError(f"there is no map of {name}, only of {', '.join(self.fields)}")
        return self.fields[name]


def is_map(path: Path) -> bool:
    if not path.is_file():
        return False
    with blaming(path):
        if not h5py.is_hdf5(path):
            return False
        with h5py.File(path) as file:
            return "Density" in file and "Width" in file.attrs


def read_map(path: Path) -> Map:
    with blaming(path), h5py.File(path) as file:
        return Map(
            float(file.attrs["Time"]),
            int(file.attrs["Axis"]),
            file.attrs["Center"],
            float(file.attrs["Width"]),
            float(file.attrs["Depth"]),
            {name: file[name][:].astype(float) for name in file},
        )


def project(snapshot: Path, settings: Sequence[str] = ()) -> Map:
    with analyse("project", snapshot, settings) as path:
        return read_map(path)
