"""What can go wrong in the simulated cell."""

# Scenario: the class that a classifier should give it.
DEFECTS = {
    "burn_through": "burn_through",
    "contamination": "contamination",
    "lack_of_fusion": "lack_of_fusion",
    "lack_of_penetration": "lack_of_penetration",
    "misalignment": "misalignment",
    "humping": "humping",
    "gas_loss": "lack_of_shielding_gas",
}
# Those that leave no trace on the surface, so that only current and sound can show them.
HIDDEN_DEFECTS = {"porosity": "porosity", "worn_tip": "worn_tip"}
ALL_DEFECTS = DEFECTS | HIDDEN_DEFECTS
# A hole is there or not; the others come in any size.
FAINT_DEFECTS = tuple(scenario for scenario in ALL_DEFECTS if scenario != "burn_through")
# Scenario: the sensor that falls silent.
SENSOR_LOSSES = {
    "camera_loss": "camera",
    "profiler_loss": "profiler",
    "microphone_loss": "microphone",
    "cell_loss": "cell",
}
# A good weld whose robot weaves along a curve, and reports its position but no speed.
CURVED_WEAVE = "curved_weave"
SCENARIOS = (
    "good",
    *ALL_DEFECTS,
    "bead_drift",
    *SENSOR_LOSSES,
    "camera_freeze",
    "no_ignition",
    CURVED_WEAVE,
)
# Good parts of several welds, as sim/parts.py programs them.
_GOOD_PARTS = ("five_seams", "tacks", "stitches", "weaving", "layers")
# Walls whose layers are scanned, each with what is wrong in its third layer.
WALL_SCENARIOS = {
    "wall": "",
    "wall_low_layer": "low",
    "wall_dip": "dip",
    "wall_half_scanned": "half_scanned",
    "wall_unscanned": "unscanned",
}
PART_SCENARIOS = (*_GOOD_PARTS, *WALL_SCENARIOS)
SENSORS = ("camera", "profiler", "microphone", "cell")
# The kinds of metal transfer whose waveform the power source can give.
TRANSFERS = ("spray", "pulsed", "short_circuit")
