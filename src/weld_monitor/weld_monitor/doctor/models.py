"""Checks that models load and pass their self-check."""

from collections.abc import Iterator

from weld_monitor.app.models import models_of
from weld_monitor.app.recipe_book import RecipeBook
from weld_monitor.core.errors import InputError
from weld_monitor.core.inference_settings import InferenceSettings
from weld_monitor.doctor.diagnosis import Diagnosis, cause_and_remedy
from weld_monitor.inference.engine import find_gpu, open_checked
from weld_monitor.inference.model import load_model, shipped_models


def _check_model(name: str, settings: InferenceSettings) -> Diagnosis:
    check = f"model {name}"
    try:
        checked = open_checked(load_model(name), settings)
    except InputError as error:
        return Diagnosis(check, "fail", *cause_and_remedy(str(error)))
    detail, measures = f"passes on {checked.engine.name}", {"deviation": checked.deviation}
    if not checked.engine.name.startswith("tensorrt") and find_gpu(settings.backend):
        remedy = f"TensorRT does not take it: 'weld engine check {name}' says why"
        return Diagnosis(check, "warning", detail, remedy, measures)
    return Diagnosis(check, "ok", detail, measures=measures)


def check_models(book: RecipeBook) -> Iterator[Diagnosis]:
    """With no recipe, checks the shipped ones on the CPU: their engines may never be needed."""
    on_cpu = InferenceSettings(backend="onnxruntime")
    chosen = [(name, on_cpu) for name in shipped_models()] if book.untaught else models_of(book)
    return (_check_model(name, settings) for name, settings in chosen)
