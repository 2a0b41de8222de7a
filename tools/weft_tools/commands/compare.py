"""Draw the spectra, halos and maps of two runs side by side."""

import argparse
from pathlib import Path

from weft_tools import options
from weft_tools.pictures.comparison import draw_comparison
from weft_tools.run_folder import Run


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("first", type=Path, metavar="A", help="the reference run's OutputDir")
    parser.add_argument("second", type=Path, metavar="B", help="the other run's")
    options.add_out(parser, "B/compare.png")


def run(arguments: argparse.Namespace) -> None:
    figure = draw_comparison(Run(arguments.first), Run(arguments.second))
    options.write(arguments.out or arguments.second / "compare.png", figure)
