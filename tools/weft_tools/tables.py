"""Weft's text tables: rows of words, and comments that start with #."""

import math
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from weft_tools.errors import InputError, blaming

Array = NDArray[np.float64]


@dataclass(frozen=True)
class Table:
    path: Path
    comments: list[str]
    rows: dict[int, list[str]]  # by line number

    def column(self, index: int) -> Array:
        return np.array([self._number(line, index) for line in self.rows])

    def named(self, name: str) -> Array:
        """The column under this word of a comment."""
        for words in map(str.split, self.comments):
            if name in words:
                return self.column(words.index(name))
        raise InputError(f"{self.path}: has no column {name}")

    def noted(self, name: str) -> float | None:
        """The number of a comment that says `name = number`."""
        found = re.search(rf"\b{re.escape(name)} = ([^\s,;]+)", "\n".join(self.comments))
        with blaming(self.path):
            return float(found[1]) if found else None

    def _number(self, line: int, index: int) -> float:
        try:
            number = float(self.rows[line][index])
        except (IndexError, ValueError):
            number = math.nan
        if not math.isfinite(number):
            raise InputError(f"{self.path}:{line}: expected a number in column {index + 1}")
        return number


def read_table(path: Path) -> Table:
    table = Table(path, [], {})
    with blaming(path):
        lines = path.read_text(encoding="utf-8-sig").split("\n")
    for number, line in enumerate(lines, 1):
        content, _, comment = line.partition("#")
        if words := content.split():
            table.rows[number] = words
        elif comment:
            table.comments.append(comment)
    return table
