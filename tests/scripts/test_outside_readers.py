"""Weft's files in yt, pynbody and Pylians, which `tools/setup --tests` installs."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import pytest
from analysed_run import BOX, FINAL_TIME, GRID, OMEGA, H, make_run
from launch import succeed
from numpy.testing import assert_allclose, assert_array_equal
from numpy.typing import ArrayLike

yt = pytest.importorskip("yt")
pynbody = pytest.importorskip("pynbody")
readgadget = pytest.importorskip("readgadget")
pytestmark = pytest.mark.filterwarnings("ignore")

KPC_CM = 3.085678e21
PARTICLE_MASS = OMEGA * 2.7754e11 * (BOX / 1000 / GRID) ** 3 / H  # Msun
# The packages' suns and parsecs differ from Weft's by this much.
CONSTANTS = 1e-3


@dataclass
class Truth:
    """Physical, in kpc, km/s and Msun, in the order of the IDs."""

    positions: np.ndarray
    velocities: np.ndarray
    masses: np.ndarray

    def check(
        self, ids: ArrayLike, positions: ArrayLike, velocities: ArrayLike, masses: ArrayLike
    ) -> None:
        order = np.argsort(np.asarray(ids))
        assert_allclose(np.asarray(positions)[order], self.positions, rtol=CONSTANTS)
        assert_allclose(np.asarray(velocities)[order], self.velocities, rtol=1e-5)
        assert_allclose(np.asarray(masses)[order], self.masses, rtol=CONSTANTS)


def check_in_yt(data: Mapping, kind: str, truth: Truth) -> None:
    truth.check(
        data[kind, "particle_index"],
        data[kind, "particle_position"].to("kpc"),
        data[kind, "particle_velocity"].to("km/s"),
        data[kind, "particle_mass"].to("Msun"),
    )


def check_in_pynbody(family: Mapping, truth: Truth) -> None:
    truth.check(
        family["iord"],
        family["pos"].in_units("kpc"),
        family["vel"].in_units("km s**-1"),
        family["mass"].in_units("Msol"),
    )


@pytest.fixture(scope="module")
def snapshot(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return make_run(tmp_path_factory.mktemp("readers")) / "snap_001.hdf5"


@pytest.fixture(scope="module")
def truth(snapshot: Path) -> Truth:
    with h5py.File(snapshot) as file:
        order = np.argsort(file["PartType1/ParticleIDs"][:])
        return Truth(
            file["PartType1/Coordinates"][:][order] * FINAL_TIME / H,
            file["PartType1/Velocities"][:][order] * np.sqrt(FINAL_TIME),
            np.full(GRID**3, PARTICLE_MASS),
        )


@pytest.fixture(scope="module")
def groups(snapshot: Path) -> dict[str, Any]:
    with h5py.File(snapshot.with_name("fof_subhalo_tab_001.hdf5")) as file:
        lengths = file["Group/GroupLen"][:]
        assert len(lengths) >= 3
        return {
            "members": np.split(file["IDs/ID"][:], np.cumsum(lengths)[:-1]),
            "masses": lengths * PARTICLE_MASS,
            "positions": file["Group/GroupPos"][:] * FINAL_TIME / H,
        }


def test_yt_reads_a_snapshot(snapshot: Path, truth: Truth) -> None:
    dataset = yt.load(snapshot)
    assert dataset.current_redshift == pytest.approx(1)
    assert (dataset.omega_matter, dataset.hubble_constant) == pytest.approx((OMEGA, H))
    assert_allclose(dataset.domain_width.to("kpc").value, BOX * FINAL_TIME / H, rtol=CONSTANTS)
    check_in_yt(dataset.all_data(), "PartType1", truth)


def test_yt_reads_a_catalogue(snapshot: Path, truth: Truth, groups: dict[str, Any]) -> None:
    path = snapshot.with_name("fof_subhalo_tab_001.0.hdf5")
    dataset = yt.load(path, unit_base={"length": (1, "kpccm/h")})
    assert dataset.current_redshift == pytest.approx(1)
    data = dataset.all_data()
    velocities = [truth.velocities[ids - 1].mean(axis=0) for ids in groups["members"]]
    order = np.argsort(data["Group", "particle_identifier"].value)
    for name, unit, expected, slack in (
        ("mass", "Msun", groups["masses"], 0),
        ("position", "kpc", groups["positions"], 0),
        ("velocity", "km/s", velocities, 0.01),
    ):
        actual = data["Group", f"particle_{name}"].to(unit).value[order]
        assert_allclose(actual, expected, rtol=CONSTANTS, atol=slack)
    assert_array_equal(dataset.halo("Group", 2)["Group", "member_ids"].value, groups["members"][2])


def test_pynbody_reads_a_snapshot(snapshot: Path, truth: Truth) -> None:
    loaded = pynbody.load(snapshot)
    properties = loaded.properties
    assert (properties["z"], properties["omegaM0"], properties["h"]) == pytest.approx((1, OMEGA, H))
    box = properties["boxsize"].in_units("kpc", **loaded.conversion_context())
    assert box == pytest.approx(BOX * FINAL_TIME / H, rel=CONSTANTS)
    check_in_pynbody(loaded.dm, truth)


def test_pynbody_finds_the_members_of_halos(snapshot: Path, groups: dict[str, Any]) -> None:
    loaded = pynbody.load(snapshot)
    halos = loaded.halos()
    assert len(halos) == len(groups["members"])
    for number, members in enumerate(groups["members"]):
        assert_array_equal(np.sort(halos[number]["iord"]), members)
    mass = halos[0].properties["GroupMass"].in_units("Msol", **loaded.conversion_context())
    assert mass == pytest.approx(groups["masses"][0], rel=CONSTANTS)


def test_pylians_reads_a_snapshot(snapshot: Path, truth: Truth) -> None:
    name = str(snapshot.with_suffix(""))
    header = readgadget.header(name)
    assert (header.redshift, header.boxsize, header.omega_m) == pytest.approx((1, BOX, OMEGA))
    ids, positions, velocities, masses = (
        readgadget.read_block(name, block, [1]) for block in ("ID  ", "POS ", "VEL ", "MASS")
    )
    truth.check(ids, positions * FINAL_TIME / H, velocities, masses / H)


@pytest.mark.parametrize("kpc_per_unit", [1, 1000])
def test_gas_in_either_unit_of_length(tmp_path: Path, kpc_per_unit: int) -> None:
    a, count, energy = 0.25, 64, 1000.0
    random = np.random.default_rng(2)
    truth = Truth(
        random.uniform(0, BOX * a / H, (count, 3)),
        random.normal(0, 100, (count, 3)),
        random.uniform(1e9, 2e9, count),
    )
    with h5py.File(tmp_path / "in.hdf5", "w") as file:
        header = file.create_group("Header").attrs
        header.update(NumPart_ThisFile=[count, 0, 0, 0, 0, 0], Time=a, BoxSize=BOX / kpc_per_unit)
        header.update(Omega0=OMEGA, OmegaLambda=0.7, HubbleParam=H)
        header.update(UnitLength_in_cm=KPC_CM * kpc_per_unit)
        file.create_group("PartType0").update(
            Coordinates=truth.positions * H / a / kpc_per_unit,
            Velocities=truth.velocities / np.sqrt(a),
            Masses=truth.masses * H / 1e10,
            ParticleIDs=np.arange(count),
            InternalEnergy=np.full(count, energy),
            Density=np.full(count, 5e3 / 1e10 * a**3 / H**2 * kpc_per_unit**3),
            SmoothingLength=np.full(count, 100 * H / a / kpc_per_unit),
        )
    path = tmp_path / "snap_000.hdf5"
    succeed("weft", "convert", str(tmp_path / "in.hdf5"), str(path))

    gas = pynbody.load(path).gas
    check_in_pynbody(gas, truth)
    assert_allclose(gas["u"].in_units("km**2 s**-2"), energy, rtol=1e-5)
    assert_allclose(gas["rho"].in_units("Msol kpc**-3"), 5e3, rtol=CONSTANTS)

    options = {} if kpc_per_unit == 1 else {"unit_base": {"UnitLength_in_cm": 1000 * KPC_CM}}
    data = yt.load(path, **options).all_data()
    check_in_yt(data, "PartType0", truth)
    assert_allclose(data["PartType0", "InternalEnergy"].to("km**2/s**2").value, energy, rtol=1e-5)
    assert_allclose(data["gas", "density"].to("Msun/kpc**3").value, 5e3, rtol=CONSTANTS)
