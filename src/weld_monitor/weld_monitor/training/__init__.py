"""Fits and exports models: the only code that imports torch."""
