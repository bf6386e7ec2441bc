"""Follows a bead along the seam, for what no single profile shows."""

import math
from collections import deque
from statistics import median

from weld_monitor.senses.bead.geometry import BeadGeometry
from weld_monitor.senses.bead.settings import BeadSettings
from weld_monitor.senses.bead.tacks import LONGEST_TACK_MM, TackWatch

# Bare plate for longer than this ends a bead; a shorter gap is the valley between two humps.
MAX_GAP_MM = 8.0
MAX_HUMP_PITCH_MM = 30.0
MIN_NECK_MM = 3.0
_MIN_SAMPLE_STEP_MM = 0.25
_REFERENCE_SAMPLES = 41


class SeamTracker:
    """Takes profiles in order, with their place in mm. Its memory is bounded."""

    def __init__(self, settings: BeadSettings) -> None:
        self._settings = settings
        self.reset()

    def reset(self) -> None:
        self.start_mm: float | None = None
        # From and to where the latest hump lies, for as long as the next one may take.
        self.hump_mm: tuple[float, float] | None = None
        self.neck_from_mm: float | None = None
        self._seen_mm = self._sampled_mm = self._referenced_mm = -math.inf
        self._recent: deque[tuple[float, float]] = deque(maxlen=3)
        self._references: deque[float] = deque(maxlen=_REFERENCE_SAMPLES)
        self._usual_width = math.nan
        self._narrow_from_mm: float | None = None
        # The highest and the lowest section since the last turn, as (area, place).
        self._peak, self._valley = (-math.inf, 0.0), (math.inf, 0.0)
        self._direction = 0
        self._fallen: tuple[float, float] | None = None
        self._peak_of_fallen_mm = 0.0
        self._rise_from_mm: float | None = None
        self._tacks, self._tack_ended_mm = TackWatch(), -math.inf

    @property
    def is_over_tack(self) -> bool:
        return self._tacks.is_over_tack

    def settled(self, position_mm: float) -> bool:
        """Whether a bead is under way and past its start ramp."""
        return self.start_mm is not None and position_mm - self.start_mm >= self._settings.ramp_mm

    def follow(self, bead: BeadGeometry, position_mm: float) -> None:
        if bead.valid or bead.sunk:
            self._seen_mm = position_mm
        if bead.valid and self.start_mm is None:
            self.start_mm = position_mm
        elif self.start_mm is not None and position_mm - self._seen_mm > MAX_GAP_MM:
            self.reset()
        due = position_mm - self._sampled_mm >= _MIN_SAMPLE_STEP_MM
        if not (due and self.settled(position_mm) and (bead.valid or bead.bare)):
            return
        self._sampled_mm = position_mm
        self._recent.append((bead.area_mm2, bead.width_mm) if bead.valid else (0.0, 0.0))
        if len(self._recent) == 3:
            area, width = (sorted(values)[1] for values in zip(*self._recent, strict=True))
            if self._settings.allow_tacks:
                self._tacks.follow(area, width, position_mm)
            self._follow_area(area, position_mm)
            self._follow_width(width, position_mm)

    def _follow_area(self, area: float, position_mm: float) -> None:
        swing = self._settings.humping_percent / 200
        if area >= self._peak[0]:
            self._peak = area, position_mm
        if area <= self._valley[0]:
            self._valley = area, position_mm
        (peak, peak_mm), (valley, valley_mm) = self._peak, self._valley
        if self._direction <= 0 and area - valley > swing * (area + valley):
            self._direction, self._rise_from_mm, self._peak = 1, valley_mm, (area, position_mm)
        elif self._direction >= 0 and peak - area > swing * (peak + area):
            self._direction, self._valley, valley = -1, (area, position_mm), area
            rise = self._rise_from_mm
            if rise is not None and position_mm - rise <= MAX_HUMP_PITCH_MM:
                self._fallen, self._peak_of_fallen_mm = (rise, position_mm), peak_mm
        # A bead's stop rises and falls too. It is a hump only once the bead goes on.
        if self._fallen and area > 0:
            regrown = area - valley > swing / 2 * (area + valley)
            if regrown or position_mm - self._fallen[1] >= self._settings.ramp_mm:
                if self._is_tack(self._peak_of_fallen_mm):
                    self._tack_ended_mm = self._fallen[1]
                else:
                    self.hump_mm = self._fallen
                self._fallen = None
        if self.hump_mm and position_mm - self.hump_mm[1] > 3 * (self.hump_mm[1] - self.hump_mm[0]):
            self.hump_mm = None

    def _is_tack(self, peak_mm: float) -> bool:
        """Whether a swelling stands by itself, and the bead is as usual on either side."""
        is_alone = peak_mm - self._tack_ended_mm > MAX_HUMP_PITCH_MM
        is_explained = self._tacks.unexplained_mm < peak_mm - LONGEST_TACK_MM / 2
        return self._settings.allow_tacks and is_alone and is_explained

    def _follow_width(self, width: float, position_mm: float) -> None:
        if width < self._usual_width * (1 - self._settings.necking_percent / 100):
            if self._narrow_from_mm is None:
                self._narrow_from_mm = position_mm
            if position_mm - self._narrow_from_mm >= MIN_NECK_MM:
                self.neck_from_mm = self._narrow_from_mm
            return
        self._narrow_from_mm = self.neck_from_mm = None
        if position_mm - self._referenced_mm >= 1:
            self._referenced_mm = position_mm
            self._references.append(width)
            if len(self._references) >= 5:
                self._usual_width = median(self._references)
