"""Runs that are stopped, killed or damaged end as the unbroken run does."""

import os
import re
import resource
import shutil
import signal
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

import h5py
import numpy as np
import pytest
from jobs import ONE_STEP, STOPPED, Job, make_box, results, wait_until
from kills import kill_and_resume
from launch import BUILD, ROOT, Result, launch, succeed
from test_commands import by_id, refusal

Copy = Callable[[str], Path]
ENDLESS = ("--set", "MaxSizeTimestep=1e-6")


def run(folder: Path, *arguments: str, ranks: int = 1) -> Result:
    return launch("weft", "run", "box.gadget", *arguments, ranks=ranks, folder=folder)


def finish(folder: Path, *arguments: str, ranks: int = 1) -> str:
    return succeed("weft", "run", "box.gadget", *arguments, ranks=ranks, folder=folder).stdout


def take_steps(folder: Path, count: int) -> None:
    for _ in range(count):
        assert run(folder, *ONE_STEP).returncode == STOPPED


def checkpoints(folder: Path) -> list[Path]:
    return sorted((folder / "output/checkpoints").glob("*-a*"))


def names_in(folder: Path) -> set[str]:
    return {path.name for path in folder.iterdir()}


def contents(folder: Path) -> dict[Path, bytes]:
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def flip_data(path: Path, dataset: str) -> None:
    with h5py.File(path) as file:
        offset = file[dataset].id.get_offset()
    data = bytearray(path.read_bytes())
    data[offset + 8] ^= 1
    path.write_bytes(data)


@pytest.fixture(scope="module")
def stages(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """Folders before a run, after two steps, and at its end."""
    root = tmp_path_factory.mktemp("stages")
    make_box(root / "new")
    take_steps(shutil.copytree(root / "new", root / "stopped"), 2)
    finish(shutil.copytree(root / "new", root / "done"))
    return root


@pytest.fixture
def copy(stages: Path, tmp_path: Path) -> Copy:
    return lambda stage: shutil.copytree(stages / stage, tmp_path / stage)


@pytest.fixture(scope="module")
def unbroken(stages: Path) -> dict[str, str]:
    return results(stages / "done/output")


def test_resumed_run_is_the_unbroken_one(
    copy: Copy, stages: Path, unbroken: dict[str, str]
) -> None:
    folder = copy("stopped")
    (folder / "IC.hdf5").unlink()
    finish(folder)
    assert results(folder / "output") == unbroken
    steps = [np.loadtxt(path / "output/steps.txt")[:, :5] for path in (folder, stages / "done")]
    assert np.array_equal(*steps)
    assert names_in(folder / "output") == names_in(stages / "done/output")


@pytest.mark.parametrize("ranks", [1, 3])
def test_gas_and_groups_resume_exactly_and_on_other_ranks(tmp_path: Path, ranks: int) -> None:
    whole = make_box(tmp_path / "whole", gas=True)
    with (whole / "box.gadget").open("a") as file:
        file.write("SnapshotWithFOF = 1\nDensityKernelType = cubic\nTimeDependentViscosityOn = 1\n")
    broken = shutil.copytree(whole, tmp_path / "broken")
    short = ("--set", "TimeMax=0.06", "--set", "OutputList=0.052")
    finish(whole, *short, ranks=ranks)
    assert run(broken, *short, *ONE_STEP, ranks=ranks).returncode == STOPPED
    assert run(broken, *short, *ONE_STEP, ranks=ranks).returncode == STOPPED
    moved = shutil.copytree(broken, tmp_path / "moved")
    finish(broken, *short, ranks=ranks)
    assert results(broken / "output") == results(whole / "output")

    finish(moved, *short, ranks=2)
    energies = []
    for folder in (moved, whole):
        with h5py.File(folder / "output/snap_001.hdf5") as file:
            gas = file["PartType0"]
            energies.append(gas["InternalEnergy"][:][np.argsort(gas["ParticleIDs"][:])])
    np.testing.assert_allclose(*energies, rtol=0.02)


@pytest.mark.parametrize(("ranks", "kills"), [(1, 8), (3, 1)])
def test_kills_lose_nothing(copy: Copy, ranks: int, kills: int) -> None:
    assert kill_and_resume(copy("new"), ranks, kills, seed=5) > 0


@pytest.mark.parametrize("number", [signal.SIGUSR1, signal.SIGTERM, signal.SIGINT])
def test_signal_to_one_rank_stops_with_one_checkpoint(copy: Copy, number: int) -> None:
    folder = copy("new")
    with Job(folder, *ENDLESS, ranks=2 if number == signal.SIGUSR1 else 1) as job:
        job.wait_for("Evolving")
        os.kill(job.rank_ids()[-1], number)
        assert job.status() == STOPPED
    assert job.log().count("Wrote checkpoint") == 1
    assert not list(folder.glob("output/snap*"))


def test_control_files_and_a_second_job(copy: Copy) -> None:
    folder = copy("new")
    with Job(folder, *ENDLESS) as job:
        job.wait_for("Evolving")
        (folder / "output/checkpoint").touch()
        wait_until(lambda: "Wrote checkpoint" in job.log())
        assert "in use by another job" in refusal(run(folder, *ENDLESS))
        (folder / "output/stop").touch()
        assert job.status() == STOPPED
    assert job.log().count("Wrote checkpoint") == 2
    assert not {"stop", "checkpoint", "lock"} & names_in(folder / "output")


def test_job_stops_before_slurm_ends_it(copy: Copy, monkeypatch: pytest.MonkeyPatch) -> None:
    end = int(time.time()) + 3
    monkeypatch.setenv("SLURM_JOB_END_TIME", str(end))
    result = run(copy("new"), *ENDLESS)
    assert result.returncode == STOPPED
    assert "the time limit" in result.stdout


def truncate(piece: Path, _: Path) -> None:
    piece.write_bytes(piece.read_bytes()[:-100])


def change_time(piece: Path, _: Path) -> None:
    with h5py.File(piece) as file:
        time_bytes = file["Header"].attrs["Time"].tobytes()
    piece.write_bytes(
        piece.read_bytes().replace(time_bytes, bytes([time_bytes[0] ^ 1]) + time_bytes[1:])
    )


@pytest.mark.parametrize(
    "damage",
    [
        truncate,
        change_time,
        lambda piece, _: piece.unlink(),
        lambda piece, _: flip_data(piece, "Checkpoint/Base/momentum"),
        lambda piece, _: flip_data(piece, "Checkpoint/Base/force_size"),
        lambda piece, older: shutil.copy(older / piece.name, piece),
    ],
)
def test_damaged_checkpoint_costs_only_its_work(
    copy: Copy, unbroken: dict[str, str], damage: Callable[[Path, Path], None]
) -> None:
    folder = copy("stopped")
    older, newer = checkpoints(folder)
    damage(newer / "state.0.hdf5", older)
    log = finish(folder)
    assert "Passing over" in log
    assert f"{older.name} from" in log
    assert results(folder / "output") == unbroken


def test_full_disk_is_a_failure_that_keeps_the_checkpoints(
    copy: Copy, unbroken: dict[str, str]
) -> None:
    def limit_file_size() -> None:
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    folder = copy("stopped")
    before = contents(folder / "output/checkpoints")
    command = [BUILD / "weft", "run", "box.gadget", *ONE_STEP]
    result = subprocess.run(
        command, cwd=folder, preexec_fn=limit_file_size, capture_output=True, check=False
    )
    assert result.returncode == 1
    assert b"was not written" in result.stderr
    assert contents(folder / "output/checkpoints") == before
    finish(folder)
    assert results(folder / "output") == unbroken


@pytest.mark.parametrize("stage", ["stopped", "done"])
@pytest.mark.parametrize(
    "change", ["GravitySoftening=0.05", "Omega0=0.31", "RadiationOn=0", "Nmesh=48", "BoxSize=4"]
)
def test_changed_physics_is_refused_by_name(copy: Copy, stage: str, change: str) -> None:
    folder = copy(stage)
    before = contents(folder)
    assert change.split("=")[0] in refusal(run(folder, "--set", change, "--set", "TimeMax=0.3"))
    assert contents(folder) == before


def test_extended_run_numbers_on_even_without_its_list(
    copy: Copy, unbroken: dict[str, str]
) -> None:
    folder = copy("done")
    (folder / "output/Snapshots.txt").unlink()
    log = finish(folder, "--set", "TimeMax=0.27", "--set", "OutputList=0.12,0.26")
    assert "Outputs outside this run: 0.12" in log
    found = results(folder / "output")
    assert found.pop("list") == unbroken["list"] + "003 0.26\n004 0.27\n"
    assert all(found[name] == unbroken[name] for name in unbroken if name != "list")


def test_last_snapshot_is_entered_after_a_kill(copy: Copy, unbroken: dict[str, str]) -> None:
    folder = copy("done")
    (folder / "output/Snapshots.txt").write_text("".join(unbroken["list"].splitlines(True)[:-1]))
    assert "finished already" in finish(folder)
    assert results(folder / "output") == unbroken


def test_damaged_snapshot_is_kept_aside_and_written_again(
    copy: Copy, stages: Path, unbroken: dict[str, str]
) -> None:
    folder = copy("done")
    flip_data(folder / "output/snap_002.hdf5", "PartType1/Velocities")
    assert "snap_001 from" in finish(folder)
    assert (folder / "output/snap_002.hdf5.damaged").exists()
    assert results(folder / "output")["list"] == unbroken["list"]
    speeds = [
        by_id(path / "output/snap_002.hdf5", "Velocities") for path in (folder, stages / "done")
    ]
    assert np.std(speeds[0] - speeds[1]) < 0.01 * np.std(speeds[1])


@pytest.mark.parametrize("number", [0, 1])
def test_start_from_each_output_keeps_the_numbers(
    copy: Copy, unbroken: dict[str, str], number: int
) -> None:
    folder = copy("done")
    start = ("--from", f"output/snap_00{number}", "--overwrite")
    assert run(folder, *start, *ONE_STEP).returncode == STOPPED
    assert "--overwrite" in refusal(run(folder, *start[:2]))
    finish(folder)
    assert results(folder / "output")["list"] == unbroken["list"]


def test_other_initial_conditions_are_never_mixed_in(copy: Copy, stages: Path) -> None:
    folder = copy("done")
    (folder / "output/snap_002.hdf5").unlink()
    take_steps(shutil.copytree(stages / "new", folder / "first"), 1)
    shutil.copytree(checkpoints(folder / "first")[0], folder / "output/checkpoints/000-a0.05")
    succeed("weft", "ic", "box.genic", "--set", "Seed=12", folder=folder)
    log = finish(folder, "--set", "TimeMax=0.26")
    assert "no longer the file" in log
    assert "snap_001 from" in log


def test_initial_conditions_are_known_on_more_ranks_than_their_gas(tmp_path: Path) -> None:
    folder = make_box(tmp_path)
    with h5py.File(folder / "IC.hdf5", "a") as file:
        gas = file.create_group("PartType0")
        gas.update(Coordinates=[[1.0, 2, 3]], Velocities=[[4.0, 5, 6]], ParticleIDs=[10**6])
        gas["Masses"] = [1e-6]
        for name in ("NumPart_ThisFile", "NumPart_Total"):
            file["Header"].attrs[name] = [1, *file["Header"].attrs[name][1:]]
    assert run(folder, "--set", "HydroOn=0", *ONE_STEP).returncode == STOPPED
    shutil.rmtree(checkpoints(folder)[-1])
    assert "Passing over" not in finish(folder, "--set", "HydroOn=0", ranks=2)


@pytest.mark.parametrize("source", ["checkpoint", "snapshot.hdf5"])
def test_files_of_format_1_keep_opening(copy: Copy, stages: Path, source: str) -> None:
    folder = copy("new")
    finish(folder, "--from", str(ROOT / "tests/data/format-1" / source), "--set", "OutputList=0.15")
    paths = (folder / "output/snap_001.hdf5", stages / "done/output/snap_002.hdf5")
    speeds = [by_id(path, "Velocities") for path in paths]
    assert np.std(speeds[0] - speeds[1]) < 0.05 * np.std(speeds[1])


def test_check_predicts_memory_and_writes_nothing(tmp_path: Path) -> None:
    folder = make_box(tmp_path, grid=64)
    before = contents(folder)
    options = ("--set", "TimeMax=0.0501", "--set", "OutputList=0.05", "--device", "cpu")
    plan = succeed("weft", "check", "box.gadget", *options, folder=folder).stdout
    assert contents(folder) == before
    assert not (folder / "output").exists()
    assert re.findall(r"Will write (\S+) at a = (\S+)", plan) == [
        ("output/snap_000", "0.05"),
        ("output/snap_001", "0.0501"),
    ]
    pattern = r"per rank: device (\S+) MB, host (\S+) MB"
    predicted, measured = (
        np.array(re.search(pattern, text).groups(), float)
        for text in (plan, finish(folder, *options))
    )
    np.testing.assert_allclose(predicted, measured, rtol=0.15)


@pytest.mark.parametrize("command", ["run", "check"])
def test_run_that_cannot_fit_is_refused(copy: Copy, command: str) -> None:
    folder = copy("new")
    result = launch("weft", command, "box.gadget", "--set", "Nmesh=8192", folder=folder)
    assert re.search(r"needs \d+ bytes .* \d+ bytes free; .*ranks", refusal(result))
    assert not (folder / "output").exists()


@pytest.mark.parametrize("command", ["run", "check"])
def test_unwritable_folder_shows_at_once(copy: Copy, command: str) -> None:
    result = launch(
        "weft", command, "box.gadget", "--set", "OutputDir=IC.hdf5/x", folder=copy("new")
    )
    assert "cannot write" in refusal(result)
