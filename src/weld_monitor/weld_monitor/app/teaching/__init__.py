"""Learns a recipe from good welds."""
