"""Draw a run's power spectra against linear theory."""

import argparse

from weft_tools import options
from weft_tools.pictures.power import draw_power
from weft_tools.run_folder import Run


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_folder(parser)
    options.add_linear(parser)
    options.add_out(parser, "FOLDER/power.png")


def run(arguments: argparse.Namespace) -> None:
    own = Run(arguments.folder)
    figure = draw_power(own.spectra, options.linear_theory(arguments, own))
    options.write(arguments.out or own.folder / "power.png", figure)
