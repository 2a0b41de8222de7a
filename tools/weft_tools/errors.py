"""How bad input is reported."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


class InputError(Exception):
    """Ends the command with this message and exit status 2."""


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    """Turns a failure to read or write a file into an error that names it."""
    try:
        yield
    except (OSError, KeyError, IndexError, ValueError) as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', None) or error}") from error
