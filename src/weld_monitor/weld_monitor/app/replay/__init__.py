"""Runs bags through the live stages, offline."""
