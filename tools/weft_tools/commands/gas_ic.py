"""Write the initial conditions of a standard test of gas, for paramfiles/gas/TEST.gadget."""

import argparse
from pathlib import Path

from weft_tools.errors import InputError
from weft_tools.gas import PROBLEMS
from weft_tools.gas.files import write_initial_gas


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("test", choices=PROBLEMS)
    parser.add_argument("--side", type=int, default=32, help="of the lattice; default: 32")
    parser.add_argument("--folder", type=Path, help="for IC.hdf5; default: the name of the test")


def run(arguments: argparse.Namespace) -> None:
    if arguments.side % 8 != 0 or not 16 <= arguments.side <= 512:
        raise InputError(f"--side is {arguments.side}, but must be a multiple of 8 from 16 to 512")
    problem = PROBLEMS[arguments.test]
    path = (arguments.folder or Path(arguments.test)) / "IC.hdf5"
    gas = problem.make(arguments.side)
    write_initial_gas(path, problem, gas)
    print(f"Wrote {len(gas.places)} particles to {path}")
