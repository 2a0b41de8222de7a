"""The commands that copy a snapshot replace their own output, and nothing else of value."""

import shutil
from pathlib import Path

import h5py
import pytest
from foreign import make_universe, write_binary
from jobs import make_box
from launch import launch, succeed
from test_commands import refusal

# By the name of the output that the fixture leaves. Another output may be appended.
COMMANDS = {
    "converted.hdf5": "convert IC",
    "forces.hdf5": "forces box.gadget IC",
    "sorted.hdf5": "fof IC groups.hdf5 --sorted",
}


@pytest.fixture(scope="module")
def outputs(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = make_box(tmp_path_factory.mktemp("copies"))
    for name, command in COMMANDS.items():
        succeed("weft", *command.split(), name, folder=folder)
    shutil.copy(folder / "groups.hdf5", folder / "catalogue.hdf5")
    write_binary(folder / "binary", make_universe())
    succeed("weft", "run", "box.gadget", "--set", "InitCondFile=converted", folder=folder)
    return folder


@pytest.mark.parametrize("own", COMMANDS)
def test_other_particles_and_groups_are_spared(outputs: Path, own: str) -> None:
    others = [name for name in COMMANDS if name != own]
    for name in ("output/snap_000.hdf5", "catalogue.hdf5", "binary", *others):
        before = (outputs / name).read_bytes()
        result = launch("weft", *COMMANDS[own].split(), name, folder=outputs)
        assert f"{name}: holds particles or groups" in refusal(result)
        assert (outputs / name).read_bytes() == before


@pytest.mark.parametrize("own", COMMANDS)
def test_an_earlier_output_is_replaced(outputs: Path, own: str) -> None:
    with h5py.File(outputs / own, "a") as file:
        file.create_group("Stale")
    succeed("weft", *COMMANDS[own].split(), own, ranks=2, folder=outputs)
    with h5py.File(outputs / own) as file:
        assert "Stale" not in file
