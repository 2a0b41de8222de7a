"""MP-Gadget's command line, in a folder where MP-Gadget has run half way."""

from pathlib import Path

import h5py
import numpy as np
import pytest
from foreign import A, make_universe, write_bigfile
from launch import launch, succeed
from test_commands import refusal

GADGET = """InitCondFile = IC
OutputDir = output
OutputList = 0.1, 0.25
TimeMax = 0.252
HydroOn = 0
Nmesh = 24
FOFHaloLinkingLength = 0.44
FOFHaloMinLength = 3
"""
# Snapshots.txt has it with six digits, which round up.
HALF_WAY = 0.2499996


@pytest.fixture
def folder(tmp_path: Path) -> Path:
    (tmp_path / "box.gadget").write_text(GADGET)
    for name, time in (("IC", 0.248), ("output/PART_001", HALF_WAY)):
        write_bigfile(tmp_path / name, make_universe(), Time=time, UsePeculiarVelocity=1)
    (tmp_path / "output/PIG_001/Header").mkdir(parents=True)
    (tmp_path / "output/Snapshots.txt").write_text(f"000 0.1\n001 {HALF_WAY:g}\n")
    return tmp_path


def weft(folder: Path, command: str, ranks: int = 1) -> str:
    return succeed("weft", *command.split(), ranks=ranks, folder=folder).stdout


@pytest.mark.parametrize(
    ("command", "ranks"), [("box.gadget 1", 3), ("box.gadget 2 1", 1), ("run box.gadget", 1)]
)
def test_run_moves_over(folder: Path, command: str, ranks: int) -> None:
    (folder / "box.gadget").write_text(GADGET.replace("0.1, 0.25", f"0.1, {HALF_WAY}"))
    assert f"from a = {HALF_WAY}" in weft(folder, command, ranks)
    assert [path.name for path in folder.glob("output/snap_*")] == ["snap_002.hdf5"]
    assert "finished" in weft(folder, "box.gadget 1")


def test_start_from_the_ics_asks_before_replacing(folder: Path) -> None:
    assert "--overwrite" in refusal(launch("weft", "box.gadget", folder=folder))
    assert "IC from a = 0.248" in weft(folder, "box.gadget 2 -1 --set OutputDir=fresh")
    with h5py.File(folder / "fresh/snap_000.hdf5") as file:
        assert file["Header"].attrs["Time"] == A


def test_flags_3_and_4_match_their_commands(folder: Path) -> None:
    weft(folder, "box.gadget 3 1")
    linking = "--set FOFHaloLinkingLength=0.44 --set FOFHaloMinLength=3"
    weft(folder, f"fof output/PART_001 groups.hdf5 {linking}")
    with (
        h5py.File(folder / "output/fof_subhalo_tab_001.hdf5") as ours,
        h5py.File(folder / "groups.hdf5") as direct,
    ):
        assert list(ours["Group/GroupLen"]) == list(direct["Group/GroupLen"]) != []
    weft(folder, "box.gadget 4")
    weft(folder, "power IC power.txt --set Nmesh=24")
    np.testing.assert_array_equal(
        np.loadtxt(folder / "output/powerspectrum-0.2480.txt"), np.loadtxt(folder / "power.txt")
    )


@pytest.mark.parametrize(
    ("command", "named"),
    [
        ("box.gadget 99", "FLAG is 99"),
        ("rn box.gadget", "rn is neither a command nor a file"),
        ("box.gadget 3", "needs the number"),
        ("box.gadget 2 7", "snap_007"),
        ("--set TimeMax=1 run box.gadget", "--set"),
    ],
)
def test_meaningless_call_is_refused(folder: Path, command: str, named: str) -> None:
    assert named in refusal(launch("weft", *command.split(), folder=folder))
