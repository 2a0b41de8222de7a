"""Starts the built programs, alone or under mpirun."""

import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("WEFT_BUILD", ROOT / "build"))
TIME_LIMIT_S = 300

# Open MPI 4 and 5 refuse root, and more ranks than cores, unless told. Others ignore these.
MANY_RANKS = {
    "OMP_NUM_THREADS": "1",
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
}

Result = subprocess.CompletedProcess[str]


def launch(program: str, *arguments: str, ranks: int = 1, folder: Path = ROOT) -> Result:
    """A hang ends with status 124. `timeout` lets mpirun stop its ranks, as a kill would not."""
    launcher = ["mpirun", "-np", str(ranks)] if ranks > 1 else []
    limit = ["timeout", "--foreground", "--kill-after=10", str(TIME_LIMIT_S)]
    return subprocess.run(
        [*limit, *launcher, str(BUILD / program), *arguments],
        cwd=folder,
        env=os.environ | (MANY_RANKS if ranks > 1 else {}),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        check=False,
    )


def succeed(program: str, *arguments: str, ranks: int = 1, folder: Path = ROOT) -> Result:
    result = launch(program, *arguments, ranks=ranks, folder=folder)
    if result.returncode != 0:
        raise AssertionError(f"exit status {result.returncode}\n{result.stdout}{result.stderr}")
    return result
