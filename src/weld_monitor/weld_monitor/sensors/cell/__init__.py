"""The cell controller and its power source, as a sensor."""
