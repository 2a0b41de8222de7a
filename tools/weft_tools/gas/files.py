"""The gas of a standard test, to and from HDF5."""

from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np

from weft_tools.errors import InputError, blaming
from weft_tools.gas.problem import Array, Gas, Problem
from weft_tools.run_folder import pieces_of


def velocity_unit(problem: Problem, time: float) -> float:
    return float(np.sqrt(time)) if problem.header.get("ComovingIntegrationOn", 1) else 1


def write_initial_gas(path: Path, problem: Problem, gas: Gas) -> None:
    count = len(gas.places)
    if path.exists():
        raise InputError(f"{path}: exists already; remove its folder, or choose another")
    with blaming(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        with h5py.File(path, "x") as file:
            file.create_group("Header").attrs.update(
                problem.header,
                BoxSize=float(problem.box),
                NumPart_ThisFile=[count, 0, 0, 0, 0, 0],
                MassTable=[gas.mass, 0, 0, 0, 0, 0],
            )
            file.create_group("PartType0").update(
                Coordinates=gas.places + problem.box / 2,
                Velocities=np.float32(
                    gas.velocities / velocity_unit(problem, problem.header["Time"])
                ),
                ParticleIDs=np.arange(1, count + 1),
                InternalEnergy=np.float32(gas.energies),
            )


@dataclass(frozen=True)
class Snapshot:
    time: float
    gas: Gas
    density: Array


def read_snapshot(path: Path, problem: Problem) -> Snapshot:
    columns: dict[str, list[Array]] = {
        name: [] for name in ("Coordinates", "Velocities", "InternalEnergy", "Density")
    }
    with blaming(path), h5py.File(path) as file:
        header = dict(file["Header"].attrs)
        time = float(header["Time"])
        if header["BoxSize"] != problem.box:
            raise InputError(f"{path}: its box is not that of {problem.title}")
    if not problem.header["Time"] < time <= problem.last_time:
        raise InputError(f"{path}: {problem.title} has no solution here at time {time:g}")
    for piece in pieces_of(path):
        with blaming(piece), h5py.File(piece) as file:
            group = file["PartType0"]
            mass = float(header["MassTable"][0] or group["Masses"][0])
            for name, parts in columns.items():
                parts.append(group[name][:])
    places, velocities, energies, density = (
        np.concatenate(parts, dtype=np.float64) for parts in columns.values()
    )
    gas = Gas(places - problem.box / 2, velocities * velocity_unit(problem, time), energies, mass)
    return Snapshot(time, gas, density)
