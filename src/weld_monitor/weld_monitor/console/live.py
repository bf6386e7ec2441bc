"""The console's side of a running cell. It hears the senses only while a page is open."""

import math
import time
from collections import deque
from dataclasses import asdict, replace
from functools import partial
from typing import Any

from weld_monitor.app.layout import Layout
from weld_monitor.app.plans import record_plan
from weld_monitor.app.recipe import Recipe
from weld_monitor.app.recipe_book import RecipeBook
from weld_monitor.app.recipe_choice import Choices
from weld_monitor.console.panels import Panel
from weld_monitor.console.wording import banner
from weld_monitor.core import topics
from weld_monitor.core.bus import PERIOD_S, Bus
from weld_monitor.core.decisions import (
    Action,
    Finding,
    PartSummary,
    Phase,
    WeldCommand,
    WeldSummary,
)
from weld_monitor.core.jobs import JobTable
from weld_monitor.core.plain import plain
from weld_monitor.core.seams import seam_label
from weld_monitor.core.session import ControllerSession
from weld_monitor.core.text import spoken
from weld_monitor.core.topics import Topic
from weld_monitor.samples import Profile
from weld_monitor.supervisor.arc_faults import SENSOR_FAULT
from weld_monitor.supervisor.ledger import describe

_HEARTBEAT_TIMEOUT_S = 0.6
_WATCHED_FOR_S = 2.0
_RECENT_WELDS = 6
_MAX_STRETCHES = 200


def _panels(layout: Layout, recipe: Recipe) -> dict[str, Panel]:
    panels, plan = {}, record_plan(layout, recipe)
    for name, sense in plan.senses.items():
        has_view = layout.senses[name].spec.has_view and not sense.trace
        view = topics.view_topic(name) if has_view else None
        panels[name] = Panel(name, recipe.senses[name], plan, view)
    return panels


class LiveCell(ControllerSession):
    """The web server's thread calls `watch`, `banner_key`, `state`, `panels` and `acknowledge`."""

    period_s = PERIOD_S

    def __init__(self, bus: Bus, book: RecipeBook, choices: Choices) -> None:
        super().__init__(bus, "console", _HEARTBEAT_TIMEOUT_S)
        self.book, self.choices, self._job = book, choices, 0
        self._by_job = JobTable(book.base, book.by_job).map(partial(_panels, Layout(book)))
        self._watched_until_s = -math.inf
        self._was_watched = False
        self._weld: WeldSummary | None = None
        self._part: PartSummary | None = None
        self._recent: deque[WeldSummary] = deque(maxlen=_RECENT_WELDS)
        self._last = WeldCommand()
        self._adjusted_mm: list[list[float]] = []
        self.inputs[topics.LATEST_SUMMARY] = self._on_summary
        self.inputs[topics.PART] = self._on_part
        self._always = set(self.inputs)
        every_panel = [panel for panels in self._by_job.in_use() for panel in panels.values()]
        for panel in every_panel:
            self.inputs[topics.evidence_topic(panel.name)] = partial(self._on_evidence, panel.name)
            if topic := _shown_topic(panel):
                self.inputs[topic] = partial(self._on_sample, topic)
        self.needs_only_newest = {topic for panel in every_panel for topic in _skimmed(panel)}

    @property
    def panels(self) -> dict[str, Panel]:
        return self._by_job.of(self._job)

    def watch(self) -> None:
        """A page that has drawn the last state asks for the next. One that stalls does not."""
        self._watched_until_s = time.monotonic() + _WATCHED_FOR_S

    def wants(self, topic: Topic, now_s: float) -> bool:
        return topic in self._always or now_s < self._watched_until_s

    def tick(self, now_s: float) -> None:
        super().tick(now_s)
        is_watched = now_s < self._watched_until_s
        if is_watched != self._was_watched:
            self._was_watched = is_watched
            for panel in self.panels.values():
                panel.forget(now_s if is_watched else math.inf)

    def hear(self, command: WeldCommand, now_s: float) -> None:
        super().hear(command, now_s)
        last, self._last, self._job = self._last, command, command.job
        if (command.sender, command.weld) != (last.sender, last.weld):
            self._adjusted_mm = []
        if command.action == Action.ADJUST:
            is_new = last.action != Action.ADJUST and len(self._adjusted_mm) < _MAX_STRETCHES
            if is_new or not self._adjusted_mm:
                self._adjusted_mm.append([command.position_mm] * 2)
            self._adjusted_mm[-1][1] = command.position_mm
        if command.latched != last.latched:
            saw_the_stop = self._was_watched and last.phase != Phase.IDLE
            for panel in self.panels.values():
                panel.is_held = saw_the_stop and _shows_stop(command)

    def _on_summary(self, summary: WeldSummary, now_s: float) -> None:
        self._weld = summary
        if summary.finished:
            self._recent.append(summary)

    def _on_part(self, part: PartSummary, now_s: float) -> None:
        self._part = part

    def _on_evidence(self, name: str, evidence: Any, now_s: float) -> None:
        if panel := self.panels.get(name):
            panel.hear(evidence, self._last, now_s)

    def _on_sample(self, topic: Topic, sample: Any, now_s: float) -> None:
        for panel in self.panels.values():
            if _shown_topic(panel) == topic:
                panel.take(sample, now_s)

    def banner_key(self) -> tuple[object, ...]:
        """When it changes, pages are told at once."""
        command = self.command()
        return command.action, command.permit, command.latched, command.cause, command.phase

    def state(self) -> dict[str, Any]:
        command, now_s, weld = self.command(), time.monotonic(), self._weld
        if weld and (weld.sender, weld.weld) != (command.sender, command.weld):
            weld = None
        is_stopped_in_mid_weld = bool(weld and not weld.finished and math.isfinite(weld.stop_s))
        shown = _with_passed_defect(command, weld)
        stopped_by = (
            _stopping_senses(weld)
            if weld and (_shows_stop(command) or is_stopped_in_mid_weld)
            else []
        )
        panels = self.panels.items()
        state = {
            "banner": asdict(banner(shown, would_stop=command.shadow and is_stopped_in_mid_weld)),
            "latched": command.latched,
            "shows_stop": _shows_stop(command),
            "stopped_by": stopped_by,
            "shadow": command.shadow,
            "rehearsal": command.rehearsal,
            "recipe": self.book.of(self._job).name,
            "panels": [
                each.state(command.phase, now_s, weld, name in stopped_by) for name, each in panels
            ],
            "seam": self._seam(command, weld) if weld else None,
            "part": self._welds_of_part(weld),
        }
        return plain(state)

    def _seam(self, command: WeldCommand, weld: WeldSummary) -> dict[str, Any]:
        welded_mm = weld.length_mm if weld.finished else command.position_mm
        alike = (
            w.length_mm for w in list(self._recent) if (w.job, w.seam) == (weld.job, weld.seam)
        )
        recipe = self.book.of(command.job, command.seam_entry)
        expected_mm = recipe.procedure.seam_length_mm or max(alike, default=0.0)
        return {
            "weld": weld.weld,
            "sender": weld.sender,
            "name": weld.seam,
            "welded_mm": welded_mm,
            "length_mm": max(expected_mm, welded_mm),
            "result": weld.result if weld.finished else "",
            "stop_mm": weld.stop_mm,
            "adjusted_mm": [list(stretch) for stretch in list(self._adjusted_mm)],
            "findings": [
                {
                    "cause": spoken(finding.cause),
                    "span_mm": [finding.start_mm, finding.end_mm],
                    "kind": "defect" if _is_stopping_defect(finding) else "doubt",
                }
                for finding in weld.findings[:_MAX_STRETCHES]
            ],
        }

    def _welds_of_part(self, weld: WeldSummary | None) -> dict[str, Any]:
        """Or the latest welds, in a cell whose recipe lists no seams."""
        part, serial = self._part, weld.part if weld else ""
        if part and weld and (part.part != serial or (part.finished and not weld.finished)):
            part = None
        has_seams = bool(self.book.of(self._job).seams)
        done = (part.welds if part else ()) if has_seams else list(self._recent)
        welds = [
            _listed_weld(each.seam if has_seams else "", each.weld, each.result) for each in done
        ]
        if weld and not weld.finished:
            welds.append(
                _listed_weld(seam_label(weld.seam) if has_seams else "", weld.weld, "welding")
            )
        elif part and has_seams:
            welds += [
                _listed_weld(seam, 0, "missing" if part.finished else "due")
                for seam in part.missing
            ]
        return {"serial": serial, "welds": welds[-2 * _RECENT_WELDS :]}


def _with_passed_defect(command: WeldCommand, weld: WeldSummary | None) -> WeldCommand:
    """A command names a defect only while it lasts, but the weld stays spoilt."""
    if command.cause or weld is None or weld.finished:
        return command
    defects = [finding for finding in weld.findings if finding.rejects_part]
    if not defects:
        return command
    return replace(command, cause=defects[-1].cause, reason=describe(defects[-1]))


def _stopping_senses(weld: WeldSummary) -> list[str]:
    """The senses whose findings stopped the weld."""
    stops = filter(_is_stopping_defect, weld.findings)
    return [sense for finding in stops for sense in finding.senses]


def _is_stopping_defect(finding: Finding) -> bool:
    return finding.reaction == "stop" and not finding.sensor_fault


def _shows_stop(command: WeldCommand) -> bool:
    """After a sensor's fault, the operator needs to see that sensor as it is now."""
    return command.latched and command.cause != SENSOR_FAULT


def _shown_topic(panel: Panel) -> Topic | None:
    return panel.trace.topic if panel.trace else panel.view


def _skimmed(panel: Panel) -> list[Topic]:
    """Its topics of which a page needs only the newest message. A profiler may send thousands."""
    if panel.view:
        return [panel.view]
    if panel.trace and panel.trace.topic.carries is Profile:
        return [panel.trace.topic, topics.evidence_topic(panel.name)]
    return []


def _listed_weld(seam: str, number: int, result: str) -> dict[str, str]:
    return {"name": seam or f"Weld {number}", "result": result}
