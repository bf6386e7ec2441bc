"""Response surfaces and correlations of a table of sectioned welds."""

import numpy as np
from matplotlib.figure import Figure

from weld_monitor.senses.bead.hidden import BEAD_INPUTS
from weld_monitor.training.geometry import Sections

_SAME_FACTOR = 0.99


def _correlations(values: np.ndarray) -> np.ndarray:
    with np.errstate(invalid="ignore", divide="ignore"):
        return np.atleast_2d(np.corrcoef(values.T))


def _factors(sections: Sections) -> list[int]:
    """Up to two inputs that varied apart from each other, process values first."""
    names, alike = sections.input_names, np.abs(_correlations(sections.inputs))
    chosen: list[int] = []
    for index in sorted(range(len(names)), key=lambda i: names[i] in BEAD_INPUTS):
        if np.ptp(sections.inputs[:, index]) > 0 and (alike[index, chosen] < _SAME_FACTOR).all():
            chosen.append(index)
    return chosen[:2]


def _terms(points: np.ndarray, squared: list[bool]) -> np.ndarray:
    first, second = points[..., 0], points[..., 1]
    squares = [factor**2 for factor, on in zip((first, second), squared, strict=True) if on]
    return np.stack([np.ones_like(first), first, second, first * second, *squares], axis=-1)


def plot_response_surfaces(sections: Sections) -> Figure | None:
    """Second-order surfaces over two factors, with the measured welds marked."""
    factors = _factors(sections)
    if len(factors) < 2:
        return None
    points = sections.inputs[:, factors]
    low, high = points.min(axis=0), points.max(axis=0)
    grid = np.stack(np.meshgrid(*np.linspace(low, high, 40).T), axis=-1)
    # A factor bends only where it has a level near its middle: else the bend is a wild guess.
    squared = (np.abs((points - low) / (high - low) - 0.5) < 0.3).any(axis=0).tolist()
    weights = np.linalg.lstsq(_terms(points, squared), sections.areas, rcond=None)[0]
    surfaces = _terms(grid, squared) @ weights
    figure = Figure(figsize=(4.6 * len(sections.area_names), 4), layout="constrained")
    for index, axes in enumerate(figure.subplots(1, len(sections.area_names), squeeze=False)[0]):
        filled = axes.contourf(grid[..., 0], grid[..., 1], surfaces[..., index], 12)
        figure.colorbar(filled)
        axes.scatter(
            *points.T, c=sections.areas[:, index], norm=filled.norm, edgecolors="k", clip_on=False
        )
        x_name, y_name = (sections.input_names[factor] for factor in factors)
        axes.set(title=sections.area_names[index], xlabel=x_name, ylabel=y_name)
    return figure


def plot_correlations(sections: Sections) -> Figure:
    names = sections.input_names + sections.area_names
    matrix = _correlations(np.hstack((sections.inputs, sections.areas)))
    figure = Figure(figsize=(3.5 + 0.5 * len(names), 2.5 + 0.5 * len(names)), layout="constrained")
    axes = figure.subplots()
    figure.colorbar(axes.imshow(matrix, cmap="coolwarm", vmin=-1, vmax=1), label="Pearson's r")
    axes.set_xticks(range(len(names)), names, rotation=45, horizontalalignment="right")
    axes.set_yticks(range(len(names)), names)
    for (row, column), value in np.ndenumerate(matrix):
        if np.isfinite(value):
            axes.text(column, row, f"{value:.2f}", ha="center", va="center", fontsize=8)
    return figure
