"""Two runs side by side."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from weft_tools.errors import InputError
from weft_tools.halos import read_mass_function
from weft_tools.maps import Map, project
from weft_tools.pictures.mass_function import ABUNDANCE_LABEL, MASS_LABEL, plot_abundance
from weft_tools.pictures.power import K_LABEL
from weft_tools.pictures.projection import colour_range, field_label, show_map
from weft_tools.pictures.style import (
    COLOURS,
    coloured,
    make_x_logarithmic,
    new_figure,
    plain,
    redshift_label,
)
from weft_tools.run_folder import Output, Run, same_time
from weft_tools.spectra import log_interpolate


def plot_power_ratios(axes: Axes, first: Run, second: Run) -> None:
    pairs = [
        (a, b)
        for a in first.spectra
        for b in second.spectra
        if same_time(a.scale_factor, b.scale_factor)
    ]
    if not pairs:
        raise InputError(f"{first.folder} and {second.folder} have no output time in common")
    axes.axhline(1, color="0.5", linewidth=0.8)
    for (a, b), colour in coloured(pairs):
        # Further out, the peak of the coarser run's lattice would set the scale.
        k = b.k[b.k <= min(a.k[-1], b.k[-1]) / 2]
        ratio = b.power[: len(k)] / log_interpolate(k, a.k, a.power)
        axes.plot(k, ratio, c=colour, label=redshift_label(a.scale_factor))
    make_x_logarithmic(axes)
    axes.set(xlabel=K_LABEL, ylabel="P of B / P of A", title="Power spectra")
    axes.ticklabel_format(axis="y", useOffset=False)
    axes.legend(frameon=False)


def plot_mass_functions(axes: Axes, outputs: tuple[Output, Output]) -> None:
    for output, name, colour in zip(outputs, "AB", COLOURS, strict=False):
        if output.catalogue:
            plot_abundance(axes, read_mass_function(output.catalogue), colour, name)
    make_x_logarithmic(axes)
    axes.set(yscale="log", xlabel=MASS_LABEL, ylabel=ABUNDANCE_LABEL)
    axes.set_title(f"Halos at {redshift_label(outputs[0].scale_factor)}")
    axes.legend(frameon=False)


def plot_maps(figure: Figure, panels: list[Axes], views: list[Map]) -> None:
    norm = colour_range(views[0], "Density")
    for axes, view, name in zip(panels, views, "AB", strict=True):
        image = show_map(axes, view, "Density", norm)
        axes.set_title(f"{name}: {axes.get_title()}")
    figure.colorbar(image, ax=panels[-1], label=field_label("Density"))


def has_halos(output: Output) -> bool:
    return output.catalogue is not None and bool(read_mass_function(output.catalogue).counts.any())


def draw_comparison(first: Run, second: Run) -> Figure:
    """Spectra at all common times; halos and maps at the latest time at which both have them."""
    latest_first = [
        (a, b)
        for a in reversed(first.outputs)
        for b in second.outputs
        if same_time(a.scale_factor, b.scale_factor)
    ]
    halos = next((pair for pair in latest_first if all(map(has_halos, pair))), None)
    snapshots = [(a.snapshot, b.snapshot) for a, b in latest_first if a.snapshot and b.snapshot]

    figure = new_figure(11, 9.2 if snapshots else 4.5)
    figure.suptitle(f"A: {plain(first.folder)}     B: {plain(second.folder)}", wrap=False)
    grid = (
        figure.add_gridspec(2, 2, height_ratios=[4, 5]) if snapshots else figure.add_gridspec(1, 2)
    )
    plot_power_ratios(figure.add_subplot(grid[0, 0] if halos else grid[0, :]), first, second)
    if halos:
        plot_mass_functions(figure.add_subplot(grid[0, 1]), halos)
    if snapshots:
        panels = [figure.add_subplot(grid[1, column]) for column in range(2)]
        plot_maps(figure, panels, [project(path) for path in snapshots[0]])
    return figure
