"""Writes one small universe as other codes would, from their formats' descriptions."""

import math
import struct
from dataclasses import dataclass, field
from pathlib import Path

import h5py
import numpy as np

A = 0.25
BOX = 8000.0
OMEGA = {"Omega0": 0.3, "OmegaLambda": 0.7, "HubbleParam": 0.7}
TOTAL_MASS = 0.3 * 3 * 0.1**2 / (8 * math.pi * 43007.1) * BOX**3
TAGS = {
    "Coordinates": "POS ",
    "Velocities": "VEL ",
    "ParticleIDs": "ID  ",
    "Masses": "MASS",
    "InternalEnergy": "U   ",
    "Density": "RHO ",
    "ElectronAbundance": "NE  ",
    "NeutralHydrogenAbundance": "NH  ",
    "SmoothingLength": "HSML",
    "Metallicity": "Z   ",
    "Mystery": "WHAT",
}
BLOCKS = {
    "Coordinates": "Position",
    "Velocities": "Velocity",
    "ParticleIDs": "ID",
    "Masses": "Mass",
}

Columns = dict[str, np.ndarray]


@dataclass
class Universe:
    """Datasets by type, in the conventions of Gadget's HDF5 files."""

    types: dict[int, Columns] = field(default_factory=dict)
    table: list[float] = field(default_factory=lambda: [0.0] * 6)
    box: float = BOX

    def counts(self) -> list[int]:
        return [len(self.types[t]["ParticleIDs"]) if t in self.types else 0 for t in range(6)]

    def split(self, pieces: int) -> list["Universe"]:
        """With two or more pieces, the first has no gas."""
        parts = [Universe({}, self.table, self.box) for _ in range(pieces)]
        for kind, columns in self.types.items():
            holders = parts[1:] if kind == 0 and pieces > 1 else parts
            for name, values in columns.items():
                for part, rows in zip(holders, np.array_split(values, len(holders)), strict=True):
                    part.types.setdefault(kind, {})[name] = rows
        return parts


def make_universe(*gas_datasets: str) -> Universe:
    """50 gas particles and 7 stars of varying mass, and 64 of dark matter."""
    random = np.random.default_rng(5)
    universe = Universe()
    ids = iter(random.permutation(121) + 2**31 - 60)
    for kind, count, share in ((0, 50, 0.15), (1, 64, 0.84), (4, 7, 0.01)):
        columns = universe.types[kind] = {
            "Coordinates": random.uniform(0, BOX, (count, 3)).astype("f4"),
            "Velocities": random.normal(0, 100, (count, 3)).astype("f4"),
            "ParticleIDs": np.fromiter(ids, "u8", count),
        }
        if kind == 1:
            universe.table[kind] = share * TOTAL_MASS / count
        else:
            columns["Masses"] = (share * TOTAL_MASS * random.dirichlet([9] * count)).astype("f4")
    for name in gas_datasets or ("InternalEnergy", "Density", "SmoothingLength"):
        for kind in (0, 4) if name == "Metallicity" else (0,):
            universe.types[kind][name] = random.uniform(1, 9, universe.counts()[kind]).astype("f4")
    return universe


def stored(name: str, values: np.ndarray, real: str, integer: str) -> np.ndarray:
    return values.astype(integer if name == "ParticleIDs" else real)


def binary_header(part: Universe, totals: list[int], pieces: int, order: str, kind: str) -> bytes:
    if kind == "gadget4":
        times = (A, 1 / A - 1, part.box)
        return struct.pack(
            f"{order}12q9di20x", *part.counts(), *totals, *part.table, *times, pieces
        )
    bare = kind == "bare"
    junk_high_words = (0, 0, 228, 0, 0, 0)
    return struct.pack(
        f"{order}6I8d2i6I2i4d2i6I",
        *(*part.counts(), *part.table, A, 1 / A - 1, 0, 0, *totals),
        *(kind == "cooling", 0 if bare else pieces),
        *((0, 0, 0, 0) if bare else (part.box, *OMEGA.values())),
        *(0, 0, *junk_high_words),
    ).ljust(256, b"\0")


def write_binary(
    path: Path,
    universe: Universe,
    version: int = 1,
    order: str = "<",
    width: int = 4,
    pieces: int = 1,
    header: str = "plain",
) -> None:
    def framed(data: bytes) -> bytes:
        length = struct.pack(f"{order}I", len(data))
        return length + data + length

    def record(tag: str, data: bytes) -> bytes:
        label = framed(tag.encode() + struct.pack(f"{order}I", len(data) + 8))
        return (label if version == 2 else b"") + framed(data)

    for number, part in enumerate(universe.split(pieces)):
        content = record("HEAD", binary_header(part, universe.counts(), pieces, order, header))
        for name, tag in TAGS.items():
            rows = [columns[name] for _, columns in sorted(part.types.items()) if name in columns]
            if rows:
                values = stored(name, np.concatenate(rows), f"{order}f{width}", f"{order}u{width}")
                content += record(tag, values.tobytes())
        Path(f"{path}.{number}" if pieces > 1 else path).write_bytes(content)


def write_hdf5(
    stem: Path,
    universe: Universe,
    real: str = "f4",
    integer: str = "u4",
    pieces: int = 1,
    gadget4: bool = False,
    renamed: tuple[str, ...] = (),
    **layout: object,
) -> None:
    stem.parent.mkdir(exist_ok=True)
    count_type = "u8" if gadget4 else "u4"
    for number, part in enumerate(universe.split(pieces)):
        name = f"{stem}.{number}.hdf5" if pieces > 1 else f"{stem}.hdf5"
        with h5py.File(name, "w", userblock_size=512 * (number % 2)) as file:
            header = file.create_group("Header").attrs
            header.update(BoxSize=part.box, Time=A, Redshift=1 / A - 1, MassTable=part.table)
            header["NumFilesPerSnapshot"] = pieces
            header["NumPart_ThisFile"] = np.array(part.counts(), count_type)
            header["NumPart_Total"] = np.array(universe.counts(), count_type)
            if gadget4:
                file.create_group("Parameters").attrs.update(OMEGA, UnitLength_in_cm=3.085678e21)
            else:
                header.update(OMEGA, NumPart_Total_HighWord=np.zeros(6, "u4"))
            for kind, columns in part.types.items():
                for name, values in columns.items():
                    place = f"PartType{kind}/{BLOCKS[name] if name in renamed else name}"
                    file.create_dataset(place, data=stored(name, values, real, integer), **layout)


def write_block(folder: Path, values: np.ndarray, files: int) -> None:
    folder.mkdir(parents=True)
    lines = [f"DTYPE: {values.dtype.str}", f"NMEMB: {values[0].size}", f"NFILE: {files}"]
    for number, rows in enumerate(np.array_split(values, files)):
        (folder / f"{number:06X}").write_bytes(rows.tobytes())
        lines.append(f"{number:06X}: {len(rows)} : {sum(rows.tobytes()) % 2**32} : 0")
    (folder / "header").write_text("\n".join(lines) + "\n")


def write_bigfile(
    root: Path, universe: Universe, velocity_factor: float = A**0.5, files: int = 1, **more: object
) -> None:
    for kind, columns in universe.types.items():
        for name, values in columns.items():
            if name == "Coordinates":
                values = values.astype(">f8")
            elif name == "Velocities":
                values = values * np.float32(velocity_factor)
            write_block(root / str(kind) / BLOCKS.get(name, name), values, files)
    # As in MP-Gadget's snapshots, the table has entries that the Mass blocks overrule.
    table = [mass or 1.0 for mass in universe.table]
    attributes = {"BoxSize": universe.box, "Time": A, "MassTable": table, **OMEGA, **more}
    lines = ["Compiler <S1 2 6363 #HUMANE [ cc ]"]
    for name, value in {"TotNumPart": universe.counts(), **attributes}.items():
        array = np.asarray(value)
        lines.append(
            f"{name} {array.dtype.str} {array.size} {array.tobytes().hex().upper()} #HUMANE"
        )
    (root / "Header").mkdir()
    (root / "Header/attr-v2").write_text("\n".join(lines) + "\n")
