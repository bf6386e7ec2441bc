"""The models that a cell uses."""

from weld_monitor.app.layout import Layout
from weld_monitor.app.recipe_book import RecipeBook
from weld_monitor.core.inference_settings import InferenceSettings


def models_of(book: RecipeBook) -> list[tuple[str, InferenceSettings]]:
    """Each model that an enabled sense names in any job, with the settings that it runs under."""
    senses = Layout(book).senses
    found = (
        (model, recipe.inference)
        for recipe in (book.base, *book.in_use())
        for name, settings in recipe.senses.items()
        for model in senses[name].spec.models(settings)
        if model
    )
    return list(dict.fromkeys(found))
