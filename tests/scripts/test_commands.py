"""The executable as a user meets it. Its files are read with h5py."""

import json
import math
import subprocess
import sys
from pathlib import Path

import h5py
import numpy as np
import pytest
from launch import ROOT, Result, launch, succeed

GRID = 16
BOX = 400_000.0
# Matter alone, in a box so large that growth is linear: displacements go as a.
UNIVERSE = "Omega0 = 1\nOmegaLambda = 0\nOmegaBaryon = 0.05\nHubbleParam = 0.7\nRadiationOn = 0\n"
GENIC = f"""OutputDir = output
FileBase = IC
Ngrid = {GRID}
BoxSize = {BOX}
Seed = 7
Redshift = 99
ProduceGas = 0
WhichSpectrum = 1
Sigma8 = 0.8
{UNIVERSE}"""
GADGET = "InitCondFile = output/IC\nOutputDir = output\nOutputList = 0.02\nTimeMax = 0.04\n"
HUBBLE = 0.1  # km/s per kpc/h


def write_inputs(folder: Path) -> Path:
    (folder / "box.genic").write_text(GENIC)
    (folder / "box.gadget").write_text(GADGET)
    return folder


@pytest.fixture
def folder(tmp_path: Path) -> Path:
    return write_inputs(tmp_path)


@pytest.fixture(scope="module", params=[1, 3])
def finished(request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory) -> Path:
    """A folder with ICs, their forces and a finished run, made on 1 or 3 ranks."""
    folder = write_inputs(tmp_path_factory.mktemp("run"))
    for command in ("ic box.genic", "run box.gadget", "forces box.gadget output/IC forces.hdf5"):
        succeed("weft", *command.split(), ranks=request.param, folder=folder)
    return folder


def by_id(path: Path, name: str) -> np.ndarray:
    with h5py.File(path) as file:
        return file["PartType1"][name][:][np.argsort(file["PartType1/ParticleIDs"][:])]


def assert_same_long_waves(actual: np.ndarray, expected: np.ndarray) -> None:
    """Of vectors in the lattice's order. Only its longest waves behave as a fluid's do."""

    def longest(vectors: np.ndarray) -> list[complex]:
        modes = np.fft.fftn(vectors.reshape(GRID, GRID, GRID, 3), axes=(0, 1, 2))
        return [modes[1, 0, 0, 0], modes[0, 1, 0, 1], modes[0, 0, 1, 2]]

    np.testing.assert_allclose(longest(actual), longest(expected), rtol=0.02)


def refusal(result: Result) -> str:
    """The one message of a refusal; a launcher may add lines of its own."""
    assert result.returncode == 2, result.stderr
    assert "HDF5-DIAG" not in result.stderr
    (message,) = [line for line in result.stderr.splitlines() if line.startswith("weft:")]
    return message


@pytest.mark.parametrize(
    ("command", "named"),
    [
        ("", "command"),
        ("fly", "fly"),
        ("run", "FILE"),
        ("run box.gadget --fast", "--fast"),
        ("run box.gadget --device tpu", "tpu"),
        ("run box.gadget --set TimeMax", "TimeMax"),
        ("run box.gadget --set TimeMax=soon", "--set: TimeMax"),
        ("run absent.gadget", "absent.gadget"),
        ("run box.gadget", "output/IC"),
        ("run box.gadget --from box.genic", "box.genic"),
        ("ic box.genic --set OutputDir=box.genic/output", "box.genic/output"),
        ("forces box.gadget", "SNAPSHOT"),
        ("bench --grid 0", "--grid"),
        ("params fof", "fof"),
        ("params ic --set Ngrid=many", "Ngrid"),
    ],
)
def test_bad_command_is_refused_and_changes_nothing(folder: Path, command: str, named: str) -> None:
    assert named in refusal(launch("weft", *command.split(), folder=folder))
    assert sorted(path.name for path in folder.iterdir()) == ["box.gadget", "box.genic"]


@pytest.mark.parametrize(
    ("ranks", "line"),
    [(1, "Omega0 = 0.3x"), (1, "TimeMax = 1"), (1, "Omega00 = 0.3"), (3, "Nmesh = 64.5")],
)
def test_bad_line_is_named_once(folder: Path, ranks: int, line: str) -> None:
    (folder / "box.gadget").write_text(f"{GADGET}{line}\n")
    message = refusal(launch("weft", "run", "box.gadget", ranks=ranks, folder=folder))
    assert "box.gadget:5" in message
    assert line.split()[0] in message


def test_usage_is_printed_once_on_three_ranks() -> None:
    assert "FILE" in refusal(launch("weft", "run", ranks=3))
    assert succeed("weft", "run", "--help", ranks=3).stdout.count("--overwrite") == 1


def test_first_line_names_device_and_ranks(folder: Path) -> None:
    arguments = ("ic", "--set", "Ngrid=8", "box.genic", "--device", "cpu")
    lines = succeed("weft", *arguments, ranks=3, folder=folder).stdout.splitlines()
    assert "CPU" in lines[0]
    assert "3 ranks" in lines[0]
    assert lines.count(lines[0]) == 1
    assert len(by_id(folder / "output/IC.hdf5", "ParticleIDs")) == 8**3


def test_absent_gpu_is_refused_only_if_asked_for(
    folder: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    assert "GPU" in refusal(launch("weft", "ic", "box.genic", "--device", "gpu", folder=folder))
    first = succeed("weft", "ic", "box.genic", folder=folder).stdout.splitlines()[0]
    assert "CPU" in first
    assert first.endswith(("no GPU is visible", "built without CUDA"))


def test_failed_write_is_a_failure_not_a_refusal(folder: Path) -> None:
    (folder / "output/IC.hdf5.partial").mkdir(parents=True)
    result = launch("weft", "ic", "box.genic", ranks=3, folder=folder)
    assert result.returncode == 1
    assert "IC.hdf5 was not written" in result.stderr
    assert not (folder / "output/IC.hdf5").exists()


def test_listed_parameters_are_accepted_back(folder: Path) -> None:
    def as_options(text: str) -> list[str]:
        return [word for line in text.splitlines() for word in ("--set", line.replace(" ", ""))]

    (folder / "listed.genic").write_text(succeed("weft", "params", "ic", *as_options(GENIC)).stdout)
    succeed("weft", "ic", "listed.genic", folder=folder)
    assert len(by_id(folder / "output/IC.hdf5", "ParticleIDs")) == GRID**3
    (folder / "listed.gadget").write_text(succeed("weft", "params", ranks=3).stdout)
    succeed("weft", "run", "listed.gadget", *as_options(GADGET + UNIVERSE), folder=folder)
    assert (folder / "output/snap_001.hdf5").exists()


def test_snapshots_describe_themselves(finished: Path) -> None:
    for name, a in (("IC", 0.01), ("snap_000", 0.02), ("snap_001", 0.04)):
        with h5py.File(finished / f"output/{name}.hdf5") as file:
            header = file["Header"].attrs
            assert header["Time"] == pytest.approx(a)
            assert header["Redshift"] == pytest.approx(1 / a - 1)
            assert header["BoxSize"].shape == ()
            assert header["OmegaLambda"] == 1e-30
            assert isinstance(header["Code"], bytes)  # of fixed length
            assert list(header["NumPart_Total"]) == [0, GRID**3, 0, 0, 0, 0]
            # The critical density is 2.775e11 (Msun/h) / (Mpc/h)^3.
            assert header["MassTable"][1] * GRID**3 == pytest.approx(2.775e-8 * BOX**3, rel=1e-3)
            assert len(np.unique(file["PartType1/ParticleIDs"])) == GRID**3
            coordinates = file["PartType1/Coordinates"]
            assert coordinates.dtype == np.float64
            assert 0 <= np.min(coordinates) <= np.max(coordinates) < BOX
            for dataset in file["PartType1"].values():
                assert dataset.attrs["a_scaling"] == dataset.attrs["aexp-scale-exponent"]
    assert not list(finished.rglob("*.partial"))


def test_velocities_are_peculiar_over_root_a(finished: Path) -> None:
    """With displacements a * s, the stored velocity sqrt(a) dx/dt is H0 * s at all times."""
    paths = [finished / f"output/{name}.hdf5" for name in ("IC", "snap_000", "snap_001")]
    moved = by_id(paths[2], "Coordinates") - by_id(paths[0], "Coordinates")
    per_a = ((moved + BOX / 2) % BOX - BOX / 2) / (0.04 - 0.01)
    for path in paths:
        assert_same_long_waves(by_id(path, "Velocities"), HUBBLE * per_a)


def test_forces_keep_the_particles_and_pull_along_their_motion(finished: Path) -> None:
    start, forces = finished / "output/IC.hdf5", finished / "forces.hdf5"
    assert np.array_equal(by_id(forces, "Coordinates"), by_id(start, "Coordinates"))
    velocities = by_id(start, "Velocities")
    np.testing.assert_allclose(by_id(forces, "Velocities"), velocities, rtol=3e-7)
    # Poisson's equation gives 3/2 H0^2 times the displacement, which is a v / H0.
    assert_same_long_waves(by_id(forces, "Acceleration"), 1.5 * HUBBLE * 0.01 * velocities)


def test_finished_run_is_left_alone(finished: Path) -> None:
    def times() -> dict[Path, int]:
        return {path: path.stat().st_mtime_ns for path in (finished / "output").iterdir()}

    before = times()
    succeed("weft", "run", "box.gadget", folder=finished)
    again = launch("weft", "run", "box.gadget", "--from", "output/snap_000", folder=finished)
    assert "--overwrite" in refusal(again)
    assert times() == before


def test_bench_writes_json(folder: Path) -> None:
    succeed("weft", "bench", "--grid", "16", "--json", "bench.json", folder=folder)
    numbers: list[float] = []
    json.loads((folder / "bench.json").read_text(), parse_float=lambda x: numbers.append(float(x)))
    assert numbers
    assert all(math.isfinite(number) for number in numbers)


def test_bench_does_not_write_its_json_over_particles(folder: Path) -> None:
    succeed("weft", "ic", "box.genic", folder=folder)
    before = (folder / "output/IC.hdf5").read_bytes()
    slip = launch("weft", "bench", "--grid", "16", "--json", "output/IC.hdf5", folder=folder)
    assert (folder / "output/IC.hdf5").read_bytes() == before
    assert "holds particles" in refusal(slip)


def test_spectra_can_be_plotted(finished: Path, tmp_path: Path) -> None:
    script = [sys.executable, str(ROOT / "tools/weft-tools"), "power"]
    subprocess.run([*script, finished / "output", "--out", tmp_path / "power.png"], check=True)
    assert (tmp_path / "power.png").read_bytes().startswith(b"\x89PNG")
    empty = subprocess.run([*script, tmp_path], capture_output=True, text=True, check=False)
    assert empty.returncode == 2
    assert "no powerspectrum" in empty.stderr
