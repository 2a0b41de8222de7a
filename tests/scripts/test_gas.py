"""The standard tests of gas at low resolution, their solutions, and gas in files."""

import sys
from pathlib import Path

import h5py
import numpy as np
import pytest
from launch import ROOT, launch, succeed
from numpy.testing import assert_allclose, assert_array_equal

sys.path.insert(0, str(ROOT / "tools"))
from weft_tools.cli import main
from weft_tools.gas import PROBLEMS, evrard, pancake, sedov, sod
from weft_tools.gas.comparison import Comparison
from weft_tools.gas.files import read_snapshot

A, H = 0.8, pancake.HEADER["HubbleParam"]
SHOCKED = (f"TimeMax={A}", "MaxSizeTimestep=0.2", "MaxRMSDisplacementFac=1", "GravitySoftening=0.2")


def arguments(test: str, *settings: str) -> list[str]:
    """The last value of a name counts."""
    last = {setting.partition("=")[0]: f"--set={setting}" for setting in settings}
    return ["run", str(ROOT / f"paramfiles/gas/{test}.gadget"), *last.values()]


def prepare(folder: Path, test: str, side: int = 16) -> Path:
    assert main(["gas-ic", test, f"--side={side}", f"--folder={folder / test}"]) == 0
    return folder / test


def run(folder: Path, test: str, *settings: str, side: int = 16, ranks: int = 1) -> Path:
    output = prepare(folder, test, side)
    succeed("weft", *arguments(test, *settings), ranks=ranks, folder=folder)
    return output / "snap_000.hdf5"


def compare(test: str, snapshot: Path) -> Comparison:
    return Comparison(PROBLEMS[test], read_snapshot(snapshot, PROBLEMS[test]))


def by_id(path: Path) -> dict[str, np.ndarray]:
    with h5py.File(path) as file:
        order = np.argsort(file["PartType0/ParticleIDs"][:])
        return {name: data[:][order] for name, data in file["PartType0"].items()}


def test_solutions_have_their_known_values() -> None:
    assert sod.middle_state() == pytest.approx((0.29395, 0.84119), abs=1e-5)
    tube = sod.solve(0.1)
    assert tube.density.mean() == pytest.approx(1.125 / 2, rel=1e-3)
    energy = tube.density * (tube.energy + tube.velocity**2 / 2)
    assert energy.mean() == pytest.approx(sod.SOD.energy, rel=1e-3)

    blast = sedov.solve(0.05)
    assert blast.place[blast.density.argmax()] == pytest.approx(1.1517 * 0.05**0.4, rel=1e-4)
    mass = np.sum(np.diff(blast.place**3) * (blast.density[1:] + blast.density[:-1]) / 2)
    assert mass == pytest.approx(0.5**3, rel=1e-4)


def test_the_one_dimensional_solver_follows_a_wave_and_keeps_energy() -> None:
    flow = pancake.solve(0.4, count=200)
    exact = pancake.wave(np.linspace(0, pancake.BOX / 2, 5000), 0.4).at(flow.place)
    assert_allclose(flow.density, exact.density, rtol=0.01)
    # Viscosity warms the cold half that contracts, and that the shock takes later.
    assert_allclose(flow.pressure[100:], exact.pressure[100:], rtol=0.01)
    assert_allclose(flow.velocity, exact.velocity, atol=2)

    flow = evrard.solve(0.8, count=200)
    masses = np.diff(np.linspace(0, 1, 201) ** 2)
    potential = (masses / 2 - masses.cumsum()) / flow.place
    energy = masses @ (flow.energy + flow.velocity**2 / 2 + potential)
    assert energy == pytest.approx(evrard.ENERGY - 2 / 3, abs=0.003)


@pytest.mark.parametrize(
    ("test", "settings", "quantity", "limit"),
    [
        ("sod", (), "pressure", 0.05),
        ("gresho", ("TimeMax=0.2",), "velocity", 0.08),
        ("evrard", (), "density", 0.12),
        ("pancake", (*SHOCKED, "TimeMax=0.4"), "density", 0.05),
    ],
)
def test_errors_fall_with_resolution(
    tmp_path: Path, test: str, settings: tuple[str, ...], quantity: str, limit: float
) -> None:
    coarse, fine = (
        compare(test, run(tmp_path / str(side), test, *settings, side=side)).errors()[quantity]
        for side in (16, 24)
    )
    assert fine.particles < min(0.9 * coarse.particles, limit)


def test_a_blast_has_its_radius_and_energy(tmp_path: Path) -> None:
    blast = compare("sedov", run(tmp_path, "sedov", side=24))
    densest = np.argsort(blast.particles.density)[-500:]
    assert blast.particles.place[densest].mean() == pytest.approx(0.3475, abs=0.5 / 24)
    assert blast.energy() == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize(("test", "side"), [("sedov", 16), ("gresho", 40)])
def test_mixed_steps_agree_on_any_threads_and_ranks(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch, test: str, side: int
) -> None:
    """The vortex also has forces on gas that is far from the other ranks'."""
    settings = ("TimeMax=0.005", "MaxNumNgbDeviation=0.001")
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    alone = by_id(run(tmp_path / "alone", test, *settings, side=side))
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    threads = by_id(run(tmp_path / "threads", test, *settings, side=side))
    ranks = by_id(run(tmp_path / "ranks", test, *settings, side=side, ranks=3))
    for name in ("Density", "InternalEnergy", "Velocities"):
        assert_array_equal(threads[name], alone[name])
        assert_allclose(ranks[name], alone[name], rtol=1e-3, atol=1e-3)


def test_fitting_the_first_entropies_is_no_work_to_balance(tmp_path: Path) -> None:
    output = run(tmp_path, "sod", "TimeMax=0.002", "MaxSizeTimestep=0.001", ranks=3).parent
    first, second = np.loadtxt(output / "ranks.txt", usecols=3).reshape(-1, 3).sum(axis=1)
    assert first == pytest.approx(second, rel=0.1)


def test_the_tools_draw_a_result_and_refuse_bad_input(
    tmp_path: Path, capsys: pytest.CaptureFixture[str]
) -> None:
    output = run(tmp_path, "sod").parent
    assert main(["gas-check", "sod", str(output)]) == 0
    assert "L1 velocity: 0.0" in capsys.readouterr().out
    assert (output / "sod.png").stat().st_size > 10_000
    for command, reason in (
        (["gas-ic", "sod", f"--folder={output}"], "exists already"),
        (["gas-ic", "sod", "--side=17", f"--folder={tmp_path}"], "multiple of 8"),
        (["gas-check", "evrard", str(output)], "box"),
        (["gas-check", "sod", str(output / "IC")], "IC.hdf5"),
        (["gas-check", "sod", str(output / "missing")], "missing"),
    ):
        assert main(command) == 2
        assert reason in capsys.readouterr().err


def test_radii_at_their_limit_are_counted(tmp_path: Path) -> None:
    prepare(tmp_path, "gresho")
    settings = arguments("gresho", "TimeMax=0.001", "DensityResolutionEta=2")
    assert "4096 gas particles have too few" in succeed("weft", *settings, folder=tmp_path).stdout


@pytest.fixture(scope="module")
def shocked(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """Hot gas beside cold, at a scale factor and an h that are not 1."""
    return run(tmp_path_factory.mktemp("gas"), "pancake", *SHOCKED)


@pytest.mark.parametrize("ranks", [1, 3])
def test_a_start_from_a_snapshot_has_no_jump(shocked: Path, tmp_path: Path, ranks: int) -> None:
    settings = arguments("pancake", *SHOCKED, f"TimeMax={A * 1.0001}")
    succeed("weft", *settings, "--from", str(shocked), ranks=ranks, folder=tmp_path)
    before, after = by_id(shocked), by_id(tmp_path / "pancake/snap_000.hdf5")
    hot = before["InternalEnergy"] > 1e4
    assert 0 < hot.sum() < len(hot)
    assert_allclose(after["InternalEnergy"][hot], before["InternalEnergy"][hot], rtol=2e-3)
    assert_allclose(after["Density"], before["Density"], rtol=0.01)


@pytest.mark.filterwarnings("ignore")
def test_yt_and_pynbody_give_temperatures_and_densities(shocked: Path) -> None:
    yt, pynbody = pytest.importorskip("yt"), pytest.importorskip("pynbody")
    gas = by_id(shocked)
    grams_per_cm3 = gas["Density"].astype(float) * 1.989e43 / 3.085678e21**3 * H**2 / A**3
    # The void is a few times thinner than the critical density.
    assert 0.3 < grams_per_cm3.min() / (1.878e-29 * H**2 / A**3) < 0.6
    ionised = gas["InternalEnergy"] > 210
    weight = np.where(ionised, 4 / (3 + 5 * 0.76), 4 / (1 + 3 * 0.76))
    kelvin = 2 / 3 * gas["InternalEnergy"] * 1e10 * weight * 1.6726e-24 / 1.38066e-16
    assert kelvin.min() < 1e4 < 1e6 < kelvin.max()

    data = yt.load(shocked).all_data()
    order = np.argsort(data["PartType0", "particle_index"].value)
    assert_allclose(data["gas", "density"].to("g/cm**3").value[order], grams_per_cm3, rtol=1e-3)
    assert_allclose(data["gas", "temperature"].to("K").value[order], kelvin, rtol=1e-3)

    loaded = pynbody.load(shocked).gas
    order = np.argsort(np.asarray(loaded["iord"]))
    density = np.asarray(loaded["rho"].in_units("g cm**-3"))
    assert_allclose(density[order], grams_per_cm3, rtol=1e-3)
    # pynbody has 24.5% of helium, which changes the molecular weight by up to 0.6%.
    assert_allclose(np.asarray(loaded["temp"].in_units("K"))[order], kelvin, rtol=7e-3)


@pytest.mark.parametrize("ranks", [1, 3])
@pytest.mark.parametrize("test", ["sedov", "pancake"])
def test_a_resumed_run_ends_bit_for_bit(
    shocked: Path, tmp_path: Path, test: str, ranks: int
) -> None:
    if test == "sedov":
        settings = ("TimeMax=0.005", "MaxSizeTimestep=0.002")
        start = prepare(tmp_path, test) / "IC"
    else:
        settings, start = (*SHOCKED, f"TimeMax={A * 1.1}", "MaxSizeTimestep=0.04"), shocked
    common = (*settings, f"InitCondFile={start}", "TimeDependentViscosityOn=1")
    succeed("weft", *arguments(test, *common, "OutputDir=whole"), ranks=ranks, folder=tmp_path)
    broken = arguments(test, *common, "OutputDir=broken")
    for _ in range(2):
        stopped = launch("weft", *broken, "--set=TimeLimitCPU=1e-9", ranks=ranks, folder=tmp_path)
        assert stopped.returncode == 75, stopped.stdout + stopped.stderr
    succeed("weft", *broken, ranks=ranks, folder=tmp_path)
    whole, resumed = (by_id(tmp_path / name / "snap_000.hdf5") for name in ("whole", "broken"))
    for name, values in whole.items():
        assert_array_equal(resumed[name], values, name)
