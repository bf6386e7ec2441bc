"""The monitor's status in a terminal."""

import math
from collections.abc import Sequence

from rich.console import Console
from rich.live import Live
from rich.text import Text

from weld_monitor.core.decisions import Action, Phase, WeldCommand, WeldSummary
from weld_monitor.core.text import printable

_ACTION_STYLES = {Action.CONTINUE: "green", Action.ADJUST: "yellow", Action.STOP: "red"}
_RESULT_STYLES = {"ok": "green", "not_ok": "red", "not_decidable": "yellow"}
_REFRESH_S = 0.1


def _status(command: WeldCommand) -> Text:
    trims = command.trims
    place = f"weld {command.weld}  {command.position_mm:5.1f} mm"
    text = Text(f"{command.phase.name.lower():9}{place if command.phase else '':18}")
    text.append(f"{command.action.name:9}", f"bold {_ACTION_STYLES[command.action]}")
    if command.action == Action.ADJUST:
        return text + (
            f"speed {trims.travel_speed_percent:+.1f}%  wire {trims.wire_feed_percent:+.1f}%  "
            f"torch {trims.torch_offset_mm:+.2f} mm aside, {trims.torch_height_mm:+.2f} mm up"
        )
    return text + printable(command.reason)


class StatusBoard:
    """Keeps a line for each change, under which a terminal shows the status live."""

    def __init__(self, console: Console) -> None:
        self._console = console
        self.live = Live(console=console, auto_refresh=False, transient=True)
        self._state: Sequence[object] = ()
        self._refresh_s = -math.inf
        self._trimmed = False
        self.welds: list[tuple[WeldSummary, bool]] = []

    def on_command(self, command: WeldCommand, now_s: float) -> None:
        self._trimmed |= command.action == Action.ADJUST
        if command.phase == Phase.MAIN and (command.weld, command.action) != self._state:
            self._state = command.weld, command.action
            self._console.print(_status(command), soft_wrap=True)
        if now_s >= self._refresh_s:
            self._refresh_s = now_s + _REFRESH_S
            self.live.update(_status(command), refresh=True)

    def on_summary(self, summary: WeldSummary, now_s: float) -> None:
        if summary.finished:
            ending = "stopped" if math.isfinite(summary.stop_s) else "welded to the end"
            how = f"{ending}{', with trims' if self._trimmed else ''}"
            line = f"Weld {summary.weld}: {summary.result}, {how} ({summary.length_mm:.0f} mm)\n"
            self._console.print(Text(line, f"bold {_RESULT_STYLES[summary.result]}"))
            self.welds.append((summary, self._trimmed))
            self._trimmed = False
