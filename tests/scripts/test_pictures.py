"""weft-tools: the numbers that it draws, its files and refusals, and its installation."""

import os
import shutil
import subprocess
import sys
from base64 import b64decode
from html.parser import HTMLParser
from io import BytesIO
from pathlib import Path

import h5py
import numpy as np
import pytest
from analysed_run import make_run
from launch import BUILD, ROOT
from PIL import Image

sys.path.insert(0, str(ROOT / "tools"))
from weft_tools.cli import main
from weft_tools.halos import MassFunction, read_mass_function
from weft_tools.maps import Map
from weft_tools.pictures.comparison import draw_comparison
from weft_tools.pictures.power import draw_power
from weft_tools.pictures.projection import draw_map
from weft_tools.pictures.times import elapsed_seconds
from weft_tools.run_folder import Run
from weft_tools.spectra import LinearTheory, measure_linear_theory
from weft_tools.tables import read_table

K = np.geomspace(1e-5, 10, 50)


@pytest.fixture(autouse=True)
def _use_this_build(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("WEFT", f"'{BUILD / 'weft'}'")


@pytest.fixture(scope="module")
def output(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return make_run(tmp_path_factory.mktemp("pictures"))


class Page(HTMLParser):
    def __init__(self, path: Path) -> None:
        super().__init__()
        self.tags: set[str] = set()
        self.images: dict[str, Image.Image] = {}
        self.text = ""
        self.feed(path.read_text())

    def handle_starttag(self, tag: str, attrs: list) -> None:
        self.tags.add(tag)
        if tag == "img":
            data = b64decode(dict(attrs)["src"].partition("base64,")[2])
            self.images[dict(attrs)["alt"]] = Image.open(BytesIO(data))

    def handle_data(self, data: str) -> None:
        self.text += data


def test_sigma_of_a_power_law() -> None:
    # For P = 1 / k^2 the integral is 3 / (10 pi R).
    radii = np.array([0.1, 1, 8])
    sigma = LinearTheory("", K, K**-2).sigma(radii)
    assert sigma == pytest.approx(np.sqrt(3 / (10 * np.pi * radii)), rel=1e-3)


def test_expected_counts_follow_the_fit() -> None:
    # Sigma goes as M^(-1/6), and is 1 in this bin, where the published fit is 0.2598.
    mass = 4 / 3 * np.pi * 8**3 * 1e11
    halos = MassFunction(1, 1e6, 1e11, mass * np.array([0.99, 1.01]), np.zeros(1))
    theory = LinearTheory("", K, 4 * 80 * np.pi / 3 * K**-2)
    expected = 0.2598 * 1e11 * 1e6 / mass * 0.02 / 6
    assert halos.expected_counts(theory, growth=0.5) == pytest.approx([expected], rel=2e-3)


def test_groups_are_binned_by_corrected_mass(tmp_path: Path) -> None:
    lengths = np.array([[0, n, 0, 0, 0, 0] for n in (400, 200, 101, 100, 40)])
    with h5py.File(tmp_path / "groups.hdf5", "w") as file:
        file.create_group("Group").update(GroupLenType=lengths, GroupMass=lengths[:, 1])
        header = file.create_group("Header").attrs
        header.update(Time=1, Omega0=0.3, BoxSize=2000)
        header.update(UnitMass_in_g=1.989e43, UnitLength_in_cm=3.085678e21)
    halos = read_mass_function(tmp_path / "groups.hdf5")
    assert np.log10(halos.edges) == pytest.approx([11.75, 12, 12.25, 12.5, 12.75])
    assert halos.per_volume(halos.counts) == pytest.approx([1, 0, 0.5, 0.5])


def test_an_early_spectrum_is_drawn_on_linear_theory(output: Path) -> None:
    run = Run(output)
    figure = draw_power(run.spectra[:1], measure_linear_theory(run.initial_conditions()))
    ratio = figure.axes[1].lines[-1].get_ydata()
    assert ratio[:3] == pytest.approx(1, abs=0.05)


def test_the_axes_of_a_map() -> None:
    view = Map(1, 0, np.array([1.0, 10, 20]), 4, 4, {"Density": np.array([[1.0, 2], [3, 4]])})
    axes = draw_map(view).axes[0]
    assert (axes.get_xlabel()[0], axes.get_xlim()) == ("y", (8, 12))
    assert (axes.get_ylabel()[0], axes.get_ylim()) == ("z", (18, 22))


def test_a_comparison_divides_the_second_run_by_the_first(output: Path, tmp_path: Path) -> None:
    other = tmp_path / "$\\no$"
    other.mkdir()
    rows = np.loadtxt(output / "powerspectrum-0.5000.txt") * [1, 1.25, 1, 1]
    np.savetxt(other / "powerspectrum-0.5000.txt", rows, header="a = 0.5")
    figure = draw_comparison(Run(output), Run(other))
    figure.draw_without_rendering()
    assert figure.axes[0].lines[-1].get_ydata()[:5] == pytest.approx([1.25] * 5)


def test_time_adds_up_over_launches(tmp_path: Path) -> None:
    (tmp_path / "steps.txt").write_text("# a seconds\n0.1 2\n0.2 5\n\n0.3 1\n0.4 3\n")
    assert list(elapsed_seconds(read_table(tmp_path / "steps.txt"))) == [2, 5, 6, 8]


def test_the_report_holds_all_pictures_and_keeps_text_as_text(output: Path, tmp_path: Path) -> None:
    folder = shutil.copytree(output, tmp_path / "<b>&", symlinks=True)
    with (folder / "parameters-used.txt").open("a") as file:
        file.write("Note = <script>x</script>\n")
    assert main(["report", str(folder)]) == 0
    page = Page(folder / "report.html")
    assert set(page.images) == {"Density", "Evolution", "Power spectrum", "Halos", "Time taken"}
    assert page.images["Evolution"].n_frames == 2
    assert not page.tags & {"b", "script", "link"}
    assert "<script>x</script>" in page.text


def test_the_report_says_what_it_lacks(output: Path, tmp_path: Path) -> None:
    shutil.copy(output / "Snapshots.txt", tmp_path)
    assert main(["report", str(tmp_path)]) == 0
    assert "SnapshotWithFOF" in Page(tmp_path / "report.html").text


@pytest.mark.parametrize("command", ["halos", "times", "movie", "compare"])
def test_commands_write_their_pictures(output: Path, command: str) -> None:
    assert main([command, *[str(output)] * (2 if command == "compare" else 1)]) == 0
    (path,) = (each for each in output.glob(f"{command}.*") if each.suffix != ".txt")
    assert len(Image.open(path).convert("L").getcolors()) > 20


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("map {run} --field Temperature", "no map of Temperature"),
        ("map {run} --set Axis=w", "Axis"),
        ("map {run} --out {tmp}/missing/map.png", "missing/map.png"),
        ("power {run} --linear {tmp}/bad.txt", "bad.txt:3"),
        ("report {tmp}", "not the OutputDir"),
    ],
)
def test_refusals(
    output: Path, tmp_path: Path, capsys: pytest.CaptureFixture, arguments: str, message: str
) -> None:
    (tmp_path / "bad.txt").write_text("# k P\n1 2\n3 nan\n")
    assert main([word.format(run=output, tmp=tmp_path) for word in arguments.split()]) == 2
    assert message in capsys.readouterr().err


def test_an_installation_works_without_the_checkout(tmp_path: Path) -> None:
    checkout, prefix = tmp_path / "checkout", tmp_path / "a prefix"
    shutil.copytree(ROOT, checkout, ignore=shutil.ignore_patterns(".*", "build*", "output*"))
    (checkout / "build").mkdir()
    shutil.copy(BUILD / "weft", checkout / "build")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    ours = ("WEFT", "MAKEFLAGS", "BUILD", "DESTDIR")
    env = {name: value for name, value in os.environ.items() if name not in ours} | {"PATH": path}

    def run(*command: str | Path) -> None:
        subprocess.run(command, cwd=tmp_path, env=env, check=True, timeout=300)

    run("make", "-C", checkout, "--old-file=build/weft", "install", f"PREFIX={prefix}")
    shutil.rmtree(checkout)
    run(prefix / "bin/weft", "ic", prefix / "share/weft/paramfiles/demo.genic", "--set=Ngrid=8")
    run(prefix / "bin/weft-tools", "map", "output/IC")
    assert Image.open(tmp_path / "output/map.png").format == "PNG"
