"""One sense of a recipe by itself, for the commands that look at one sensor."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from weld_monitor.app.recipe import Recipe
from weld_monitor.app.recipe_book import RecipeBook
from weld_monitor.app.replay.offline import OfflineMonitor
from weld_monitor.app.run_settings import RunSettings
from weld_monitor.core.decisions import WeldSummary
from weld_monitor.core.errors import InputError
from weld_monitor.core.evidence import Evidence
from weld_monitor.core.topics import evidence_topic


def in_usual_place(recipe: Recipe, kind: str, name: str) -> Recipe:
    """The recipe with its section `name`, and that one's camera and hold, as the section `kind`."""
    sections = recipe.sections
    of_kind = [each for each, section in sections.items() if section.kind == kind]
    if name not in of_kind:
        raise InputError(f"the recipe has no {kind} section '{name}': use {', '.join(of_kind)}")
    section = sections[name]
    changes: dict[str, Any] = {kind: section}
    if camera := getattr(section, "camera", ""):
        if camera not in sections or sections[camera].kind != "camera":
            raise InputError(f"{name} names '{camera}', which is no camera's section: add one")
        changes = {kind: section.model_copy(update={"camera": "camera"})}
        changes["camera"] = sections[camera]
    hold_s = recipe.supervisor.sense_holds_s.get(name)
    holds_s = {kind: hold_s} if hold_s else {}
    # The added sections go, as they would share a topic with their copies.
    usual = {key: getattr(recipe, key) for key in Recipe.model_fields}
    return Recipe.model_construct(**usual | changes).changed("supervisor", sense_holds_s=holds_s)


def alone(recipe: Recipe, name: str) -> Recipe:
    """The recipe of a cell that has only this sense."""
    for other in recipe.senses:
        recipe = recipe.changed(other, enabled=False)
    return recipe.changed(name, enabled=True, required=True).changed("cell", required=False)


def supervise(
    recipe: Recipe, name: str, evidence: Iterable[tuple[float, Evidence]]
) -> list[tuple[float, WeldSummary]]:
    """The supervisor's account of each weld in one sense's timed evidence, and when it began."""
    # In shadow, a stop does not hold up the welds after it.
    run = RunSettings(RecipeBook(alone(recipe, name)), shadow=True)
    monitor = OfflineMonitor(run, whole_weld=True, with_stages=False)
    for now_s, each in evidence:
        monitor.advance(now_s)
        monitor.bus.publish(evidence_topic(name), replace(each, sense=name), now_s)
    monitor.finish()
    return monitor.welds
