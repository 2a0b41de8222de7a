"""P(k) against linear theory."""

from collections.abc import Sequence

from matplotlib.figure import Figure

from weft_tools.pictures.style import coloured, new_figure, plain, redshift_label, with_ratio
from weft_tools.spectra import LinearTheory, Spectrum, log_interpolate

K_LABEL = "k [h/Mpc]"


def draw_power(spectra: Sequence[Spectrum], theory: LinearTheory | None) -> Figure:
    figure = new_figure(7, 6)
    main, ratio = with_ratio(figure, theory is not None, K_LABEL)
    for spectrum, colour in coloured(spectra):
        main.plot(spectrum.k, spectrum.power, c=colour, label=redshift_label(spectrum.scale_factor))
        if theory and ratio and spectrum.growth:
            linear = spectrum.growth**2 * log_interpolate(spectrum.k, theory.k, theory.power)
            main.plot(spectrum.k, linear, "--", c=colour, linewidth=1)
            ratio.plot(spectrum.k, spectrum.power / linear, c=colour)
    if theory and ratio:
        main.plot([], [], "k--", linewidth=1, label=f"linear, {plain(theory.source)}")
        ratio.set(ylabel="P / linear", ylim=(0.5, 2.5))
    main.set(ylabel="P [(Mpc/h)³]", title="Matter power spectrum")
    main.legend(frameon=False)
    return figure
