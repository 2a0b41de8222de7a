"""Where a run's time went."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from weft_tools.errors import InputError
from weft_tools.pictures.style import COLOURS, make_x_logarithmic, new_figure, plain
from weft_tools.run_folder import Run
from weft_tools.tables import Array, Table, read_table

MOST_PHASES = 14


def elapsed_seconds(steps: Table) -> Array:
    """Over all launches: the clock starts again when a run resumes."""
    clock = steps.named("seconds")
    gains = np.diff(clock, prepend=0)
    return np.cumsum(np.where(gains < 0, clock, gains))


def plot_phases(axes: Axes, times: Table) -> None:
    names = [plain(" ".join(words[1:])) for words in times.rows.values()]
    phases = sorted(zip(times.column(0), names, strict=True), reverse=True)
    if len(phases) > MOST_PHASES:
        rest = sum(seconds for seconds, _ in phases[MOST_PHASES - 1 :])
        phases[MOST_PHASES - 1 :] = [(rest, "all smaller phases")]
    seconds = [seconds for seconds, _ in phases]
    bars = axes.barh(range(len(phases)), seconds, color=COLOURS[0])
    axes.bar_label(bars, [f"{each / (sum(seconds) or 1):.1%}" for each in seconds], padding=3)
    axes.set_yticks(range(len(phases)), [name for _, name in phases])
    axes.invert_yaxis()
    axes.margins(x=0.16, y=0.02)
    axes.set(xlabel="seconds", title=f"By phase, of {sum(seconds):.4g} s in the last launch")


def plot_steps(axes: Axes, steps: Table) -> None:
    a = steps.named("a")
    axes.plot(a, elapsed_seconds(steps), c=COLOURS[0])
    make_x_logarithmic(axes)
    axes.set(xlabel="scale factor", title=f"Over {len(a)} long steps")
    axes.set_ylabel("seconds so far", color=COLOURS[0])
    work = axes.twinx()
    work.plot(a, steps.named("particle_steps"), ".", c=COLOURS[1], ms=3)
    work.set_ylabel("particle steps in a long step", color=COLOURS[1])
    for each in (axes, work):
        each.set_ylim(bottom=0)


def draw_times(run: Run) -> Figure:
    panels = [
        (plot, table)
        for plot, name in ((plot_phases, "times.txt"), (plot_steps, "steps.txt"))
        if (run.folder / name).exists() and (table := read_table(run.folder / name)).rows
    ]
    if not panels:
        raise InputError(f"{run.folder}: holds no times.txt or steps.txt")
    figure = new_figure(5.5 * len(panels), 4.2)
    for place, (plot, table) in enumerate(panels, 1):
        plot(figure.add_subplot(1, len(panels), place), table)
    return figure
