"""What has been learnt so far, of a recipe or of one of its seams."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from weld_monitor.app.teaching.good_weld import GoodWeld
from weld_monitor.core.teaching import Sensitivity, Taught


@dataclass
class Lessons:
    """`content` is the recipe as plain data; `notes` are by section, and "" is the whole.

    `warnings` are the notes that whoever teaches must see.
    """

    content: dict[str, Any]
    welds: list[GoodWeld]
    keep_all: bool = False
    notes: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    oddness: dict[str, Sequence[float]] = field(default_factory=dict)
    sensitivities: dict[str, Sequence[Sensitivity]] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    welds_by_seam: list[list[GoodWeld]] = field(default_factory=list)

    def section(self, name: str) -> dict[str, Any]:
        section: dict[str, Any] = self.content.setdefault(name, {})
        return section

    def take(self, name: str, taught: Taught) -> None:
        self.section(name).update(taught.settings)
        self.notes[name] += [*taught.notes, *(each.words() for each in taught.sensitivities)]
        for warning in taught.warnings:
            self.warn(warning, name)
        for defect, hold_s in taught.defect_holds_s.items():
            if "hold_s" not in (supervisor := self.section("supervisor")):
                supervisor.setdefault("defect_holds_s", {}).setdefault(defect, hold_s)
        if not taught.sensitivities:
            return
        self.sensitivities[name] = taught.sensitivities
        if all(each.smallest is None for each in taught.sensitivities):
            self.section(name)["vouches"] = False
            self.warn(
                f"{name} caught none of the faults that it was tried on, so it does not count "
                "towards ok: check the sensor, or teach on welds that are more alike.",
                name,
            )

    def warn(self, note: str, section: str = "") -> None:
        self.notes[section].append(note)
        self.warnings.append(note)

    def learnt_welds(self) -> list[GoodWeld]:
        """Those that no sense left out."""
        return [w for i, w in enumerate(self.welds) if self.keep_all or not self.odd_senses(i)]

    def odd_senses(self, weld: int) -> list[str]:
        return [sense for sense, scores in self.oddness.items() if scores[weld] > 1]
