"""A small clustered box, and jobs that a test may signal or kill."""

import contextlib
import hashlib
import os
import signal
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

import h5py
from launch import BUILD, MANY_RANKS, succeed

GENIC = """OutputDir = .
FileBase = IC
BoxSize = 4000
Seed = 11
Redshift = 19
WhichSpectrum = 1
DifferentTransferFunctions = 0
Sigma8 = 0.8
Omega0 = 0.3
OmegaLambda = 0.7
OmegaBaryon = 0.05
HubbleParam = 0.7
"""
GADGET = "InitCondFile = IC\nOutputDir = output\nOutputList = 0.1, 0.15\nTimeMax = 0.25\n"
STOPPED = 75
ONE_STEP = ("--set", "TimeLimitCPU=1e-9")


def make_box(folder: Path, grid: int = 8, gas: bool = False) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "box.genic").write_text(f"{GENIC}Ngrid = {grid}\nProduceGas = {int(gas)}\n")
    (folder / "box.gadget").write_text(GADGET)
    succeed("weft", "ic", "box.genic", folder=folder)
    return folder


def results(output: Path) -> dict[str, str]:
    """A digest of every dataset of every snapshot, and the list of them."""
    found = {"list": (output / "Snapshots.txt").read_text()}
    for path in sorted(output.glob("snap_*.hdf5")):
        with h5py.File(path) as file:
            for group in (name for name in file if name.startswith("PartType")):
                for name, data in file[group].items():
                    found[f"{path.name}/{group}/{name}"] = hashlib.sha1(data[:]).hexdigest()
    return found


def wait_until(condition: Callable[[], bool], seconds: float = 60) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.002)


class Job:
    """`weft run box.gadget` in the background. Nothing of it outlives the `with`."""

    def __init__(self, folder: Path, *arguments: str, ranks: int = 1) -> None:
        launcher = ["mpirun", "-np", str(ranks)] if ranks > 1 else []
        self.log_path = folder / "job.log"
        self.ranks = ranks
        with self.log_path.open("w") as log:
            self.process = subprocess.Popen(
                [*launcher, str(BUILD / "weft"), "run", "box.gadget", *arguments],
                cwd=folder,
                # Open MPI would wait a second or two for ranks that are dead already.
                env=os.environ | MANY_RANKS | {"OMPI_MCA_odls_base_sigkill_timeout": "0"},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )

    def __enter__(self) -> "Job":
        return self

    def __exit__(self, *error: object) -> None:
        self.kill()

    def log(self) -> str:
        return self.log_path.read_text(errors="replace")

    def wait_for(self, text: str) -> None:
        wait_until(lambda: text in self.log() or self.process.poll() is not None)

    def rank_ids(self) -> list[int]:
        if self.process.poll() is not None:
            return []
        pid = self.process.pid
        if self.ranks == 1:
            return [pid]
        listing = subprocess.run(["pgrep", "-P", str(pid)], capture_output=True, check=False)
        return [int(word) for word in listing.stdout.split()]

    def kill(self, ranks: list[int] | None = None) -> int:
        """All ranks, unless some are named. The launcher has to notice by itself."""
        for pid in self.rank_ids() if ranks is None else ranks:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        return self.status()

    def status(self) -> int:
        try:
            return self.process.wait(120)
        except subprocess.TimeoutExpired:
            self.process.terminate()
            raise
