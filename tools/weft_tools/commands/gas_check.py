"""Draw a standard test of gas over its solution, and print its L1 errors."""

import argparse
from pathlib import Path

from weft_tools import options
from weft_tools.errors import InputError
from weft_tools.gas import PROBLEMS
from weft_tools.gas.comparison import Comparison
from weft_tools.gas.files import read_snapshot
from weft_tools.pictures.gas_profiles import draw_gas_profiles
from weft_tools.run_folder import Run, find_snapshot


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("test", choices=PROBLEMS)
    parser.add_argument(
        "source",
        type=Path,
        nargs="?",
        help="a snapshot, or an OutputDir for its last one; default: the name of the test",
    )
    options.add_out(parser, "TEST.png beside the snapshot")


def run(arguments: argparse.Namespace) -> None:
    problem = PROBLEMS[arguments.test]
    source: Path = arguments.source or Path(arguments.test)
    path = Run(source).snapshots()[-1] if source.is_dir() else find_snapshot(source)
    if path is None:
        raise InputError(f"{source}: there is no such snapshot or folder")
    comparison = Comparison(problem, read_snapshot(path, problem))
    for name, error in comparison.errors().items():
        unit = " dex" if problem.logarithmic and name != "velocity" else ""
        print(f"L1 {name}: {error.particles:.3g}{unit}, of the profile {error.profile:.3g}{unit}")
    if problem.energy:
        print(f"Energy error: {comparison.energy() / problem.energy - 1:+.2e}")
    out = arguments.out or path.with_name(f"{arguments.test}.png")
    options.write(out, draw_gas_profiles(comparison))
