"""The halo mass function against a published fit."""

from collections.abc import Callable, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from weft_tools.errors import InputError
from weft_tools.halos import MassFunction
from weft_tools.pictures.style import coloured, new_figure, redshift_label, with_ratio
from weft_tools.spectra import LinearTheory
from weft_tools.tables import Array

MASS_LABEL = "M [M☉/h]"
ABUNDANCE_LABEL = "dn / dlog₁₀M [(h/Mpc)³]"


def plot_counts(axes: Axes, halos: MassFunction, scale: Array, colour: str, label: str) -> None:
    """The filled bins' counts times `scale`, with Poisson errors."""
    filled = halos.counts > 0
    counts, scale = halos.counts[filled], scale[filled]
    errors = np.sqrt(counts) * scale
    axes.errorbar(
        halos.centres[filled], counts * scale, errors, fmt="o", ms=4, lw=1, c=colour, label=label
    )


def plot_abundance(axes: Axes, halos: MassFunction, colour: str, label: str) -> None:
    plot_counts(axes, halos, halos.per_volume(np.ones_like(halos.counts)), colour, label)


def draw_mass_function(
    series: Sequence[MassFunction],
    theory: LinearTheory | None,
    growth_at: Callable[[float], float | None],
) -> Figure:
    series = [halos for halos in series if halos.counts.any()]
    if not series:
        raise InputError("the catalogues hold too few groups for a mass function")
    figure = new_figure(7, 6)
    main, ratio = with_ratio(figure, theory is not None, MASS_LABEL)
    for halos, colour in coloured(series):
        plot_abundance(main, halos, colour, redshift_label(halos.scale_factor))
        if theory and ratio and (growth := growth_at(halos.scale_factor)):
            expected = halos.expected_counts(theory, growth)
            main.plot(halos.centres, halos.per_volume(expected), "--", c=colour, linewidth=1)
            plot_counts(ratio, halos, 1 / np.maximum(expected, 1e-30), colour, "")
    if ratio:
        main.plot([], [], "k--", linewidth=1, label="Watson et al. 2013")
        ratio.axhspan(0.9, 1.1, color="0.9", zorder=0)
        ratio.set(ylabel="N / fit", ylim=(0.4, 1.6))
    main.set(ylabel=ABUNDANCE_LABEL, title="Mass function of friends-of-friends groups")
    main.set_ylim(bottom=0.3 * float(series[-1].per_volume(np.ones(1))[0]))
    main.legend(frameon=False)
    return figure
