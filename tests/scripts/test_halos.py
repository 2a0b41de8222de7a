"""Catalogues of a run and of `weft fof`, checked with numpy and in yt and pynbody."""

import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest
from launch import launch, succeed

GRID = 16
BOX = 8000.0
GENIC = f"""OutputDir = .
FileBase = IC
Ngrid = {GRID}
BoxSize = {BOX}
Seed = 3
Redshift = 49
ProduceGas = 0
WhichSpectrum = 1
Sigma8 = 1.2
Omega0 = 0.3
OmegaLambda = 0.7
OmegaBaryon = 0.05
HubbleParam = 0.7
"""
GADGET = """InitCondFile = IC
OutputDir = output
OutputList = 0.03,0.22
TimeMax = 0.3
MaxSizeTimestep = 0.1
SnapshotWithFOF = 1
FOFHaloMinLength = 10
"""
LEAST = "--set=FOFHaloMinLength=10"


@pytest.fixture(scope="module", params=[1, 3])
def run(request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("halos")
    (folder / "box.genic").write_text(GENIC)
    (folder / "box.gadget").write_text(GADGET)
    succeed("weft", "ic", "box.genic", folder=folder)
    succeed("weft", "run", "box.gadget", ranks=request.param, folder=folder)
    return folder


def catalogue(folder: Path, number: int) -> Path:
    return folder / f"output/fof_subhalo_tab_{number:03d}.hdf5"


def groups_in(path: Path) -> dict[str, np.ndarray]:
    with h5py.File(path) as file:
        return {name: dataset[:] for name, dataset in file["Group"].items()}


def members_in(path: Path) -> list[np.ndarray]:
    with h5py.File(path) as file:
        return np.split(file["IDs/ID"][:], np.cumsum(file["Group/GroupLen"]))[:-1]


def assert_linked(earlier: Path, later: Path) -> None:
    now = members_in(later)
    shared = np.array([[np.isin(old, new).sum() for new in now] for old in members_in(earlier)])
    assert shared.shape[0] > 3
    groups = groups_in(earlier)
    assert list(groups["GroupDescendantLen"]) == list(shared.max(1))
    assert list(groups["GroupDescendant"]) == list(np.where(shared.any(1), shared.argmax(1), -1))


def test_snapshot_is_in_group_order_and_centres_are_deepest(run: Path) -> None:
    groups = groups_in(catalogue(run, 2))
    with h5py.File(run / "output/snap_002.hdf5") as file:
        dark = {name: dataset[:] for name, dataset in file["PartType1"].items()}
    assert len(set(dark["ParticleIDs"])) == GRID**3
    assert len(groups["GroupLen"]) > 3
    for index, ids in enumerate(members_in(catalogue(run, 2))):
        rows = groups["GroupOffsetType"][index, 1] + np.arange(len(ids))
        assert list(dark["ParticleIDs"][rows]) == list(ids)
        deepest = rows[dark["Potential"][rows].argmin()]
        assert list(dark["Coordinates"][deepest]) == list(groups["GroupPos"][index])


def test_catalogues_name_descendants_once_there_are_any(run: Path) -> None:
    assert groups_in(catalogue(run, 0))["GroupLenType"].shape == (0, 6)
    assert_linked(catalogue(run, 1), catalogue(run, 2))
    assert set(groups_in(catalogue(run, 2))["GroupDescendant"]) == {-2}


def test_each_rank_logs_its_part_in_each_step(run: Path, request: pytest.FixtureRequest) -> None:
    if request.node.callspec.params["run"] == 1:
        assert not (run / "output/ranks.txt").exists()
        return
    steps = np.loadtxt(run / "output/steps.txt")
    table = np.loadtxt(run / "output/ranks.txt").reshape(len(steps), 3, -1)
    a, rank, particles, interactions, work, ghosts, sent, messages, exchanges = table.T
    assert (a == steps[:, 0]).all()
    assert (rank.T == [0, 1, 2]).all()
    assert (particles.sum(axis=0) == GRID**3).all()
    # A lattice has 92 sites within the force's 2.9 spacings, and a direct sum counts no others.
    assert (interactions >= 92 * particles).all()
    assert (work == interactions + 600 * particles).all()
    # A ghost of gravity's has a position, a mass and a tag.
    assert (ghosts > 0).all()
    assert (sent.sum(axis=0) > 20 * ghosts.sum(axis=0)).all()
    assert ((messages > 0) & (messages <= 2 * exchanges)).all()


def test_command_finds_what_the_run_found(run: Path, tmp_path: Path) -> None:
    succeed("weft", "fof", "output/snap_002", str(tmp_path / "again.hdf5"), LEAST, folder=run)
    expected = groups_in(catalogue(run, 2))
    for name, values in groups_in(tmp_path / "again.hdf5").items():
        # The snapshot's velocities are rounded.
        slack = 1e-5 * np.abs(values).max() if "Vel" in name or "Spin" in name else 0
        np.testing.assert_allclose(values, expected[name], rtol=0, atol=slack, err_msg=name)


def test_links_reach_across_a_restart_and_old_catalogues_go(run: Path, tmp_path: Path) -> None:
    folder = shutil.copytree(run, tmp_path / "copy", symlinks=True)
    succeed("weft", "run", "box.gadget", "--set=TimeMax=0.32", folder=folder)
    assert_linked(catalogue(folder, 2), catalogue(folder, 3))
    again = "run box.gadget --from output/snap_002 --overwrite --set=TimeMax=0.31"
    succeed("weft", *again.split(), "--set=SnapshotWithFOF=0", folder=folder)
    assert list(folder.glob("output/fof_subhalo_tab_003*")) == []


@pytest.fixture(scope="module")
def mixed(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """Two clumps, whose gas, dark matter and stars have IDs of one remainder modulo 3."""
    folder = tmp_path_factory.mktemp("mixed")
    rng = np.random.default_rng(1)
    counts = np.array([90, 300, 0, 0, 30, 0])
    with h5py.File(folder / "in.hdf5", "w") as file:
        file.create_group("Header").attrs.update(
            BoxSize=BOX,
            Time=0.25,
            Omega0=0.3,
            OmegaLambda=0.7,
            HubbleParam=0.7,
            UnitLength_in_cm=3.085678e21,
            NumPart_ThisFile=counts,
            MassTable=[1.0, 5, 0, 0, 2, 0],
        )
        for kind in np.flatnonzero(counts):
            ids = 3000 * kind + np.arange(counts[kind])
            ids = rng.permutation(ids)
            group = file.create_group(f"PartType{kind}")
            group["ParticleIDs"] = ids
            centres = np.where(ids[:, None] % 3 == 0, 0.0, 3000.0)
            group["Coordinates"] = (centres + rng.normal(0, 30, (len(ids), 3))) % BOX
            group["Velocities"] = np.full((len(ids), 3), 100.0)
    command = "fof in.hdf5 fof_subhalo_tab_007.hdf5 --sorted snap_007.hdf5"
    succeed("weft", *command.split(), ranks=3, folder=folder)
    return folder


MIXED_IDS = np.r_[0:90, 3000:3300, 12000:12030]
MIXED_MEMBERS = [list(MIXED_IDS[MIXED_IDS % 3 != 0]), list(MIXED_IDS[MIXED_IDS % 3 == 0])]


def test_pynbody_finds_members_of_all_types(mixed: Path) -> None:
    snapshot = pytest.importorskip("pynbody").load(mixed / "snap_007.hdf5")
    halos = snapshot.halos()
    assert [sorted(halo["iord"]) for halo in halos] == MIXED_MEMBERS
    properties = halos[1].properties
    assert properties["GroupMass"].in_units("1e10 Msol", h=0.7) == pytest.approx(550 / 0.7, 1e-3)
    assert properties["GroupVel"].in_units("km s^-1")[0] == pytest.approx(50)


def test_pynbody_finds_halos_by_the_stem_of_pieces(mixed: Path, tmp_path: Path) -> None:
    for stem in ("snap_007", "fof_subhalo_tab_007"):
        shutil.copy(mixed / f"{stem}.hdf5", tmp_path / f"{stem}.0.hdf5")
    halos = pytest.importorskip("pynbody").load(tmp_path / "snap_007").halos()
    assert [sorted(halo["iord"]) for halo in halos] == MIXED_MEMBERS


def test_yt_finds_members_of_all_types(mixed: Path) -> None:
    dataset = pytest.importorskip("yt").load(
        mixed / "fof_subhalo_tab_007.0.hdf5", unit_base={"length": (1, "kpccm/h")}
    )
    halos = [dataset.halo("Group", index) for index in range(2)]
    assert [sorted(halo["Group", "member_ids"].d) for halo in halos] == MIXED_MEMBERS
    assert halos[0].position.to_value("kpc")[0] == pytest.approx(3000 * 0.25 / 0.7, 0.01)
    assert halos[0].velocity.to_value("km/s")[0] == pytest.approx(50)


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ("in.hdf5 ./in.hdf5", "would replace"),
        ("in.hdf5 out.hdf5 --sorted out.hdf5", "would replace"),
        ("in.hdf5 .", "not a plain file"),
        ("missing out.hdf5", "missing"),
        ("in.hdf5 out.hdf5 --set FOFHaloLinkingLength=2", "FOFHaloLinkingLength"),
        ("in.hdf5 out.hdf5 --set FOFPrimaryLinkTypes=0", "FOFPrimaryLinkTypes"),
    ],
)
def test_bad_input_is_refused_and_changes_nothing(mixed: Path, arguments: str, named: str) -> None:
    before = {path: path.stat().st_mtime_ns for path in mixed.iterdir()}
    result = launch("weft", "fof", *arguments.split(), folder=mixed)
    assert result.returncode == 2
    assert named in result.stderr
    assert {path: path.stat().st_mtime_ns for path in mixed.iterdir()} == before


def test_a_catalogue_replaces_an_older_one_but_no_snapshot(mixed: Path, tmp_path: Path) -> None:
    source = mixed / "in.hdf5"
    other = Path(shutil.copy(source, tmp_path / "other.hdf5"))
    result = launch("weft", "fof", str(source), str(other))
    assert result.returncode == 2
    assert "holds particles" in result.stderr
    assert other.read_bytes() == source.read_bytes()
    for _ in range(2):
        succeed("weft", "fof", str(source), str(tmp_path / "groups.hdf5"))
