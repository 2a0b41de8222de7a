"""The units in the headers of Weft's files."""

from collections.abc import Mapping
from typing import Any

SOLAR_MASS_G = 1.989e33
MEGAPARSEC_CM = 3.085678e24


def box_volume(header: Mapping[str, Any]) -> float:
    """In (Mpc/h)^3."""
    return float(header["BoxSize"] * header["UnitLength_in_cm"] / MEGAPARSEC_CM) ** 3
