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
# Scenario: the sensor that falls silent.
SENSOR_LOSSES = {
    "camera_loss": "camera",
    "profiler_loss": "profiler",
    "microphone_loss": "microphone",
    "cell_loss": "cell",
}
SCENARIOS = ("good", *DEFECTS, "bead_drift", *SENSOR_LOSSES, "camera_freeze", "no_ignition")
SENSORS = ("camera", "profiler", "microphone", "cell")
