"""What the supervisor and the recorder are told of a recipe."""

from functools import partial

from weld_monitor.app.layout import Layout, Sense, result_topic
from weld_monitor.app.recipe import Recipe
from weld_monitor.core import topics
from weld_monitor.core.seams import due_welds
from weld_monitor.core.topics import Topic
from weld_monitor.core.traits import Traits
from weld_monitor.records.plan import RecordedSense, RecordPlan, SeamLimits, Trace
from weld_monitor.samples import Frame, Sound
from weld_monitor.supervisor.plan import Plan, WatchedSense


def supervisor_plan(layout: Layout, recipe: Recipe) -> Plan:
    if recipe.procedure.tack_s:
        recipe = _for_tack(layout, recipe, recipe.procedure.tack_s)
    watched = {
        name: WatchedSense(settings, layout.senses[name].spec.traits(settings))
        for name, settings in recipe.senses.items()
    }
    senses = {name: each for name, each in watched.items() if not each.traits.scans}
    scanners = {name: each for name, each in watched.items() if each.traits.scans}
    if recipe.procedure.tack_s:  # it is all start and stop
        scanners = {}
    sections = recipe.procedure, recipe.supervisor, recipe.trims, recipe.cell
    return Plan(recipe.name, *sections, senses, due_welds(recipe.seams), recipe.along, scanners)


def _for_tack(layout: Layout, recipe: Recipe, tack_s: float) -> Recipe:
    for name, settings in recipe.senses.items():
        traits = layout.senses[name].spec.traits(settings)
        if not (traits.can_judge_tacks or traits.per_part):
            recipe = recipe.changed(name, required=False, vouches=False)
    usual = recipe.supervisor
    # One sample is a large share of so short a main phase.
    coverage = min(usual.min_coverage, 0.5)
    return recipe.changed(
        "supervisor", ignition_s=min(usual.ignition_s, tack_s / 2), min_coverage=coverage
    )


def record_plan(layout: Layout, recipe: Recipe) -> RecordPlan:
    senses = {}
    for name, settings in recipe.senses.items():
        sense, trace = layout.senses[name], None
        if wanted := sense.spec.trace:
            topic = sense.own_steps[0].takes
            if wanted.result:
                topic = result_topic(name, settings.kind, wanted.result)
            trace = Trace(topic, wanted.key, wanted.period_s, partial(wanted.condense, settings))
        pictures = topics.picture_topic(name) if sense.spec.pictures_in_records else None
        traits = sense.spec.traits(settings)
        senses[name] = RecordedSense(traits, pictures, trace, _clip_source(sense, traits))
    by_entry = (recipe, *map(recipe.for_seam, recipe.seams))
    return RecordPlan(recipe.name, recipe, senses, [_limits(layout, each) for each in by_entry])


def _clip_source(sense: Sense, traits: Traits) -> Topic | None:
    taken = sense.own_steps[0].takes
    return taken if taken.carries in (Frame, Sound) and not traits.per_part else None


def _limits(layout: Layout, recipe: Recipe) -> SeamLimits:
    fixed = {
        name: layout.senses[name].spec.limits(settings, recipe.context)
        for name, settings in recipe.senses.items()
    }
    return SeamLimits(fixed, recipe.along)
