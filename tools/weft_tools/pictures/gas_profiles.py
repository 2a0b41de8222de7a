"""A standard test's particles over its solution."""

import numpy as np
from matplotlib.figure import Figure

from weft_tools.gas.comparison import Comparison
from weft_tools.pictures.style import COLOURS, new_figure

MOST_POINTS = 30_000
LABELS = {
    "density": "density",
    "velocity": "velocity",
    "pressure": "pressure",
    "energy": "internal energy",
}


def draw_gas_profiles(comparison: Comparison) -> Figure:
    problem, own, exact = comparison.problem, comparison.particles, comparison.solution
    count = len(own.place)
    shown = np.random.default_rng(0).choice(count, min(count, MOST_POINTS), replace=False)
    figure = new_figure(9, 6)
    figure.suptitle(f"{problem.title} at time {comparison.snapshot.time:g}, {count:,} particles")
    for index, (name, label) in enumerate(LABELS.items()):
        axes = figure.add_subplot(2, 2, index + 1, xlabel="distance from the middle", ylabel=label)
        if problem.logarithmic:
            axes.set(xscale="log", yscale="linear" if name == "velocity" else "log")
        values = getattr(own, name)[shown]
        axes.scatter(own.place[shown], values, 2, COLOURS[0], lw=0, label="Weft", rasterized=True)
        axes.plot(exact.place, getattr(exact, name), COLOURS[1], lw=1, label="solution")
        if problem.logarithmic:
            axes.set_xlim(exact.place[-1] / 300, own.place.max())
        else:
            axes.set_xlim(0, exact.place[-1])
            if name == "energy":  # which has no bound at the middle of a blast
                axes.set_ylim(values.min() - np.ptp(values) / 5, values.max() + np.ptp(values) / 5)
    figure.axes[0].legend(markerscale=3)
    return figure
