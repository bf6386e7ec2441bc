"""Where samples come from, one folder for each kind of sensor."""
