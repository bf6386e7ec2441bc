"""Trains and cross-validates classifiers of frames."""
