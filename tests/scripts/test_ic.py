"""Initial conditions of several species, measured from their files."""

import importlib.util
import subprocess
import sys
from pathlib import Path

import h5py
import numpy as np
import pytest
from launch import ROOT, Result, launch, succeed

BOX_MPC = 100
GENIC = f"""
OutputDir = .
FileBase = IC
Ngrid = 12
BoxSize = {1000 * BOX_MPC}
Seed = 7
Redshift = 99
ProduceGas = 1
MakeGlassGas = 0
Omega0 = 0.3
OmegaBaryon = 0.05
OmegaLambda = 0.7
HubbleParam = 0.7
MNue = 0.1
MNum = 0.1
MNut = 0.1
NgridNu = 10
Max_nuvel = 1  # so that the flow shows
FileWithInputSpectrum = pk.txt
FileWithTransferFunction = "t#k.txt"
"""
# Of gas, dark matter and neutrinos.
DENSITIES = (0.5, 1.1, 0.3)
VELOCITIES = (0.55, 1.1, 0.7)
WAVES = np.array([[1, 0, 0], [0, 1, 1], [2, -1, 1]])


@pytest.fixture
def folder(tmp_path: Path) -> Path:
    (tmp_path / "ic.genic").write_text(GENIC)
    return tmp_path


def write_tables(folder: Path, amplitude: float, k_max: float = 10) -> None:
    k = np.geomspace(1e-3, 10, 41)
    # Shorter waves would alias on the lattices.
    np.savetxt(folder / "pk.txt", np.column_stack([k, amplitude / k * (k < 0.26)]))
    rows = [[at, *DENSITIES, *VELOCITIES] for at in np.geomspace(1e-3, k_max, 9)]
    np.savetxt(folder / "t#k.txt", rows, header="k/h baryon CDM mass_nu v_b v_CDM v_mass_nu")


def make(folder: Path, *settings: str, ranks: int = 1) -> list[tuple[np.ndarray, np.ndarray]]:
    options = [word for setting in settings for word in ("--set", setting)]
    succeed("weft", "ic", "ic.genic", *options, ranks=ranks, folder=folder)
    species = []
    with h5py.File(folder / "IC.hdf5") as file:
        for group in (file[f"PartType{kind}"] for kind in range(3)):
            order = np.argsort(group["ParticleIDs"])
            species.append((group["Coordinates"][:][order] / 1000, group["Velocities"][:][order]))
    return species


def test_each_species_has_its_own_linear_density_and_velocity(folder: Path) -> None:
    write_tables(folder, 0)
    at_rest = make(folder, "Nmesh=80")
    write_tables(folder, 1e-3)
    species = make(folder, "Nmesh=80")
    k = 2 * np.pi / BOX_MPC * WAVES
    linear = np.sqrt(1e-3 / np.linalg.norm(k, axis=1) / BOX_MPC**3)
    # Neutrinos weigh 0.0066 today, and 15% more with their kinetic energy at the start.
    total = np.average(DENSITIES, weights=(0.05, 0.2434, 0.0076))
    # The file holds a H dx/dln a over sqrt(a); radiation adds 2.5% to H^2.
    speed = 0.1 * 100 * np.sqrt(0.3e6 * 1.025)
    for kind, (position, velocity) in enumerate(species):
        phases = np.exp(-1j * position @ k.T)
        assert abs(phases.mean(axis=0)) == pytest.approx(DENSITIES[kind] / total * linear, rel=0.01)
        rate = (((velocity - at_rest[kind][1]) @ k.T) * phases).mean(axis=0) / speed
        assert abs(rate) == pytest.approx(VELOCITIES[kind] / total * linear, rel=0.01)


@pytest.mark.parametrize("ranks", [3, 5], ids=["slabs", "pencils"])
def test_glass_thermal_motion_and_second_order_ignore_the_ranks(folder: Path, ranks: int) -> None:
    write_tables(folder, 0.1)
    settings = ("LPTOrder=2", "MakeGlassGas=1", "MWDM_therm=0.5", "Max_nuvel=5000")
    alone = make(folder, *settings)
    for one, many in zip(alone, make(folder, *settings, ranks=ranks), strict=True):
        assert abs((one[0] - many[0] + BOX_MPC / 2) % BOX_MPC - BOX_MPC / 2).max() < 1e-3
        assert abs(one[1] - many[1]).max() < 1e-3 * one[1].std()


def test_a_short_transfer_table_is_refused_with_both_ranges(folder: Path) -> None:
    write_tables(folder, 1, k_max=1)
    result = launch("weft", "ic", "ic.genic", folder=folder)
    assert result.returncode == 2
    assert (
        "0.001 to 1 h/Mpc, but the mesh of BoxSize and Nmesh needs 0.06283 to 1.306"
        in result.stderr
    )


def run_camb(folder: Path, *options: str) -> Result:
    command = [sys.executable, ROOT / "tools/weft-tools", "camb", "ic.genic", *options]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


def test_the_table_maker_keeps_existing_tables(folder: Path) -> None:
    (folder / "t#k.txt").write_text("mine")
    result = run_camb(folder)
    assert result.returncode == 2
    assert "t#k.txt exists" in result.stderr
    assert (folder / "t#k.txt").read_text() == "mine"
    assert not (folder / "pk.txt").exists()


@pytest.mark.skipif(not importlib.util.find_spec("camb"), reason="CAMB is not installed")
def test_tables_from_camb_give_a_universe_of_the_known_amplitude(folder: Path) -> None:
    result = run_camb(folder, "--set", "NgridNu=0")
    assert result.returncode == 0, result.stderr
    gas, dark, neutrinos = (
        abs(np.exp(-2j * np.pi * position[:, 0] / BOX_MPC).mean()) for position, _ in make(folder)
    )
    assert neutrinos < 0.5 * gas < 0.5 * dark
    # P(0.063 h/Mpc) is about 10^4 (Mpc/h)^3 today, and amplitudes have grown 77-fold.
    assert dark == pytest.approx(np.sqrt(1e4 / BOX_MPC**3) / 77, rel=0.15)
