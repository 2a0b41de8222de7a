"""The small run that the tests of weft-tools and of outside readers share."""

from pathlib import Path

from launch import succeed

GRID = 16
BOX = 10_000.0
H = 0.7
OMEGA = 0.3
FINAL_TIME = 0.5
GENIC = f"""OutputDir = output
FileBase = IC
Ngrid = {GRID}
BoxSize = {BOX}
Seed = 7
Redshift = 49
ProduceGas = 0
WhichSpectrum = 1
Sigma8 = 0.8
Omega0 = {OMEGA}
OmegaLambda = 0.7
OmegaBaryon = 0.05
HubbleParam = {H}
"""
GADGET = f"""InitCondFile = output/IC
OutputDir = output
OutputList = 0.025
TimeMax = {FINAL_TIME}
MaxSizeTimestep = 0.1
SnapshotWithFOF = 1
"""


def make_run(folder: Path) -> Path:
    (folder / "box.genic").write_text(GENIC)
    (folder / "box.gadget").write_text(GADGET)
    succeed("weft", "ic", "box.genic", folder=folder)
    succeed("weft", "run", "box.gadget", folder=folder)
    return folder / "output"
