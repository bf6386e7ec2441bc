"""Heat input, which both the electrical sense and the trims are held to."""

_GAS_METAL_ARC = (
    *("mig_mag", "mig", "mag", "gmaw", "co2", "short_circuit", "short_arc", "dip", "globular"),
    *("spray", "pulsed", "pulse", "pulsed_mig", "pulsed_mag", "double_pulse", "gmaw_p", "gmaw_s"),
    *("cmt", "cmt_pulse", "pmc", "lsc", "stt", "rmd", "waam", "fcaw", "flux_cored", "metal_cored"),
)
# By the names that welders use for each process.
THERMAL_EFFICIENCY = {
    **dict.fromkeys((*_GAS_METAL_ARC, "mma", "smaw", "stick"), 0.8),
    **dict.fromkeys(("tig", "gtaw", "wig", "pulsed_tig", "plasma", "paw"), 0.6),
    **dict.fromkeys(("saw", "submerged_arc"), 1.0),
}


def heat_input_kj_mm(process: str, voltage_v: float, current_a: float, speed_mm_s: float) -> float:
    return THERMAL_EFFICIENCY[process] * voltage_v * current_a / (1000 * speed_mm_s)
