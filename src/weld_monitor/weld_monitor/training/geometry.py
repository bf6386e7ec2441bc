"""Fits the hidden-section model to a table of sectioned welds."""

import math
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from onnx import TensorProto, helper, numpy_helper
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import RidgeCV
from sklearn.model_selection import GroupKFold
from sklearn.neural_network import MLPRegressor

from weld_monitor.core.errors import InputError
from weld_monitor.recordings.profiles import LENGTH_UNITS
from weld_monitor.recordings.tables import Column, read_table
from weld_monitor.senses.bead.hidden import OUTPUT, THICKNESS, FittedRange

MIN_WELDS, MAX_ROWS = 6, 5000
# With more welds than this, they are left out in this many groups instead of one at a time.
MAX_FOLDS = 20
COVERAGE = 0.9
_RANGE_MARGIN = 0.05
# Lets the ellipsoid of the fitted range be a little thicker than inputs that moved in step.
_RANGE_SLACK = 0.05
_AREA_UNITS = {"mm2": 1, "mm²": 1, "mm^2": 1, "cm2": 100, "cm²": 100}
_SPEED_UNITS = {"mm/s": 1, "cm/min": 1 / 6, "m/min": 50 / 3, "mm/min": 1 / 60}
_Titles = dict[str, tuple[Sequence[str], Mapping[str, float]]]  # other names, and units
_INPUTS: _Titles = {
    "width_mm": (("w1", "width"), LENGTH_UNITS),
    **{f"{name}_mm": ((name,), LENGTH_UNITS) for name in ("w2", "w3", "h1", "h2", "h3")},
    THICKNESS: (("substrate thickness", "plate thickness", "thickness"), LENGTH_UNITS),
    "wire_feed_m_min": (("wire feed speed", "wire feed"), {"m/min": 1, "mm/s": 0.06}),
    "travel_speed_mm_s": (("travel speed",), _SPEED_UNITS),
    "current_a": (("current",), {"A": 1}),
    "voltage_v": (("voltage",), {"V": 1}),
}
_AREAS: _Titles = {
    "penetration_mm2": (("penetration",), _AREA_UNITS),
    "haz_mm2": (("haz",), _AREA_UNITS),
    "bead_area_mm2": (("bead area", "area"), _AREA_UNITS),
}
Layers = list[tuple[np.ndarray, np.ndarray]]  # weights and bias, with ReLU between them


@dataclass(frozen=True)
class Sections:
    """A row for each section. Sections of one weld share a number in `welds`."""

    input_names: list[str]
    inputs: np.ndarray
    area_names: list[str]
    areas: np.ndarray
    welds: np.ndarray


def read_sections(path: Path, wanted: list[str] | None = None) -> Sections:
    if unknown := set(wanted or ()) - set(_INPUTS):
        raise InputError(f"no input '{min(unknown)}': choose from {', '.join(_INPUTS)}")
    known = {name: _INPUTS[name] for name in wanted or _INPUTS} | _AREAS
    columns = [
        Column(n, aliases, units, n in (wanted or ())) for n, (aliases, units) in known.items()
    ]
    table = read_table(path, [*columns, Column("weld", ("test", "run"), required=False, text=True)])
    names = table.pop("weld", None)
    input_names, area_names = [n for n in _INPUTS if n in table], [n for n in _AREAS if n in table]
    if not input_names or not area_names:
        choice = _INPUTS if area_names else _AREAS
        raise InputError(f"{path} has none of the columns {', '.join(choice)}: name at least one")
    for name, values in table.items():
        if len(bad := np.flatnonzero(~((values >= 0) & (values < 1e6)))):
            raise InputError(
                f"{path}: row {bad[0] + 1} has no usable {name}: fill it in or delete the row"
            )
    inputs, areas = (
        np.column_stack([table[n] for n in each]) for each in (input_names, area_names)
    )
    if names is None or not all(names):
        welds = np.unique(inputs, axis=0, return_inverse=True)[1].ravel()
    else:
        welds = np.unique(names, return_inverse=True)[1]
    if welds.max() + 1 < MIN_WELDS or len(welds) > MAX_ROWS:
        raise InputError(
            f"{path} has {len(welds)} rows of {welds.max() + 1} welds: "
            f"give at least {MIN_WELDS} welds and at most {MAX_ROWS} rows"
        )
    return Sections(input_names, inputs, area_names, areas, welds)


def _scales(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean and spread. A column that never varied may vary by a few percent."""
    mean = values.mean(axis=0)
    return mean, np.maximum(values.std(axis=0), 0.02 * np.abs(mean) + 1e-6)


def _mean(inputs: np.ndarray, areas: np.ndarray) -> Layers:
    return [(np.zeros((inputs.shape[1], areas.shape[1])), np.zeros(areas.shape[1]))]


def _ridge(inputs: np.ndarray, areas: np.ndarray) -> Layers:
    model = RidgeCV(np.logspace(-3, 2, 16), alpha_per_target=True).fit(inputs, areas)
    return [(np.atleast_2d(model.coef_).T, np.atleast_1d(model.intercept_))]


def _funnel(inputs: np.ndarray, areas: np.ndarray) -> Layers:
    """The paper's network: ReLU layers that narrow to a linear output, trained with Adam."""
    model = MLPRegressor(
        hidden_layer_sizes=(64, 32, 16),
        alpha=0.1,
        learning_rate_init=0.005,
        max_iter=300,
        random_state=0,
    )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        model.fit(inputs, areas if areas.shape[1] > 1 else areas[:, 0])
    return list(zip(model.coefs_, model.intercepts_, strict=True))


METHODS = {"mean": _mean, "ridge": _ridge, "funnel": _funnel}


def fit(method: str, inputs: np.ndarray, areas: np.ndarray) -> Layers:
    """The layers take and give true units: the scaling is folded into them."""
    (in_mean, in_scale), (out_mean, out_scale) = _scales(inputs), _scales(areas)
    layers = METHODS[method]((inputs - in_mean) / in_scale, (areas - out_mean) / out_scale)
    weights, bias = layers[0]
    layers[0] = weights / in_scale[:, None], bias - (in_mean / in_scale) @ weights
    weights, bias = layers[-1]
    layers[-1] = weights * out_scale, bias * out_scale + out_mean
    return layers


def predict(layers: Layers, inputs: np.ndarray) -> np.ndarray:
    for weights, bias in layers[:-1]:
        inputs = np.maximum(inputs @ weights + bias, 0)
    return inputs @ layers[-1][0] + layers[-1][1]


def held_out_errors(method: str, sections: Sections) -> np.ndarray:
    """Each section's absolute errors, from a model that never saw its weld."""
    errors = np.empty_like(sections.areas)
    folds = GroupKFold(min(sections.welds.max() + 1, MAX_FOLDS))
    for train, test in folds.split(sections.inputs, groups=sections.welds):
        layers = fit(method, sections.inputs[train], sections.areas[train])
        errors[test] = np.abs(predict(layers, sections.inputs[test]) - sections.areas[test])
    return errors


def margin(errors: np.ndarray) -> float:
    """The held-out error that a new weld stays within, COVERAGE of the time."""
    rank = min(math.ceil(COVERAGE * (len(errors) + 1)), len(errors))
    return np.sort(errors).item(rank - 1)


def fitted_range(sections: Sections) -> FittedRange:
    inputs = sections.inputs
    mean, scale = _scales(inputs)
    standard = (inputs - mean) / scale
    scatter = standard.T @ standard / len(inputs) + _RANGE_SLACK * np.eye(len(mean))
    whitening = np.linalg.inv(np.linalg.cholesky(scatter)) / scale
    reach = _RANGE_MARGIN * np.maximum(np.ptp(inputs, axis=0), scale)
    return FittedRange(
        inputs=sections.input_names,
        low=np.maximum(inputs.min(axis=0) - reach, 0).tolist(),
        high=(inputs.max(axis=0) + reach).tolist(),
        mean=mean.tolist(),
        whitening=whitening.tolist(),
        radius=1.25 * float(np.linalg.norm((inputs - mean) @ whitening.T, axis=1).max()),
    )


def fit_chosen(sections: Sections, methods: list[str]) -> list[Layers]:
    """Models that add up to each area as its own method gives it."""
    models = []
    for method in sorted(set(methods)):
        layers = fit(method, sections.inputs, sections.areas)
        own = np.array(methods) == method
        models.append([*layers[:-1], (layers[-1][0] * own, layers[-1][1] * own)])
    return models


def to_onnx(models: list[Layers]) -> bytes:
    """The sum of the models."""
    nodes, tensors, ends = [], [], []
    for number, layers in enumerate(models):
        source = "inputs"
        for index, (weights, bias) in enumerate(layers):
            name = f"model{number}.layer{index}"
            if index:
                nodes.append(helper.make_node("Relu", [source], [f"{name}.in"]))
                source = f"{name}.in"
            constants = {f"{name}.weights": weights, f"{name}.bias": bias}
            tensors += [numpy_helper.from_array(a.astype("f4"), n) for n, a in constants.items()]
            nodes.append(helper.make_node("Gemm", [source, *constants], [name]))
            source = name
        ends.append(source)
    nodes.append(helper.make_node("Sum", ends, [OUTPUT]))
    given, gives = (
        helper.make_tensor_value_info(name, TensorProto.FLOAT, ["batch", size])
        for name, size in (("inputs", len(models[0][0][0])), (OUTPUT, len(models[0][-1][1])))
    )
    graph = helper.make_graph(nodes, "hidden_section", [given], [gives], tensors)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    return model.SerializeToString()
