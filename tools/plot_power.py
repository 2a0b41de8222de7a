#!/usr/bin/env python3
"""Plot the power spectra in a run's output folder. Needs numpy and matplotlib."""

import argparse
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray


@dataclass
class Spectrum:
    scale_factor: float
    k: NDArray[np.float64]
    power: NDArray[np.float64]
    power_over_growth: NDArray[np.float64]


def read_spectrum(path: Path) -> Spectrum:
    try:
        k, power, scaled = np.loadtxt(path, usecols=(0, 1, 3), ndmin=2, unpack=True)
        return Spectrum(float(path.stem.removeprefix("powerspectrum-")), k, power, scaled)
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from error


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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a run's OutputDir")
    parser.add_argument("--out", type=Path, help="image to write; default: FOLDER/power.png")
    arguments = parser.parse_args()
    paths = list(arguments.folder.glob("powerspectrum-*.txt"))
    if not paths:
        parser.error(f"{arguments.folder} holds no powerspectrum-*.txt")
    out = arguments.out or arguments.folder / "power.png"
    try:
        draw([read_spectrum(path) for path in paths]).savefig(out, dpi=150)
    except (OSError, ValueError) as error:
        parser.error(str(error))
    print(f"Wrote {out}")


if __name__ == "__main__":
    main()
