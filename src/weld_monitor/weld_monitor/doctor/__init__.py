"""Checks of the machine, the models and the sensors, each with its remedy."""
