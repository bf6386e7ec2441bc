"""A table of profiles, as a profiler's driver would send them: with z as distance."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np

from weld_monitor.core.errors import InputError
from weld_monitor.messages.clouds import FEWEST_POINTS
from weld_monitor.messages.lost_points import FAR_FROM_ZERO_MM
from weld_monitor.recordings.description import FileSettings
from weld_monitor.recordings.profile_matrix import check_has_x
from weld_monitor.recordings.profiles import Scan, table_scans
from weld_monitor.recordings.recording import Stream
from weld_monitor.recordings.track import Drop, Timed, Track, WeldLength, check_length, spread
from weld_monitor.samples import Profile

PROFILE_RATE_HZ = 50.0
_PROFILES_LOOKED_AT = 50
# No profiler is this near to the work, so a table that comes this low holds heights.
_NEAR_ZERO_MM = 2.0
_FLAT_MM = 0.15
_CLEAR_RISE_MM = 0.5


class ProfileTable:
    """It is read when first needed, as such tables are large."""

    def __init__(self, path: Path, settings: FileSettings) -> None:
        self._path, self._settings = path, settings
        self._speed_mm_s: float | None = None

    @cached_property
    def _scans(self) -> list[Scan]:
        if not self._settings.pitch_mm:
            check_has_x(self._path)
        return list(table_scans(self._path, self._settings.pitch_mm))

    def own_length_s(self) -> float | None:
        times_s = self._own_times_s()
        return None if times_s is None else _length_s(times_s)

    def has_places(self) -> bool:
        try:
            places_mm = self._places_mm()
        except (InputError, OSError):
            return False  # reading it reports that
        return bool(np.isfinite(places_mm).all() and places_mm.any())

    def pass_at(self, speed_mm_s: float) -> None:
        """Times the profiles by their places, whatever times they have."""
        self._speed_mm_s = speed_mm_s

    def _places_mm(self) -> np.ndarray:
        return np.abs([scan.position_mm - self._scans[0].position_mm for scan in self._scans])

    def track(self, weld_length: WeldLength) -> Track:
        def samples(_: Drop) -> Timed:
            z_down = self._z_down()[0]
            times_s = self._times_s(weld_length)[0]
            for index in np.argsort(times_s, kind="stable"):
                profile = self._scans[index].profile
                yield float(times_s[index]), profile if z_down else replace(profile, z=-profile.z)

        name = self._settings.name or self._path.stem
        stream = Stream(name, "profiles", Profile, files=(self._path,), z_is_distance=True)
        stream = replace(stream, z_is_inferred=not self._settings.z)
        return Track(
            stream,
            samples,
            lambda: _length_s(self._times_s(weld_length)[0]),
            self._settings.offset_s,
            assumed=lambda: "; ".join(
                filter(None, (self._times_s(weld_length)[1], self._z_down()[1]))
            ),
        )

    def _own_times_s(self) -> np.ndarray | None:
        if self._speed_mm_s:
            times_s = self._places_mm() / self._speed_mm_s
            check_length(self._path, float(times_s.max()))
            return times_s
        if self._settings.rate_hz:
            return np.arange(len(self._scans)) / self._settings.rate_hz
        times_s = np.array([scan.time_s for scan in self._scans])
        if not np.isfinite(times_s).all() or not np.ptp(times_s):
            return None
        step_s = np.median(np.diff(np.sort(times_s)))
        if not 0 < step_s <= 2:
            raise InputError(
                f"{self._path}: the profiles are {step_s:g} s apart: name the time's unit in the "
                "header, as in 'time (ms)', or give rate_hz in recording.yaml"
            )
        check_length(self._path, float(np.ptp(times_s)))
        return np.asarray(times_s - times_s.min())

    def _times_s(self, weld_length: WeldLength) -> tuple[np.ndarray, str]:
        if (times_s := self._own_times_s()) is not None:
            return times_s, ""
        count = len(self._scans)
        rate_hz, assumed = spread(count, weld_length() or count / PROFILE_RATE_HZ, "profiles")
        return np.arange(count) / rate_hz, assumed

    def _z_down(self) -> tuple[bool, str]:
        """Unless stated, z is height if it comes down to 0, and distance if it stays far above."""
        if self._settings.z:
            return self._settings.z == "down", ""
        every = len(self._scans) // _PROFILES_LOOKED_AT + 1
        profiles = [scan.profile for scan in self._scans[::every] if len(scan.profile.z)]
        lowest_mm = min((profile.z.min() for profile in profiles), default=math.inf)
        if _NEAR_ZERO_MM < lowest_mm <= FAR_FROM_ZERO_MM:
            raise InputError(
                f"{self._path} has a lowest z of {lowest_mm:.1f} mm, which may be a height or a "
                "distance from the sensor: say 'z: up' or 'z: down' for it in recording.yaml"
            )
        z_down = bool(lowest_mm > FAR_FROM_ZERO_MM)
        meaning = "distance from the sensor" if z_down else "height"
        if _shows_only_hollows(profiles, z_down):
            raise InputError(
                f"{self._path} shows a hollow and no bead if z is {meaning}: "
                "say 'z: up' or 'z: down' for it in recording.yaml"
            )
        return z_down, f"z is {meaning}"


def _length_s(times_s: np.ndarray) -> float:
    return float(times_s.max()) * len(times_s) / max(len(times_s) - 1, 1)


def _shows_only_hollows(profiles: Sequence[Profile], z_down: bool) -> bool:
    rises_mm = [-_rise_mm(profile) if z_down else _rise_mm(profile) for profile in profiles]
    hollows = sum(rise_mm < -_CLEAR_RISE_MM for rise_mm in rises_mm)
    return hollows > len(profiles) / 4 and max(rises_mm) < _CLEAR_RISE_MM


def _rise_mm(profile: Profile) -> float:
    """How far z departs from a plate that is flat at both ends; 0 for any other joint."""
    order = profile.x.argsort()
    x, z = profile.x[order], profile.z[order]
    if len(x) < FEWEST_POINTS or not np.ptp(x):
        return 0.0
    ends = np.r_[: len(x) // 6, -(len(x) // 6) : 0]
    above_mm = z - np.polynomial.Polynomial.fit(x[ends], z[ends], 1)(x)
    if np.median(np.abs(above_mm[ends])) > _FLAT_MM:
        return 0.0
    return float(max(np.percentile(above_mm, [3, 97]), key=abs))
