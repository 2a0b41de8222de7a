"""Draw where a run's time went."""

import argparse

from weft_tools import options
from weft_tools.pictures.times import draw_times
from weft_tools.run_folder import Run


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_folder(parser)
    options.add_out(parser, "FOLDER/times.png")


def run(arguments: argparse.Namespace) -> None:
    options.write(
        arguments.out or arguments.folder / "times.png", draw_times(Run(arguments.folder))
    )
