"""The arguments that several subcommands take, and the files that they write."""

import argparse
import sys
from io import BytesIO
from pathlib import Path

from matplotlib.figure import Figure

from weft_tools.errors import InputError, blaming
from weft_tools.run_folder import Run
from weft_tools.spectra import LinearTheory, measure_linear_theory, read_linear_theory

PICTURE_ENDINGS = (".png", ".pdf", ".svg", ".jpg")


def add_folder(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, help="a run's OutputDir")


def add_out(
    parser: argparse.ArgumentParser, default: str, endings: tuple[str, ...] = PICTURE_ENDINGS
) -> None:
    def checked(text: str) -> Path:
        # This also keeps a slip of the hand from replacing a snapshot.
        if Path(text).suffix.lower() not in endings:
            raise argparse.ArgumentTypeError(f"{text} must end in {' or '.join(endings)}")
        return Path(text)

    parser.add_argument("--out", type=checked, help=f"file to write; default: {default}")


def add_linear(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--linear",
        type=Path,
        metavar="TABLE",
        help="linear spectrum at z = 0, in h/Mpc and (Mpc/h)^3; default: that of the run's ICs",
    )


def add_projection(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--field", default="Density", help="Density, Density_gas, ..., or Temperature"
    )
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="Name=value",
        help="a parameter of `weft project`; may be repeated",
    )


def linear_theory(arguments: argparse.Namespace, run: Run) -> LinearTheory | None:
    if arguments.linear:
        return read_linear_theory(arguments.linear)
    reason = "the run's ICs are gone, or have no cosmology"
    try:
        if (path := run.initial_conditions()) and (theory := measure_linear_theory(path)):
            return theory
    except InputError as error:
        reason = str(error)
    print(f"No linear theory without --linear: {reason}", file=sys.stderr)
    return None


def encode(figure: Figure, ending: str = ".png") -> bytes:
    content = BytesIO()
    figure.savefig(content, format=ending[1:].lower())
    return content.getvalue()


def write(path: Path, content: bytes | Figure) -> None:
    data = content if isinstance(content, bytes) else encode(content, path.suffix)
    with blaming(path):
        path.write_bytes(data)
    print(f"Wrote {path}")
