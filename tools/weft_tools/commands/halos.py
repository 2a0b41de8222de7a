"""Draw a run's halo mass functions against a published fit."""

import argparse

from weft_tools import options
from weft_tools.halos import read_mass_function
from weft_tools.pictures.mass_function import draw_mass_function
from weft_tools.run_folder import Run


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_folder(parser)
    options.add_linear(parser)
    options.add_out(parser, "FOLDER/halos.png")


def run(arguments: argparse.Namespace) -> None:
    own = Run(arguments.folder)
    series = [read_mass_function(path) for path in own.catalogues()]
    figure = draw_mass_function(series, options.linear_theory(arguments, own), own.growth)
    options.write(arguments.out or own.folder / "halos.png", figure)
