"""A second pass over a good recording: each measure at its place, as the supervisor sees it."""

import math
from collections import defaultdict
from typing import cast

from weld_monitor.app.layout import Layout
from weld_monitor.app.recipe import Recipe
from weld_monitor.app.recipe_book import RecipeBook
from weld_monitor.app.replay.offline import OfflineMonitor
from weld_monitor.app.run_settings import RunSettings
from weld_monitor.app.streams import SensorStreams
from weld_monitor.app.teaching.good_weld import Measure, Trace
from weld_monitor.app.teaching.survey import Survey
from weld_monitor.core.traits import Followed
from weld_monitor.recordings.opening import Opener
from weld_monitor.sensors.cell.sensor import CELL
from weld_monitor.supervisor.along import Reading
from weld_monitor.supervisor.component import SupervisorComponent

_STEP_S = 0.04


def traced(recipe: Recipe, opener: Opener, survey: Survey) -> Survey:
    """The survey, whose welds now have their traces and the summary that goes with those."""
    followed = _followed(survey, recipe)
    if not followed or CELL.name not in survey.streams:
        return survey
    for name in recipe.senses:
        is_needed = name in followed or name in survey.arc_senses
        recipe = recipe.changed(name, enabled=is_needed, required=False)
    # Nothing is taught yet, so no finding may cut a weld short.
    recipe = recipe.changed("supervisor", default_reaction="record", reactions={})
    run = RunSettings(RecipeBook(recipe), shadow=True)
    monitor = OfflineMonitor(run, 0, survey.is_plain_files)
    traces: dict[int, dict[Measure, Trace]] = defaultdict(lambda: defaultdict(Trace))
    due_s: dict[tuple[int, str], float] = {}

    def keep(weld: int, reading: Reading) -> None:
        if reading.time_s >= due_s.get((weld, reading.sense), -math.inf):
            due_s[weld, reading.sense] = reading.time_s + _STEP_S
            for each in followed.get(reading.sense, ()):
                if (value := reading.measures.get(each.measure)) is not None:
                    traces[weld][reading.sense, each].add(reading.time_s, reading.place_mm, value)

    cast(SupervisorComponent, monitor.bus.components["supervisor"]).supervisor.on_reading = keep
    streams = {name: one for name, one in survey.streams.items() if name in monitor.layout.sensors}
    for now_s, sensor, sample in SensorStreams(opener(survey.path), monitor.layout, streams):
        monitor.feed(now_s, sensor, sample)
    monitor.finish()
    for weld in survey.welds:
        middle_s = weld.began_s + weld.summary.duration_s / 2
        for began_s, summary in monitor.welds:
            if began_s <= middle_s <= began_s + summary.duration_s:
                weld.began_s, weld.summary = began_s, summary
                weld.traces = dict(traces[summary.weld])
    return survey


def _followed(survey: Survey, recipe: Recipe) -> dict[str, list[Followed]]:
    """The measures whose limits can be taught, by sense."""
    found = {}
    for sense in Layout.of(recipe).senses_in_use:
        traits = sense.spec.traits(recipe.senses[sense.name])
        taught = [each for each in traits.followed if each.least_share or each.least_amount]
        if (
            taught
            and not traits.scans
            and any(sensor.name in survey.streams for sensor in sense.sensors)
        ):
            found[sense.name] = taught
    return found
