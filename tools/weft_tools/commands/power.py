"""Plot the power spectra of a run."""

import argparse
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

from weft_tools.errors import InputError, blaming


@dataclass
class Spectrum:
    scale_factor: float
    k: NDArray[np.float64]
    power: NDArray[np.float64]
    power_over_growth: NDArray[np.float64]


def read_spectrum(path: Path) -> Spectrum:
    with blaming(path):
        k, power, scaled = np.loadtxt(path, usecols=(0, 1, 3), ndmin=2, unpack=True)
        return Spectrum(float(path.stem.removeprefix("powerspectrum-")), k, power, scaled)


def draw(spectra: list[Spectrum]) -> Figure:
    figure = Figure(figsize=(10, 4), layout="constrained")
    plain, scaled = figure.add_subplot(1, 2, 1), figure.add_subplot(1, 2, 2)
    for spectrum in sorted(spectra, key=lambda spectrum: spectrum.scale_factor):
        plain.loglog(spectrum.k, spectrum.power, label=f"z = {1 / spectrum.scale_factor - 1:.3g}")
        scaled.loglog(spectrum.k, spectrum.power_over_growth)
    plain.set(xlabel="k [h/Mpc]", ylabel="P [(Mpc/h)³]")
    scaled.set(xlabel="k [h/Mpc]", ylabel="P / D² [(Mpc/h)³]", title="Linear growth divided out")
    plain.legend()
    return figure


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, help="a run's OutputDir")
    parser.add_argument("--out", type=Path, help="image to write; default: FOLDER/power.png")


def run(arguments: argparse.Namespace) -> None:
    paths = list(arguments.folder.glob("powerspectrum-*.txt"))
    if not paths:
        raise InputError(f"{arguments.folder} holds no powerspectrum-*.txt")
    out = arguments.out or arguments.folder / "power.png"
    figure = draw([read_spectrum(path) for path in paths])
    with blaming(out):
        figure.savefig(out, dpi=150)
    print(f"Wrote {out}")
