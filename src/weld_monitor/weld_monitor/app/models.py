"""The models that a cell uses."""

from collections.abc import Iterator

from weld_monitor.app.recipe import Recipe
from weld_monitor.app.recipe_book import RecipeBook
from weld_monitor.core.inference_settings import InferenceSettings
from weld_monitor.sensors.camera.settings import WHOLE_FRAME


def _model_names(recipe: Recipe) -> Iterator[str]:
    vision, regions = recipe.vision, recipe.regions or [WHOLE_FRAME]
    for sense, names in (
        (vision, [vision.models.get(region, vision.model) for region in regions]),
        (recipe.bead, [recipe.bead.hidden_model]),
        (recipe.sound, [recipe.sound.model]),
        (recipe.ring, [recipe.ring.model]),
    ):
        if sense.enabled:
            yield from filter(None, names)


def models_of(book: RecipeBook) -> list[tuple[str, InferenceSettings]]:
    """Each model that an enabled sense names in any job, with the settings that it runs under."""
    recipes = (book.base, *book.by_job.values())
    found = ((name, recipe.inference) for recipe in recipes for name in _model_names(recipe))
    return list(dict.fromkeys(found))
