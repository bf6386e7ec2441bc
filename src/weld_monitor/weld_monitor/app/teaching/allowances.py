"""What good welds need excused at their start and end, to come out `ok` themselves."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from weld_monitor.app.layout import Layout
from weld_monitor.app.recipe import Recipe

# Ignition may take up this share of the shortest main phase.
_MOST_IGNITION = 1 / 3


@dataclass(frozen=True)
class Allowance:
    """A key that may rise in `steps`. The last is only ever a margin on the one before it."""

    section: str
    key: str
    steps: tuple[float, ...]
    note: str  # says what is given up, with {value}


Needs = Mapping[Allowance, float]


def allowances(recipe: Recipe, shortest_main_s: float) -> list[Allowance]:
    """Those that the recipe leaves open, the one that gives up most first."""
    longest_s = recipe.supervisor.ignition_s + _MOST_IGNITION * shortest_main_s
    wanted = [
        *_gross_scores(recipe),
        Allowance(
            "supervisor",
            "ignition_s",
            tuple(step for step in (0.75, 1.0, 1.25, 1.5, 2.0, 2.5, 3.0) if step <= longest_s),
            "Good welds take long to settle, so ignition_s is {value:g}: for that long, only "
            "gross defects are judged.",
        ),
        Allowance(
            "supervisor",
            "signal_slack_s",
            (0.75, 1.0, 1.25, 1.5),
            "The cell's signal leads or outlasts the arc in good welds, so signal_slack_s is "
            "{value:g}: a weld that lacks that much at either end can be ok. Set "
            "procedure.seam_length_mm to have the length checked instead.",
        ),
        Allowance(
            "supervisor",
            "ending_s",
            (0.25, 0.5, 0.75, 1.0, 1.5, 2.0),
            "Good welds end under suspicion, so ending_s is {value:g}: a defect that begins that "
            "shortly before the arc goes out, and has no time to stop the weld, can be ok.",
        ),
        *_unseen_ends(recipe),
    ]
    return [
        each
        for each in wanted
        if len(each.steps) > 1 and each.key not in getattr(recipe, each.section).model_fields_set
    ]


def _gross_scores(recipe: Recipe) -> Iterable[Allowance]:
    for sense in Layout.of(recipe).senses_in_use:
        if math.isfinite(sense.spec.traits(recipe.senses[sense.name]).gross_score):
            yield Allowance(
                sense.name,
                "gross_score",
                (2.5, 3.0, 4.0, 6.0, 10.0, 20.0, 50.0, 1000.0),
                "Good welds look odd as they begin or end, so gross_score is {value:g}: in "
                f"ignition and crater, {sense.name} stops only for that many times its limit.",
            )


def _unseen_ends(recipe: Recipe) -> Iterable[Allowance]:
    for sense in Layout.of(recipe).senses_in_use:
        traits = sense.spec.traits(recipe.senses[sense.name])
        if traits.lag_mm:
            lengths = range(math.ceil(traits.lag_mm), 0, -math.ceil(traits.lag_mm / 8))
            steps = sorted(traits.max_unseen_mm + mm for mm in (*lengths, lengths[0] + 1))
            yield Allowance(
                sense.name,
                "max_unseen_mm",
                tuple(steps),
                "The torch does not run out in good welds, so max_unseen_mm is {value:g}: that "
                f"much of each seam's end is never judged by {sense.name}. To have it judged, "
                f"let the torch run on {traits.lag_mm:g} mm and teach again.",
            )


def allowing(recipe: Recipe, needs: Needs) -> Recipe:
    for allowance, value in needs.items():
        recipe = recipe.changed(allowance.section, **{allowance.key: value})
    return recipe


def least_needs(offered: Sequence[Allowance], count_ok: Callable[[Needs], int]) -> Needs:
    """The least that makes as many welds `ok` as all of them would, with a step of margin."""
    needs = {each: each.steps[-2] for each in offered}
    most = count_ok(needs)
    for allowance in offered:
        others = {each: value for each, value in needs.items() if each != allowance}
        if count_ok(others) >= most:
            needs = others
            continue
        trials = ({**others, allowance: step} for step in allowance.steps[:-2])
        needs = next((trial for trial in trials if count_ok(trial) >= most), needs)
    return {each: each.steps[each.steps.index(value) + 1] for each, value in needs.items()}


def merged(all_needs: Iterable[Needs]) -> Needs:
    most: dict[Allowance, float] = {}
    for needs in all_needs:
        for allowance, value in needs.items():
            most[allowance] = max(value, most.get(allowance, value))
    return most
