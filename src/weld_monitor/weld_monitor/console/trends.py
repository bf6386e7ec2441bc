"""The figures and charts of the trends page."""

import json
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

from weld_monitor.records import search
from weld_monitor.records.charts import Chart, chart, span_of, title_of
from weld_monitor.records.control_charts import BASELINE_WELDS, ControlChart, control_chart
from weld_monitor.records.index import RecordIndex
from weld_monitor.records.report import TRENDED_MEASURES
from weld_monitor.records.search import Selection

DAYS = 31
_CHARTED_WELDS = 200
_PLOTTED_DAYS = 366
_CAUSES = 8
_COUNTS = ("welds", "stops", "false_stops", "first", "first_ok")


@dataclass(frozen=True)
class _DrawnChart:
    chart: Chart
    control: ControlChart


def trends(index: RecordIndex, chosen: Selection, has_start: bool) -> dict[str, Any] | None:
    """With no start given, they cover the month up to the newest of the chosen welds."""
    if not (newest := search.welds(index, chosen, 1)):
        return None
    if not has_start:
        first_day = date.fromisoformat(newest[0]["day"]) - timedelta(DAYS - 1)
        chosen = chosen.where("day >= ?", first_day.isoformat())
    days = search.by_day(index, chosen)
    # One job's, seam's or pass's bead is no guide to another's. Passes differ in their limits.
    alike = chosen.where(
        "job = ? AND seam = ? AND finished AND NOT stopped AND EXISTS "
        "(SELECT 1 FROM details WHERE details.id = welds.id AND recipe = ? AND limits = ?)",
        *(newest[0][key] for key in ("job", "seam", "recipe", "limits")),
    )
    rows = search.welds(index, alike, _CHARTED_WELDS)
    return {
        "first_day": days[0].day,
        "day_after": date.fromisoformat(days[-1].day) + timedelta(1),
        "days": days[-_PLOTTED_DAYS:],
        "total": {key: sum(getattr(day, key) for day in days) for key in _COUNTS},
        "causes": search.commonest_causes(index, chosen, _CAUSES),
        "newest": newest[0],
        "charts": _control_charts(rows[::-1]) if rows else [],
        "charted": len(rows),
        "needed": BASELINE_WELDS,
    }


def _control_charts(rows: list[Any]) -> list[_DrawnChart]:
    means, limits = [json.loads(row["means"]) for row in rows], json.loads(rows[-1]["limits"])
    charts = []
    for sense, measures in means[-1].items():
        own = limits.get(sense, {})
        for measure in (name for name in measures if name in own or name in TRENDED_MEASURES):
            values = [weld[sense][measure] for weld in means if measure in weld.get(sense, {})]
            if control := control_chart(values):
                drawn = chart(
                    f"{sense}: {title_of(measure)}",
                    "welds, oldest first",
                    {measure: list(enumerate(control.values, 1))},
                    (0.5, len(control.values) + 0.5),
                    span_of(
                        [*control.values, control.low, control.high, *_recipe_limits(own, measure)]
                    ),
                    size=(270, 130),
                    limits=_recipe_limits(own, measure),
                )
                charts.append(_DrawnChart(drawn, control))
    return sorted(charts, key=lambda each: not each.control.warning)


def _recipe_limits(limits: dict[str, list[float | None]], measure: str) -> list[float]:
    return [limit for limit in limits.get(measure, ()) if limit is not None]
