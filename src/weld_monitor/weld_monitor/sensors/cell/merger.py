"""Makes the cell's state from signals that come at their own rates."""

import math
from dataclasses import replace
from typing import Any

from weld_monitor.core.errors import InputError
from weld_monitor.samples import REPEATED, Arc, CellState, Header
from weld_monitor.sensors.cell.odometer import Odometer
from weld_monitor.sensors.cell.quantities import READINGS, SignalName, converted, unit_factor
from weld_monitor.sensors.cell.rhythm import Rhythm
from weld_monitor.sensors.cell.settings import CellSettings, Signal
from weld_monitor.sensors.cell.source import Heard, Lost, Update

PERIOD_S = 0.02
_ARC_CURRENT_A = 10.0
# A source that is only on for welds may begin this long after the arc signal.
_STARTING_S = 1.0
# Their sign is the polarity, so alternating current would average to nothing.
_MAGNITUDES: tuple[SignalName, ...] = ("current", "voltage")


class _Channel:
    """One mapped signal: its newest value, and the readings since the last state."""

    def __init__(self, name: SignalName, signal: Signal, least_timeout_s: float) -> None:
        self.signal, self.rhythm = signal, Rhythm(name, signal, least_timeout_s)
        is_ros_position = name == "position" and signal.source_topic
        self.factor = unit_factor(name, signal.unit or ("m" if is_ros_position else ""))
        self.value: Any = None
        self.unsent: list[float] = []
        self.loss = "it has not been found yet"


class SignalMerger:
    """Give it each source's updates, and ask for a state every `PERIOD_S`.

    What is not mapped comes from the cell's own state, which then sets the pace: pass each one to
    `completed`. Both give None while a source is lost, so that the cell falls silent.
    """

    def __init__(self, settings: CellSettings) -> None:
        """The columns among the signals are read with their log, and come in its states."""
        self._channels = {
            name: _Channel(name, signal, settings.timeout_s)
            for name, signal in settings.live_signals.items()
        }
        position = settings.signals.get("position")
        self._has_logged_position = bool(position and position.column)
        self._frame = position.relative_to if position else ""
        self._odometer = Odometer()
        self._arc = Arc.UNKNOWN
        self._rose_s = self._fell_s = -math.inf
        self._has_own_state = self._is_scanning = False
        self.loss = ""

    def take(self, update: Update, now_s: float) -> None:
        """A value that makes no sense raises InputError. Its signal is lost until the next."""
        channel = self._channels[update.signal]
        channel.loss = update.reason if isinstance(update, Lost) else ""
        if isinstance(update, Lost) and update.signal == "arc":
            channel.value = None  # a source that comes back need not say that its weld is over
        if isinstance(update, Heard):
            try:
                self._hear(channel, update, now_s)
            except InputError as error:
                channel.loss = str(error)
                raise

    def _hear(self, channel: _Channel, heard: Heard, now_s: float) -> None:
        name = heard.signal
        value = converted(name, heard.value, channel.factor, channel.signal.on_values)
        channel.value = value
        if name == "arc":
            self._follow_arc(value, now_s)
        elif name == "scan":
            self._follow_scan(value)
        elif name == "position":
            self._frame = channel.signal.relative_to or heard.frame
            self._odometer.hear(value, now_s)
        elif name in READINGS and math.isfinite(value):
            channel.unsent.append(abs(value) if name in _MAGNITUDES else value)
        channel.rhythm.hear(value, self._is_welding(now_s), now_s)

    def _follow_arc(self, arc: Arc, now_s: float) -> None:
        if arc == Arc.ON and self._arc != Arc.ON:
            self._rose_s = now_s
            self._odometer.begin_seam()
        elif arc != Arc.ON and self._arc == Arc.ON:
            self._fell_s = now_s
        self._arc = arc

    def _follow_scan(self, is_scanning: bool) -> None:
        if is_scanning and not self._is_scanning and self._arc != Arc.ON:
            self._odometer.begin_seam()
        self._is_scanning = is_scanning

    def _is_welding(self, now_s: float) -> bool:
        if self._arc != Arc.UNKNOWN:
            return self._arc == Arc.ON
        current = self._channels.get("current")
        if current is None or not current.rhythm.is_fresh(now_s):
            return False
        return bool(abs(current.value) > _ARC_CURRENT_A)

    def state(self, header: Header, now_s: float) -> CellState | None:
        if self._has_own_state:
            return None
        return self._merged(CellState(header), now_s)

    def completed(self, own: CellState, now_s: float) -> CellState | None:
        self._has_own_state = True
        if "arc" not in self._channels:
            self._follow_arc(own.arc, now_s)
        if "scan" not in self._channels:
            self._follow_scan(own.scan)
        if self._has_logged_position:
            if own.has_position and own.header.frame_id != REPEATED:
                self._odometer.hear((own.x_mm, own.y_mm, own.z_mm), now_s)
            if own.has_position:
                own = self._with_travel(own, now_s)
        return self._merged(own, now_s)

    def _merged(self, own: CellState, now_s: float) -> CellState | None:
        values: dict[str, Any] = {}
        if "arc" in self._channels:
            values["arc"] = self._arc_now(now_s)
        electrical = [name for name in _MAGNITUDES if name in self._channels]
        has_news = any(self._channels[name].unsent for name in electrical)
        for name, channel in self._channels.items():
            if name in READINGS:
                values[READINGS[name]] = self._reading(name, channel, now_s)
            elif name not in ("arc", "position") and channel.value is not None:
                values[name] = channel.value
        self.loss = self._loss(now_s)
        if self.loss:
            return None
        if electrical:
            is_repeated = not has_news and any(values[READINGS[name]] for name in electrical)
            values["header"] = Header(own.header.stamp_ns, REPEATED if is_repeated else "")
        cell = replace(own, **values)
        if (position := self._channels.get("position")) and position.value is not None:
            x_mm, y_mm, z_mm = position.value
            cell = self._with_travel(replace(cell, x_mm=x_mm, y_mm=y_mm, z_mm=z_mm), now_s)
        return cell

    def _with_travel(self, cell: CellState, now_s: float) -> CellState:
        speed_mm_s = self._odometer.speed_mm_s(now_s)
        return replace(cell, travel_speed_mm_s=speed_mm_s, robot_frame=self._frame)

    def _arc_now(self, now_s: float) -> Arc:
        channel, current = self._channels["arc"], self._channels.get("current")
        if channel.value is None:
            self._follow_arc(Arc.UNKNOWN, now_s)
            # It is sent on change, and so far nothing has. The watch may have begun in mid-weld.
            return Arc.UNKNOWN if current and current.rhythm.is_fresh(now_s) else Arc.OFF
        if channel.signal.sent == "while_welding" and not channel.rhythm.is_fresh(now_s):
            self._follow_arc(Arc.OFF, now_s)
        return self._arc

    def _reading(self, name: SignalName, channel: _Channel, now_s: float) -> float:
        """A reading is held only while its source would have sent any change."""
        rhythm, unsent = channel.rhythm, channel.unsent
        if unsent:
            is_constant = min(unsent) == max(unsent)  # rounding must not make a held value move
            channel.value = unsent[0] if is_constant else sum(unsent) / len(unsent)
            channel.unsent = []
        is_current = rhythm.is_fresh(now_s) and (
            rhythm.speaks_when_idle or rhythm.heard_s > self._fell_s
        )
        is_held = channel.value is not None and not rhythm.is_steady_welding
        if is_current or (is_held and self._arc != Arc.OFF):
            return float(channel.value)
        is_overdue = self._arc == Arc.ON and now_s - self._rose_s > _STARTING_S
        return math.nan if is_overdue or name == "gas_flow" else 0.0

    def _loss(self, now_s: float) -> str:
        for name, channel in self._channels.items():
            if channel.loss:
                return f"the signal {name} is lost: {channel.loss}"
            rhythm, silent_s = channel.rhythm, now_s - channel.rhythm.heard_s
            is_due = rhythm.is_steady_idle or (
                rhythm.is_steady_welding
                and self._arc == Arc.ON
                and (rhythm.heard_s >= self._rose_s or now_s - self._rose_s > _STARTING_S)
            )
            if is_due and silent_s > rhythm.timeout_s:
                return f"the signal {name} is silent for over {rhythm.timeout_s:.2g} s"
        return ""
