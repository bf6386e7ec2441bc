"""Trains classifiers of arc sound."""
