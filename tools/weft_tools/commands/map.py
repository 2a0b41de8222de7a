"""Draw a projected map of a snapshot."""

import argparse
from pathlib import Path

from weft_tools import options
from weft_tools.errors import InputError
from weft_tools.maps import is_map, project, read_map
from weft_tools.pictures.projection import draw_map
from weft_tools.run_folder import Run


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "source",
        type=Path,
        help="a snapshot, an OutputDir for its last one, or the result of `weft project`",
    )
    options.add_projection(parser)
    options.add_out(parser, "map.png in or beside the source")


def run(arguments: argparse.Namespace) -> None:
    source: Path = arguments.source
    if (source / "Snapshots.txt").exists():
        source = Run(source).snapshots()[-1]
    if is_map(source) and arguments.set:
        raise InputError(f"{source}: is a finished map, which --set cannot change")
    view = read_map(source) if is_map(source) else project(source, arguments.set)
    options.write(arguments.out or source.parent / "map.png", draw_map(view, arguments.field))
