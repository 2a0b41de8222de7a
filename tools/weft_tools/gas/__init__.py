"""The standard tests of gas dynamics: their initial conditions and solutions."""

from weft_tools.gas.evrard import EVRARD
from weft_tools.gas.gresho import GRESHO
from weft_tools.gas.pancake import PANCAKE
from weft_tools.gas.sedov import SEDOV
from weft_tools.gas.sod import SOD

PROBLEMS = {"sod": SOD, "sedov": SEDOV, "gresho": GRESHO, "evrard": EVRARD, "pancake": PANCAKE}
