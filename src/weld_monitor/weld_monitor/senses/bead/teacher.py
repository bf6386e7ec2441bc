"""Learns the nominal bead, and how far good welds stray from it."""

import math
from collections import Counter, defaultdict, deque
from pathlib import Path
from typing import Any

import numpy as np

from weld_monitor.core.errors import InputError
from weld_monitor.core.specs import Context
from weld_monitor.core.teaching import Taught
from weld_monitor.core.travel import Travel
from weld_monitor.samples import Moment, Profile
from weld_monitor.senses.bead.gauge import BeadGauge
from weld_monitor.senses.bead.geometry import BeadGeometry
from weld_monitor.senses.bead.graded_faults import LOWER_BEAD, Specimen, sensitivities
from weld_monitor.senses.bead.iso5817 import LevelScreen, load_limits
from weld_monitor.senses.bead.scan import ScanLines
from weld_monitor.senses.bead.seam import SeamTracker
from weld_monitor.senses.bead.settings import TOLERANCE_KEYS, BeadSettings
from weld_monitor.senses.bead.thinning import Thinning
from weld_monitor.senses.bead.wall_teacher import (
    Layer,
    height_note,
    height_sensitivities,
    wall_limits,
)

_MEASURES = (*TOLERANCE_KEYS, "toe_angle_deg", "misalignment_mm")
_MIN_SECTIONS, _MAX_SECTIONS = 10, 2000
# The limit lies this many times further out than nearly all sections of the good welds.
_MARGIN, _NEARLY_ALL = 1.4, 98
_TOE_MARGIN_DEG = 7.0
_STEP_MARGIN_MM, _PEAK_MARGIN = 0.25, 0.035
# Where the welds differ more than those margins allow for, this many standard deviations serve.
_SIGMAS = 3.0
_ODD_SPREADS = 5.0
# Production has tacks and changes of stick-out that a few taught welds do not show.
_STARTING_VALUES = {"allow_tacks": True, "standoff_tolerance_mm": 3.0}
_NOTABLE_SHARE = 0.05
# Faults are pressed into this many to twice as many profiles of each of a few welds.
_SPECIMEN_PROFILES, _SPECIMEN_WELDS = 4, 5


class _Weld:
    """An even selection of one weld's sections, thinned whenever it grows too long."""

    def __init__(self, settings: BeadSettings, context: Context) -> None:
        self.travel = Travel(context.procedure.travel_speed_mm_s)
        self.thinning = Thinning(context.procedure.travel_speed_mm_s)
        self.scan = ScanLines(settings, context)
        # In a scan, a section counts once the bead has gone on for a ramp's length after it.
        self.waiting: deque[tuple[float, Profile, BeadGeometry]] = deque()
        self.part = ""
        self.seam = SeamTracker(settings)
        self.sections: list[list[float]] = []
        self.beyond_level: Counter[str] = Counter()
        self.count = 0
        self._stride = 1
        self.profiles: list[tuple[Profile, BeadGeometry]] = []
        self._profile_stride = 1

    def add(self, place_mm: float, profile: Profile, bead: BeadGeometry) -> None:
        has_toes = math.isfinite(bead.left_toe_x_mm + bead.right_toe_x_mm)
        if has_toes and self.count % self._profile_stride == 0:
            self.profiles.append((profile, bead))
        if len(self.profiles) == 2 * _SPECIMEN_PROFILES:
            self.profiles, self._profile_stride = self.profiles[::2], 2 * self._profile_stride
        if self.count % self._stride == 0:
            self.sections.append([*(getattr(bead, name) for name in _MEASURES), place_mm])
        self.count += 1
        if len(self.sections) == _MAX_SECTIONS:
            self.sections, self._stride = self.sections[::2], 2 * self._stride

    def values(self, name: str) -> np.ndarray:
        return np.array(self.sections)[:, _MEASURES.index(name)]

    def as_layer(self, number: int) -> Layer:
        places_mm = np.array(self.sections)[:, -1]
        return Layer(number, self.part, places_mm, *map(self.values, ("height_mm", "area_mm2")))


class BeadTeacher:
    """Tolerances start from the recipe's, and only widen."""

    def __init__(self, settings: BeadSettings, context: Context = Context()) -> None:
        unset = _STARTING_VALUES.keys() - settings.model_fields_set
        settings = settings.model_copy(update={key: _STARTING_VALUES[key] for key in unset})
        self._settings, self._context = settings, context
        self._gauge = BeadGauge(settings)
        limits, thickness = load_limits(settings.limits), context.procedure.plate_thickness_mm
        self._screen = LevelScreen(limits, settings.quality_level, settings, thickness)
        self._welds: dict[int, _Weld] = defaultdict(lambda: _Weld(settings, context))
        self._reason = "too few profiles past the start ramp"
        # A wall is higher, and further from its plate, with each layer.
        self._names = (
            ("width_mm", "offset_mm") if settings.joint == "wall" else tuple(TOLERANCE_KEYS)
        )

    def study(self, weld: int, sample: Profile, moment: Moment) -> None:
        record = self._welds[weld]
        record.part = moment.cell.part or record.part
        if self._settings.scan:
            for line, _, place_mm in record.scan.of(sample, moment):
                self._study_line(record, line, place_mm)
        elif record.thinning.is_due(sample, moment):
            self._study_line(record, sample.lines()[-1], record.travel.position_at(moment))

    def _study_line(self, record: _Weld, line: Profile, place_mm: float) -> None:
        bead = self._gauge.measure(line)
        record.seam.follow(bead, place_mm)
        if not bead.valid:
            self._reason = bead.reason
            return
        if record.seam.settled(place_mm):
            record.waiting.append((place_mm, self._gauge.windowed(line), bead))
        else:
            record.waiting.clear()
        stop_ramp_mm = self._settings.ramp_mm if self._settings.scan else 0.0
        while record.waiting and record.waiting[0][0] <= place_mm - stop_ramp_mm:
            at_mm, profile, bead = record.waiting.popleft()
            record.add(at_mm, profile, bead)
            record.beyond_level.update(
                n for n, c in self._screen.check(bead).items() if c.excess > 0
            )

    def conclude(self, folder: Path, keep_all: bool = False) -> Taught:
        welds = [self._welds[number] for number in range(max(self._welds, default=-1) + 1)]
        if self._settings.flush:
            note = "A flush weld has no nominal bead: bead.quality_level sets its limits."
            return Taught({}, [0.0] * len(welds), [note])
        seen = [weld for weld in welds if len(weld.sections) >= _MIN_SECTIONS]
        if not seen and self._settings.scan:
            why = self._reason if welds else "no weld has one"
            raise InputError(
                f"too little bead was measured in the scans ({why}): check the cell's scan signal, "
                "bead.scan_speed_mm_s, bead.joint and bead.z_down"
            )
        if not seen:
            raise InputError(
                f"no bead was measured in any weld ({self._reason}): check bead.joint and "
                "bead.z_down with 'weld measure BAG --plot FILE', or set bead.flush for a flush "
                "butt weld"
            )
        oddness = [self._oddness(weld, seen) if weld in seen else math.inf for weld in welds]
        good = [weld for weld, odd in zip(welds, oddness, strict=True) if odd <= 1] or seen
        if keep_all:
            good = seen
        beyond, count = (
            sum((w.beyond_level for w in good), Counter[str]()),
            sum(w.count for w in good),
        )
        notes = [
            f"{n / count:.0%} of the good sections miss level {self._settings.quality_level} "
            f"for {name}, and will be called defects: check bead.joint and bead.quality_level"
            for name, n in beyond.items()
            if n > _NOTABLE_SHARE * count
        ]
        limits = self._limits(good)
        taught = self._settings.model_copy(update=limits)
        warnings = [height_note(taught)] if taught.joint == "wall" else []
        specimens = self._specimens(good)
        graded = sensitivities(specimens, self._context) if specimens else []
        if taught.joint == "wall":
            # Without a nominal height, only the whole layer shows that it is low.
            graded = [each for each in graded if taught.height_mm or each.fault != LOWER_BEAD]
            graded += height_sensitivities(self._layers(good), taught)
        return Taught(limits, oddness, notes, graded, warnings=warnings)

    def _limits(self, welds: list[_Weld]) -> dict[str, Any]:
        settings: dict[str, Any] = {}
        for name in self._names:
            settings |= self._nominal(name, welds)
        settings |= self._shape_limits(welds)
        if self._settings.joint != "wall":
            settings |= _section_limits(welds) | {"allow_tacks": self._settings.allow_tacks}
        else:
            settings |= wall_limits(self._layers(welds), self._settings)
        return settings

    def _layers(self, welds: list[_Weld]) -> list[Layer]:
        return [weld.as_layer(n) for n, weld in sorted(self._welds.items()) if weld in welds]

    def _specimens(self, welds: list[_Weld]) -> list[Specimen]:
        specimens = []
        for weld in [each for each in welds if each.profiles][:_SPECIMEN_WELDS]:
            limits = self._limits([other for other in welds if other is not weld] or welds)
            specimens.append(Specimen(self._settings.model_copy(update=limits), weld.profiles))
        return specimens

    def _unit(self, name: str, nominal: float) -> float:
        """The size of 1 in the measure's tolerance key."""
        return nominal / 100 if TOLERANCE_KEYS[name].endswith("percent") else 1.0

    def _oddness(self, weld: _Weld, welds: list[_Weld]) -> float:
        worst = 0.0
        for name in self._names if len(welds) > 2 else ():
            others = np.array([np.median(w.values(name)) for w in welds if w is not weld])
            own = np.median(weld.values(name))
            # With the weld itself in the median, one odd weld of three cannot condemn the rest.
            usual = float(np.median([own, *others]))
            spread = 1.48 * np.median(np.abs(others - usual))
            least = getattr(self._settings, TOLERANCE_KEYS[name]) * self._unit(name, usual)
            worst = max(worst, float(abs(own - usual) / max(least, _ODD_SPREADS * spread)))
        return worst

    def _nominal(self, name: str, welds: list[_Weld]) -> dict[str, float]:
        medians = np.array([np.median(weld.values(name)) for weld in welds])
        nominal, reach, key = float(np.median(medians)), 0.0, TOLERANCE_KEYS[name]
        for index, weld in enumerate(welds):
            from_others = np.median(np.delete(medians, index)) if len(welds) > 1 else nominal
            reach = max(
                reach, float(np.percentile(np.abs(weld.values(name) - from_others), _NEARLY_ALL))
            )
        tolerance = max(_MARGIN * reach / self._unit(name, nominal), getattr(self._settings, key))
        return {name: round(nominal, 3), key: round(min(tolerance, 100), 2)}

    def _shape_limits(self, welds: list[_Weld]) -> dict[str, float]:
        humping, necking, toes = self._settings.humping_percent, self._settings.necking_percent, []
        for weld in welds:
            small, large = np.percentile(
                weld.values("area_mm2"), (100 - _NEARLY_ALL, _NEARLY_ALL)
            ).tolist()
            narrow, usual = np.percentile(weld.values("width_mm"), (100 - _NEARLY_ALL, 50)).tolist()
            humping = max(humping, _MARGIN * 200 * (large - small) / (large + small))
            necking = max(necking, _MARGIN * 100 * (1 - narrow / usual))
            angles = weld.values("toe_angle_deg")
            if np.isfinite(angles).mean() > 0.5:
                toes.append(float(np.nanpercentile(angles, 100 - _NEARLY_ALL)))
        limits = {"humping_percent": min(humping, 200), "necking_percent": min(necking, 90)}
        if toes and self._settings.joint != "wall":
            limits["min_toe_angle_deg"] = max(min(toes) - _TOE_MARGIN_DEG, 1)
        return {key: round(value, 1) for key, value in limits.items()}


def _section_limits(welds: list[_Weld]) -> dict[str, float]:
    def limit(series: list[np.ndarray], margin: float) -> float:
        spread = float(np.std([np.nanmedian(values) for values in series]))
        highest = max(float(np.nanpercentile(values, _NEARLY_ALL)) for values in series)
        return round(highest + max(margin, _SIGMAS * spread), 3)

    shapes = [weld.values("height_mm") / weld.values("width_mm") for weld in welds]
    limits = {"max_height_to_width": limit(shapes, _PEAK_MARGIN * float(np.median(shapes[0])))}
    steps = [np.abs(weld.values("misalignment_mm")) for weld in welds]
    if all(np.isfinite(values).mean() > 0.5 for values in steps):
        limits["max_misalignment_mm"] = limit(steps, _STEP_MARGIN_MM)
    return limits
