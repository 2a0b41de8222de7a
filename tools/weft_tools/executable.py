"""Hands all work on particles to `weft`."""

import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from weft_tools.errors import InputError


def find_weft() -> list[str]:
    """$WEFT may hold a launcher too, such as `srun weft`."""
    try:
        command = shlex.split(os.environ.get("WEFT", ""))
    except ValueError as error:
        raise InputError(f"WEFT: {error}") from error
    beside_launcher = Path(sys.argv[0]).absolute().parent / "weft"
    in_checkout = Path(__file__).resolve().parents[2] / "build" / "weft"
    for candidate in command[:1] or [str(beside_launcher), str(in_checkout), "weft"]:
        if found := shutil.which(candidate):
            return [found, *command[1:]]
    raise InputError("cannot find the weft executable: put it on the PATH, or name it in WEFT")


@contextmanager
def analyse(command: str, snapshot: Path, settings: Sequence[str] = ()) -> Iterator[Path]:
    """Gives the result of `weft COMMAND` as a temporary file."""
    with TemporaryDirectory() as folder:
        out = Path(folder) / command
        arguments = [command, str(snapshot.absolute()), str(out)]
        arguments += [f"--set={setting}" for setting in settings]
        result = subprocess.run(
            [*find_weft(), *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            check=False,
        )
        if result.returncode != 0:
            reason = result.stderr.strip() or f"exit status {result.returncode}"
            raise InputError(f"weft {command} failed: {reason.removeprefix('weft: ')}")
        yield out
