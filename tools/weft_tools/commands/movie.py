"""Draw the maps of all a run's snapshots as an animated GIF."""

import argparse

from weft_tools import options
from weft_tools.errors import InputError
from weft_tools.maps import project
from weft_tools.pictures.projection import draw_movie
from weft_tools.run_folder import Run


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_folder(parser)
    options.add_projection(parser)
    parser.add_argument("--fps", type=float, default=4, help="frames a second; default: 4")
    options.add_out(parser, "FOLDER/movie.gif", (".gif",))


def run(arguments: argparse.Namespace) -> None:
    if not 0.1 <= arguments.fps <= 50:
        raise InputError("--fps must be from 0.1 to 50")
    own = Run(arguments.folder)
    views = (project(path, arguments.set) for path in reversed(own.snapshots()))
    movie = draw_movie(views, arguments.field, arguments.fps)
    options.write(arguments.out or own.folder / "movie.gif", movie)
