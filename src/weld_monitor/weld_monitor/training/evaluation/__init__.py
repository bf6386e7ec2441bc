"""Scores classifiers on held-out welds."""
