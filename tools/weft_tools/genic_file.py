"""Reads the parameter file of `weft ic`, which is left to check the names."""

import math
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from weft_tools.errors import InputError, blaming

ASSIGNMENT = re.compile(r"([^\s=]+)[\s=]+([^\s=].*)")
# A quoted value may hold the characters that start a comment.
VALUE = re.compile(r"""(["'])(.*?)\1\s*(?:[#%].*)?|([^#%]+).*""")
OVERRIDE = re.compile(r"""(["'])(.*?)\1|(.+)""")


class GenicFile:
    def __init__(self, path: Path, overrides: Sequence[str] = ()) -> None:
        self._path = path
        self._entries: dict[str, tuple[str, str]] = {}
        with blaming(path):
            lines = path.read_text(encoding="utf-8-sig", errors="surrogateescape").split("\n")
        self._assign([(f"{path}:{number}", line) for number, line in enumerate(lines, 1)], VALUE)
        self._assign([("--set", override) for override in overrides], OVERRIDE)

    def _assign(self, lines: list[tuple[str, str]], form: re.Pattern[str]) -> None:
        entries: dict[str, tuple[str, str]] = {}
        for place, line in lines:
            if line.strip()[:1] in ("", "#", "%"):
                continue
            assignment = ASSIGNMENT.fullmatch(line.strip())
            value = form.fullmatch(assignment[2]) if assignment else None
            if not assignment or not value:
                raise InputError(f"{place}: expected a name and a value")
            name = assignment[1].lower()
            if name in entries:
                raise InputError(f"{place}: {assignment[1]}: already set at {entries[name][0]}")
            entries[name] = place, value[2] if value[1] else value[3].strip()
        self._entries |= entries

    def refuse(self, name: str, why: str) -> NoReturn:
        place, _ = self._entries.get(name.lower(), (self._path, ""))
        raise InputError(f"{place}: {name}: {why}")

    def has(self, name: str) -> bool:
        return bool(self._entries.get(name.lower(), ("", ""))[1])

    def text(self, name: str) -> str:
        if not self.has(name):
            self.refuse(name, "required, but not given")
        return self._entries[name.lower()][1]

    def number(self, name: str, default: float | None = None) -> float:
        if default is not None and not self.has(name):
            return default
        try:
            value = float(self.text(name))
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            self.refuse(name, f"expected a finite number, found {self.text(name)!r}")
        return value

    def flag(self, name: str) -> bool:
        word = self.text(name).lower() if self.has(name) else "off"
        if word in ("true", "yes", "on", "false", "no", "off"):
            return word in ("true", "yes", "on")
        return self.number(name) != 0

    def positive(self, name: str, default: float | None = None) -> float:
        if (value := self.number(name, default)) <= 0:
            self.refuse(name, "must be positive")
        return value

    def not_negative(self, name: str, default: float | None = None) -> float:
        if (value := self.number(name, default)) < 0:
            self.refuse(name, "must not be negative")
        return value
