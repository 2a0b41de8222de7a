"""Files of other codes, through `weft convert` and `weft run`."""

from collections.abc import Callable
from pathlib import Path

import h5py
import numpy as np
import pytest
from foreign import BOX, OMEGA, A, Universe, make_universe, write_bigfile, write_binary, write_hdf5
from launch import launch, succeed
from test_commands import refusal

KPC = 3.085678e21
COOLING = ("InternalEnergy", "Density", "ElectronAbundance", "NeutralHydrogenAbundance")
RUN = "InitCondFile = in\nOutputDir = output\nTimeMax = 0.251\nHydroOn = 0\n"


def convert(folder: Path, *options: str, source: str = "in", ranks: int = 1) -> str:
    return succeed(
        "weft", "convert", source, "out.hdf5", *options, ranks=ranks, folder=folder
    ).stdout


def refused_conversion(folder: Path, *options: str, ranks: int = 1) -> str:
    result = launch("weft", "convert", "in", "out.hdf5", *options, ranks=ranks, folder=folder)
    assert not (folder / "out.hdf5").exists()
    return refusal(result)


def settings(**values: float) -> list[str]:
    return [word for name, value in values.items() for word in ("--set", f"{name}={value}")]


def assert_holds(path: Path, universe: Universe, length_unit: float = KPC) -> None:
    with h5py.File(path) as file:
        header = file["Header"].attrs
        assert list(header["NumPart_Total"]) == universe.counts()
        assert (header["Time"], header["BoxSize"]) == (A, universe.box)
        assert header["UnitLength_in_cm"] == length_unit
        np.testing.assert_allclose(header["MassTable"], universe.table, rtol=1e-7)
        for kind, columns in universe.types.items():
            group = file[f"PartType{kind}"]
            assert set(group) == set(columns)
            order = np.argsort(group["ParticleIDs"][:])
            for name, values in columns.items():
                expected = values[np.argsort(columns["ParticleIDs"])]
                if name == "Coordinates":
                    quantum = universe.box / 2**32
                    np.testing.assert_allclose(group[name][:][order], expected, 0, quantum)
                else:
                    np.testing.assert_array_equal(group[name][:][order], expected)


@pytest.mark.parametrize(
    ("ranks", "gas", "options"),
    [
        (1, (), {}),
        (3, (), {"order": ">", "width": 8, "pieces": 3}),
        (1, (*COOLING, "SmoothingLength"), {"header": "cooling"}),
        (1, ("InternalEnergy",), {"header": "gadget4", "pieces": 2}),
        (3, (*COOLING, "Metallicity"), {"version": 2, "pieces": 2}),
        (1, (), {"version": 2, "order": ">", "width": 8}),
    ],
)
def test_binary(tmp_path: Path, ranks: int, gas: tuple[str, ...], options: dict) -> None:
    universe = make_universe(*gas)
    write_binary(tmp_path / "in", universe, **options)
    convert(tmp_path, ranks=ranks)
    assert_holds(tmp_path / "out.hdf5", universe)


@pytest.mark.parametrize(
    ("stem", "source", "options"),
    [
        pytest.param("in", "in", {"pieces": 3}, id="GADGET-2"),
        pytest.param("in", "in", {"renamed": ("Velocities", "Masses"), "compression": 1}, id="3"),
        pytest.param("snapdir_007/s_007", "s_007", {"pieces": 2, "gadget4": True}, id="4"),
        pytest.param("snapdir_007/s_007", "snapdir_007", {"pieces": 2}, id="folder"),
        pytest.param("in", "in.hdf5", {"real": ">f8", "integer": "i4"}, id="MUSIC"),
    ],
)
def test_hdf5(tmp_path: Path, stem: str, source: str, options: dict) -> None:
    universe = make_universe()
    write_hdf5(tmp_path / stem, universe, **options)
    convert(tmp_path, source=source)
    assert_holds(tmp_path / "out.hdf5", universe)


def in_megaparsecs(universe: Universe) -> Universe:
    for columns in universe.types.values():
        columns["Coordinates"] /= 1000
    universe.box /= 1000
    return universe


def test_monofonic_has_megaparsecs_and_one_number_for_dark_energy(tmp_path: Path) -> None:
    universe = in_megaparsecs(make_universe())
    write_hdf5(tmp_path / "in", universe, pieces=2)
    convert(tmp_path, *settings(Omega_fld=0.7, w0_fld=-0.9), source="in.hdf5", ranks=3)
    assert_holds(tmp_path / "out.hdf5", universe, length_unit=3.085678e24)
    with h5py.File(tmp_path / "out.hdf5") as file:
        model = OMEGA | {"OmegaLambda": 0, "Omega_fld": 0.7, "w0_fld": -0.9}
        assert dict(file["Weft/Cosmology"].attrs) == model


def test_half_precision_and_stated_units_are_carried(tmp_path: Path) -> None:
    universe = make_universe("Density", "Pressure", "Mystery")
    gas = universe.types[0]
    gas["Velocities"] = gas["Velocities"].astype("f2")
    write_hdf5(tmp_path / "in", universe)
    pressure = {"a_scaling": -3, "h_scaling": 2, "length_scaling": -3, "mass_scaling": 1}
    pressure |= {"velocity_scaling": 2, "to_cgs": 1.989e53 / KPC**3}
    with h5py.File(tmp_path / "in.hdf5", "r+") as file:
        del file["PartType0/Velocities"]
        file["PartType0/Velocities"] = gas["Velocities"]
        file["PartType0/Pressure"].attrs.update(pressure)
        file["PartType0/Names"] = [b"x"] * 50
        file["PartType1/Count"] = universe.types[1]["Count"] = np.arange(-9, 55, dtype="i2")
        file["PartType4/Parent"] = universe.types[4]["Parent"] = np.arange(7) - 2**62
    report = convert(tmp_path)
    assert "Left out: PartType0/Names" in report
    assert "without a unit: Mystery" in report
    assert_holds(tmp_path / "out.hdf5", universe)
    with h5py.File(tmp_path / "out.hdf5") as file:
        units = {name: dataset.attrs for name, dataset in file["PartType0"].items()}
        assert {name: units["Pressure"][name] for name in pressure} == pytest.approx(pressure)
        assert units["Density"]["VarDescription"] == b"U_L^-3 U_M^1 [cgs]"
        assert "to_cgs" not in units["Mystery"]


@pytest.mark.parametrize(
    ("ranks", "options"),
    [
        pytest.param(3, {"UsePeculiarVelocity": 1, "files": 11}, id="v"),
        pytest.param(1, {"velocity_factor": 1}, id="ICs of v/sqrt(a)"),
        pytest.param(1, {"velocity_factor": A**1.5, "TimeIC": 0.01}, id="snapshot of a v"),
    ],
)
def test_bigfile(tmp_path: Path, ranks: int, options: dict) -> None:
    universe = make_universe()
    write_bigfile(tmp_path / "in", universe, TotNumPartInit=[0, 125, 0, 0, 0, 0], **options)
    assert "Warning" not in convert(tmp_path, ranks=ranks)
    assert_holds(tmp_path / "out.hdf5", universe)
    with h5py.File(tmp_path / "out.hdf5") as file:
        assert file["Weft"].attrs["InitialDarkMatterCount"] == 125


def test_merged_black_holes_are_massless_and_an_edited_block_is_reported(tmp_path: Path) -> None:
    universe = make_universe()
    holes = universe.types[5] = universe.types.pop(4)
    holes["Swallowed"] = np.array([0, 0, 1, 0, 0, 0, 0], "u1")
    write_bigfile(tmp_path / "in", universe, UsePeculiarVelocity=1)
    universe.types[0]["Density"] *= 2
    universe.types[0]["Density"].tofile(tmp_path / "in/0/Density/000000")
    assert "0/Density fails its checksum" in convert(tmp_path)
    holes["Masses"][2] = 0
    assert_holds(tmp_path / "out.hdf5", universe)


def test_unknown_block_is_reported(tmp_path: Path) -> None:
    write_binary(tmp_path / "in", make_universe("Mystery"), version=2)
    assert "Left out: the block WHAT" in convert(tmp_path)


def test_parameters_fill_an_empty_header(tmp_path: Path) -> None:
    universe = make_universe()
    write_binary(tmp_path / "in", universe, header="bare")
    assert "--set BoxSize=" in refused_conversion(tmp_path)
    assert "needs a box of 8000 kpc/h" in refused_conversion(
        tmp_path, *settings(BoxSize=2 * BOX, Omega0=0.3)
    )
    (tmp_path / "run.gadget").write_text(f"{RUN}BoxSize = {BOX}\n")
    succeed("weft", "run", "run.gadget", *settings(**OMEGA), folder=tmp_path)
    with h5py.File(tmp_path / "output/snap_000.hdf5") as file:
        assert file["Header"].attrs["BoxSize"] == BOX
        assert list(file["Header"].attrs["NumPart_Total"]) == universe.counts()


def test_box_in_the_wrong_unit_is_refused(tmp_path: Path) -> None:
    write_binary(tmp_path / "in", in_megaparsecs(make_universe()), header="bare")
    assert "not in the file's unit of length" in refused_conversion(
        tmp_path, *settings(BoxSize=BOX)
    )


@pytest.mark.parametrize("name", ["BoxSize", "UnitLength_in_cm", "HubbleParam"])
def test_parameter_may_not_contradict_the_header(tmp_path: Path, name: str) -> None:
    write_hdf5(tmp_path / "in", make_universe(), gadget4=True)
    assert f"{name}: is 8, but the header" in refused_conversion(tmp_path, *settings(**{name: 8}))


@pytest.mark.parametrize(
    ("factor", "cause"),
    [
        (1 - 0.045 / 0.3, "OmegaBaryon, seems to be missing"),
        (1 / 0.7, "The ratio is h^-1"),
        (1e9, "1000 times larger"),
        (8, "BoxSize = 8000 should be 16000"),
    ],
)
def test_wrong_mass_is_explained(tmp_path: Path, factor: float, cause: str) -> None:
    universe = make_universe()
    universe.table[1] *= factor
    for kind in (0, 4):
        universe.types[kind]["Masses"] *= factor
    write_hdf5(tmp_path / "in", universe, gadget4=True)
    (tmp_path / "run.gadget").write_text(f"{RUN}OmegaBaryon = 0.045\n")
    assert cause in refusal(launch("weft", "run", "run.gadget", folder=tmp_path))


def shorten(data: bytes) -> bytes:
    return data[:-5]


def put(offset: int, value: int) -> Callable[[bytes], bytes]:
    return lambda data: data[:offset] + value.to_bytes(4, "little") + data[offset + 4 :]


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        ("in.1", shorten, "in.1: is truncated or damaged"),
        ("in.1", None, "in.1: this one of 2 pieces is missing"),
        ("in.1", put(4, 49), "which do not fit the header's 84 particles"),
        ("in.1", put(196, 1), "holds entropy"),
        ("in/1/ID/000000", shorten, "1/ID/000000 is truncated: it holds 63 of 64 rows"),
        ("in/1/ID/header", lambda data: data[:20], "1/ID/header ends before NFILE"),
        ("in/4/Velocity/header", None, "the block 4/Velocity is missing"),
        ("in/Header/attr-v2", lambda data: data.replace(b"<f8 1 ", b"<f8 2 "), "is damaged"),
    ],
)
def test_damage_is_refused(tmp_path: Path, name: str, damage: Callable, message: str) -> None:
    if "/" in name:
        write_bigfile(tmp_path / "in", make_universe())
    else:
        write_binary(tmp_path / "in", make_universe(), pieces=2)
    if damage is None:
        (tmp_path / name).unlink()
    else:
        (tmp_path / name).write_bytes(damage((tmp_path / name).read_bytes()))
    assert message in refused_conversion(tmp_path)


def test_conversion_spares_its_input_and_reads_its_own_output(tmp_path: Path) -> None:
    universe = make_universe()
    write_binary(tmp_path / "in", universe, pieces=2)
    assert "would replace in.1" in refusal(launch("weft", "convert", "in", "in.1", folder=tmp_path))
    convert(tmp_path)
    (tmp_path / "out.hdf5").rename(tmp_path / "first.hdf5")
    convert(tmp_path, source="first")
    assert_holds(tmp_path / "out.hdf5", universe)
