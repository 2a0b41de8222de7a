"""Runs CAMB for the universe and the mesh of a .genic file."""

import math
from collections import Counter
from dataclasses import dataclass

import camb  # type: ignore[import-not-found, import-untyped, unused-ignore]
import numpy as np
from numpy.typing import NDArray

from weft_tools.errors import InputError
from weft_tools.genic_file import GenicFile
from weft_tools.units import MEGAPARSEC_CM

# Weft's neutrinos are 1.00328 times as warm as after an instantaneous decoupling.
NEUTRINO_WEIGHT = 1.00328**4
NEUTRINO_EV_PER_DENSITY = 93.14
PHOTON_DENSITY_PER_K4 = 4.4816e-7
TRANSFER_NAMES = "k/h CDM baryon photon nu mass_nu total no_nu total_de Weyl v_CDM v_b v_b-v_c"
# In ln a, for the neutrinos' velocity.
TIME_STEP = 0.01


@dataclass
class Table:
    description: str
    names: list[str]
    rows: NDArray[np.float64]


def largest_wavenumber(genic: GenicFile) -> float:
    """In h/Mpc: past the corner of the mesh, and far enough for Sigma8."""
    side = genic.positive("Ngrid")
    if genic.flag("ProduceGas"):
        side = max(side, genic.number("NgridGas", 0))
    mesh = max(genic.number("Nmesh", 0), 0) or 2 * side
    box = genic.positive("BoxSize") * genic.positive("UnitLength_in_cm", 3.085678e21)
    return max(5, 1.2 * math.sqrt(3) * math.pi * mesh * MEGAPARSEC_CM / box)


def spectrum_redshift(genic: GenicFile) -> float:
    """The redshift at which `weft ic` takes the table to be."""
    if genic.number("Sigma8", 0) > 0:
        return 0
    given = genic.number("InputPowerRedshift", -1)
    return given if given >= 0 else genic.not_negative("Redshift")


def set_neutrinos(model: camb.CAMBparams, genic: GenicFile, extra_massless: float) -> None:
    masses = Counter(genic.not_negative(name, 0) for name in ("MNue", "MNum", "MNut"))
    model.num_nu_massless = masses.pop(0, 0) * NEUTRINO_WEIGHT + extra_massless
    total = sum(masses.elements())
    model.omnuh2 = total / NEUTRINO_EV_PER_DENSITY
    model.share_delta_neff = False
    model.num_nu_massive = masses.total()
    model.nu_mass_eigenstates = len(masses)
    model.nu_mass_numbers = list(masses.values())
    model.nu_mass_degeneracies = [count * NEUTRINO_WEIGHT for count in masses.values()]
    model.nu_mass_fractions = [count * mass / total for mass, count in masses.items()]


def make_model(genic: GenicFile) -> camb.CAMBparams:
    h, temperature = genic.positive("HubbleParam"), genic.positive("CMBTemperature", 2.7255)
    matter, baryons = genic.positive("Omega0"), genic.positive("OmegaBaryon")
    fluid = genic.not_negative("Omega_fld", 0)
    photons = PHOTON_DENSITY_PER_K4 * temperature**4 / h**2
    one_neutrino = photons * 7 / 8 * (4 / 11) ** (4 / 3)
    model = camb.CAMBparams(WantCls=False, Want_CMB=False, DoLensing=False)
    model.set_cosmology(H0=100 * h, ombh2=baryons * h**2, TCMB=temperature)
    set_neutrinos(model, genic, genic.not_negative("Omega_ur", 0) / one_neutrino)
    model.omch2 = (matter - baryons) * h**2 - model.omnuh2
    if model.omch2 <= 0:
        genic.refuse("Omega0", "leaves no room for cold dark matter")
    model.omk = 1 - matter - genic.not_negative("OmegaLambda") - fluid
    if genic.flag("CLASS_Radiation"):
        model.omk -= photons + model.num_nu_massless * one_neutrino
    if fluid > 0:
        w0, wa = genic.number("w0_fld", -1), genic.number("wa_fld", 0)
        model.set_dark_energy(w=w0, wa=wa, dark_energy_model="ppf")
    model.InitPower.set_params(
        As=genic.positive("PrimordialAmp", 2.215e-9),
        ns=genic.number("PrimordialIndex", 0.971),
        nrun=genic.number("PrimordialRunning", 0),
    )
    return model


def solve(genic: GenicFile) -> tuple[Table, Table]:
    model = make_model(genic)
    start, spectrum_time = genic.not_negative("Redshift"), spectrum_redshift(genic)
    earlier = (1 + start) * math.exp(TIME_STEP) - 1
    redshifts = sorted({earlier, start, spectrum_time}, reverse=True)
    model.set_matter_power(
        redshifts=redshifts,
        kmax=largest_wavenumber(genic) * model.h,
        k_per_logint=30,
        accurate_massive_neutrino_transfers=genic.number("NgridNu", 0) > 0,
        silent=True,
    )
    results = camb.get_results(model)
    k, _, power = results.get_linear_matter_power_spectrum(have_power_spectra=True)
    # These spectra come by rising redshift, and the transfer functions by falling.
    spectrum = np.column_stack([k, power[redshifts[::-1].index(spectrum_time)]])

    names = TRANSFER_NAMES.split()
    # CAMB 2 has more after these.
    columns = results.get_matter_transfer_data().transfer_data[: len(names)].astype(np.float64)
    rows = columns[:, :, redshifts.index(start)].T
    if model.omnuh2 > 0:
        neutrinos = columns[names.index("mass_nu")]
        change = neutrinos[:, redshifts.index(start)] - neutrinos[:, redshifts.index(earlier)]
        names, rows = [*names, "v_mass_nu"], np.column_stack([rows, change / TIME_STEP])
    source = f"from CAMB {camb.__version__}"
    return (
        Table(f"linear matter spectrum at z = {spectrum_time:g} {source}", ["k/h", "P"], spectrum),
        Table(f"transfer functions at z = {start:g} {source}", names, rows),
    )


def make_tables(genic: GenicFile) -> tuple[Table, Table]:
    """The power spectrum and the transfer functions."""
    try:
        return solve(genic)
    except (camb.CAMBError, camb.CAMBValueError) as error:
        raise InputError(f"CAMB cannot solve this cosmology: {error}") from error
