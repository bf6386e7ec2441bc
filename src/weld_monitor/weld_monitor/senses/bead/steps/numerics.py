"""Arithmetic for compiled steps, where NumPy's own would compile or run too slowly."""

import numpy as np

from weld_monitor.senses.bead.steps.compiled import step

# A slight cost on the higher terms keeps a curve from swinging where it has no points.
_DAMPING = 1e-5


@step
def dot(a: np.ndarray, b: np.ndarray) -> float:
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


@step
def product(vector: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """The sum of the matrix's first rows, each times its entry in the vector."""
    total = np.zeros(matrix.shape[1])
    for row in range(len(vector)):
        weight = vector[row]
        for column in range(len(total)):
            total[column] += weight * matrix[row, column]
    return total


@step
def blend(a: float, x: np.ndarray, b: float, z: np.ndarray, c: float) -> np.ndarray:
    """a x + b z + c"""
    blended = np.empty(len(x))
    for i in range(len(x)):
        blended[i] = a * x[i] + b * z[i] + c
    return blended


@step
def every(values: np.ndarray, stride: int) -> np.ndarray:
    """A contiguous copy of values[::stride], so that steps are compiled for one kind of array."""
    view = values[::stride]
    copy = np.empty(len(view))
    for i in range(len(view)):
        copy[i] = view[i]
    return copy


@step
def highest(values: np.ndarray) -> int:
    """The index of the first of the largest."""
    best, largest = 0, values[0]
    for i in range(len(values)):
        if values[i] > largest:
            best, largest = i, values[i]
    return best


@step
def first_above(values: np.ndarray, level: float, start: int, stop: int) -> int:
    """The first index on the way from `start` to `stop`, up or down; `stop` if there is none."""
    for i in range(start, stop, 1 if stop > start else -1):
        if values[i] > level:
            return i
    return stop


@step
def first_below(values: np.ndarray, level: float, start: int, stop: int) -> int:
    for i in range(start, stop, 1 if stop > start else -1):
        if values[i] < level:
            return i
    return stop


@step
def quantile(values: np.ndarray, share: float) -> float:
    """By quickselect, whose inner loop has no branch to mispredict."""
    rest, rank = every(values, 1), int(share * len(values))
    while len(rest) > 1:
        pivot, less, equal = rest[len(rest) * 3 // 8], 0, 0
        for i in range(len(rest)):
            value = rest[i]
            rest[i], rest[less] = rest[less], value
            less += value < pivot
            equal += value == pivot
        if rank < less:
            rest = rest[:less]
        elif rank < less + equal or not equal:
            return float(pivot)
        else:
            more = 0
            for i in range(less, len(rest)):
                rest[more] = rest[i]
                more += rest[i] > pivot
            rest, rank = rest[:more], rank - less - equal
    return float(rest[0])


@step
def median_of_five(values: np.ndarray) -> np.ndarray:
    """The running median, with the value at each end repeated beyond it."""
    medians, padded = np.empty(len(values)), np.empty(len(values) + 4)
    for i in range(len(values)):
        padded[i + 2] = values[i]
    padded[0] = padded[1] = values[0]
    padded[-1] = padded[-2] = values[-1]
    for i in range(len(values)):
        a, b, middle, c, d = padded[i], padded[i + 1], padded[i + 2], padded[i + 3], padded[i + 4]
        one, other = max(min(a, b), min(c, d)), min(max(a, b), max(c, d))
        medians[i] = max(min(one, other), min(max(one, other), middle))
    return medians


@step
def value_at(u: np.ndarray, v: np.ndarray, place: float) -> float:
    """Interpolates between points in order of `u`, and keeps to the value at each end."""
    before, after = 0, len(u) - 1
    if not u[before] < place < u[after]:
        return float(v[before if place <= u[before] else after])
    while after - before > 1:
        middle = (before + after) // 2
        if u[middle] <= place:
            before = middle
        else:
            after = middle
    return float(v[before] + (v[after] - v[before]) * (place - u[before]) / (u[after] - u[before]))


@step
def cell_means(u: np.ndarray, v: np.ndarray, start: float, width: float, count: int) -> np.ndarray:
    """The mean height of the line through the points in each of `count` even cells.

    It is taken as 0 before the first point, and as level after the last.
    """
    means = np.empty(count)
    i, behind, before = 0, 0.0, 0.0
    for cell in range(-1, count):
        edge = start + (cell + 1) * width
        while i + 1 < len(u) and u[i + 1] <= edge:
            behind += (u[i + 1] - u[i]) * (v[i + 1] + v[i]) / 2
            i += 1
        run = max(edge - u[i], 0.0)
        slope = (v[i + 1] - v[i]) / (u[i + 1] - u[i]) if run and i + 1 < len(u) else 0.0
        area = behind + run * (v[i] + slope * run / 2)
        if cell >= 0:
            means[cell] = (area - before) / width
        before = area
    return means


@step
def vertex(before: float, best: float, after: float) -> float:
    """Where a parabola through three even samples peaks, in steps from the middle one."""
    return (after - before) / (4 * best - 2 * (before + after) + 1e-12)


@step
def least_squares(basis: np.ndarray, values: np.ndarray, used: np.ndarray) -> np.ndarray:
    """A weight for each row of `basis`, from the points where `used` is 1. Zeros if singular."""
    terms = len(basis)
    system, masked = np.zeros((terms, terms + 1)), np.empty(len(values))
    for row in range(terms):
        for i in range(len(values)):
            masked[i] = basis[row, i] * used[i]
        for column in range(row, terms):
            system[row, column] = dot(masked, basis[column])
        system[row, row] += _DAMPING * max(row - 2.0, 0.0) ** 4
        system[row, terms] = dot(masked, values)
    weights = np.zeros(terms)
    # The system is symmetric, so its upper half is enough for Gauss's elimination.
    for pivot in range(terms):
        if not system[pivot, pivot] > 1e-13:
            return weights
        for row in range(pivot + 1, terms):
            factor = system[pivot, row] / system[pivot, pivot]
            for column in range(row, terms + 1):
                system[row, column] -= factor * system[pivot, column]
    for row in range(terms - 1, -1, -1):
        weights[row] = (system[row, terms] - dot(weights, system[row])) / system[row, row]
    return weights


@step
def polynomial(along: np.ndarray, values: np.ndarray, terms: int) -> np.ndarray:
    """The coefficients of the best fit, from the constant up."""
    basis = np.empty((terms, len(along)))
    for i in range(len(along)):
        power = 1.0
        for term in range(terms):
            basis[term, i] = power
            power *= along[i]
    return least_squares(basis, values, basis[0])
