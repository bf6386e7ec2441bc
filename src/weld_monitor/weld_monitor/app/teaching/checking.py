"""Replays a taught recording by its new recipe, and finds what its good welds need excused."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from weld_monitor.app.recipe_book import RecipeBook
from weld_monitor.app.replay.offline import OfflineMonitor
from weld_monitor.app.replay.tape import Tape
from weld_monitor.app.replay.task import Outcome, ReplayedWeld, Task, replay
from weld_monitor.app.teaching.allowances import Allowance, Needs, allowing, least_needs
from weld_monitor.app.teaching.good_weld import GoodWeld
from weld_monitor.app.teaching.usual_changes import watch_changes
from weld_monitor.supervisor.changes import Comparison


@dataclass(frozen=True)
class CheckTask(Task):
    """Nothing is excused for the sake of a weld that is not among `trusted`."""

    trusted: Sequence[GoodWeld] = ()
    offered: Sequence[Allowance] = ()


@dataclass(frozen=True)
class CheckOutcome(Outcome):
    """The welds as they come out with `needs` allowed. `comparisons` are by a weld's number."""

    needs: Needs = field(default_factory=dict)
    comparisons: Mapping[int, Sequence[Comparison]] = field(default_factory=dict)


def replayed_as(weld: GoodWeld, replayed: Sequence[ReplayedWeld]) -> ReplayedWeld | None:
    return next(
        (
            each
            for each in replayed
            if each.end_s > min(weld.start_s, weld.began_s + weld.burnt_s / 2)
        ),
        None,
    )


def check_recording(task: CheckTask) -> Outcome:
    tapes: list[Tape] = []
    comparisons: dict[int, list[Comparison]] = {}

    def attach(monitor: OfflineMonitor) -> None:
        tapes.append(Tape(monitor))
        watch_changes(monitor, comparisons)

    outcome = CheckOutcome(**vars(replay(task, attach)), comparisons=comparisons)

    def count_ok(replayed: Sequence[ReplayedWeld]) -> int:
        found = filter(None, (replayed_as(weld, replayed) for weld in task.trusted))
        return sum(each.summary.result == "ok" for each in found)

    def decide(needs: Needs) -> tuple[ReplayedWeld, ...]:
        book = RecipeBook(allowing(task.book.base, needs))
        return tuple(ReplayedWeld(*weld) for weld in tapes[0].decide(book))

    if outcome.error or count_ok(outcome.welds) == len(task.trusted):
        return outcome
    needs = least_needs(task.offered, lambda trial: count_ok(decide(trial)))
    return replace(outcome, welds=decide(needs), needs=needs)
