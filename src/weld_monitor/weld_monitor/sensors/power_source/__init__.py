"""The fast current and voltage of a power source, as a sensor."""
