"""Heat input, which both the electrical sense and the trims are held to."""

THERMAL_EFFICIENCY = {"mig_mag": 0.8, "mma": 0.8, "tig": 0.6}


def heat_input_kj_mm(process: str, voltage_v: float, current_a: float, speed_mm_s: float) -> float:
    return THERMAL_EFFICIENCY[process] * voltage_v * current_a / (1000 * speed_mm_s)
