"""What the supervisor and the recorder are told of a recipe."""

from functools import partial

from weld_monitor.app.layout import Layout, result_topic
from weld_monitor.app.recipe import Recipe
from weld_monitor.core import topics
from weld_monitor.core.seams import due_welds
from weld_monitor.records.plan import RecordedSense, RecordPlan, Trace
from weld_monitor.supervisor.plan import Plan, WatchedSense


def supervisor_plan(layout: Layout, recipe: Recipe) -> Plan:
    senses = {
        name: WatchedSense(settings, layout.senses[name].spec.traits(settings))
        for name, settings in recipe.senses.items()
    }
    return Plan(
        recipe.name,
        recipe.procedure,
        recipe.supervisor,
        recipe.trims,
        recipe.cell,
        senses,
        due_welds(recipe.seams),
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
        senses[name] = RecordedSense(sense.spec.traits(settings), pictures, trace)
    return RecordPlan(recipe.name, recipe, senses)
