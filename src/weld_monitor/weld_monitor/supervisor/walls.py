"""Follows each wall from layer to layer, and judges how much it has grown."""

import math
from dataclasses import dataclass, field
from statistics import median
from typing import Any, NamedTuple

from weld_monitor.core.traits import NominalWall
from weld_monitor.supervisor.fusion import Alarm

LAYER_HEIGHT, UNEVEN_LAYER = "layer_height", "uneven_layer"
PIECE_MM = 3.0
_REMEMBERED_WALLS = 1000

Wall = tuple[str, str, str]  # the sense, the part and the seam


class _Top(NamedTuple):
    """A wall as it was last measured. `is_traced` says that it was followed from the plate up."""

    height_mm: float
    layers_since: int = 0
    is_traced: bool = True
    is_restored: bool = False  # from before a restart, so that layers may have gone unseen


class WallTop(NamedTuple):
    """What is kept of one wall for a restart."""

    wall: Wall
    top: _Top

    @classmethod
    def from_row(cls, row: Any) -> "WallTop":
        (sense, part, seam), (height_mm, layers_since, is_traced, _) = row
        top = _Top(float(height_mm), abs(int(layers_since)), bool(is_traced), is_restored=True)
        return cls((str(sense), str(part), str(seam)), top)


@dataclass
class Layer:
    measures: dict[str, float] = field(default_factory=dict)
    alarms: list[Alarm] = field(default_factory=list)
    doubt: str = ""


class Walls:
    def __init__(self) -> None:
        self._tops: dict[Wall, _Top] = {}  # the latest last
        self.tops: tuple[WallTop, ...] = ()  # the same, as a new tuple after each change

    def restore(self, tops: tuple[WallTop, ...]) -> None:
        self._tops, self.tops = dict(tops), tops

    def add_unmeasured(self, wall: Wall, was_stopped: bool) -> None:
        """Nobody knows how much of a stopped layer stays on the wall."""
        top = self._tops.get(wall) or self._latest(wall)
        if top and was_stopped:
            self._keep(wall, _Top(math.nan))
        elif top:
            self._keep(wall, top._replace(layers_since=top.layers_since + 1))

    def add(self, wall: Wall, heights_mm: dict[float, float], nominal: NominalWall) -> Layer:
        """`heights_mm` has the wall's height in each piece of the seam."""
        height_mm = median(heights_mm.values())
        layer = Layer({"wall_height_mm": height_mm}, _uneven(wall[0], heights_mm, nominal))
        layer.measures["waviness_mm"] = max(abs(each - height_mm) for each in heights_mm.values())
        below = self._below(wall, height_mm, nominal)
        if below and below.is_restored and not _is_still_top(below, wall, height_mm, nominal):
            below = None
        self._keep(wall, _Top(height_mm, is_traced=below is not None and below.is_traced))
        if below is None:
            if nominal.layer_mm:
                layer.doubt = (
                    f"the wall is {height_mm:.2f} mm high, and the layer below was not measured, "
                    "so this layer's height is unknown"
                )
            return layer
        grown_mm, room_mm = _growth_mm(below, height_mm, nominal)
        layer.measures["layer_height_mm"] = grown_mm
        wanted_mm = nominal.layer_mm if below.height_mm else _first_layer_mm(nominal)
        if wanted_mm and abs(grown_mm - wanted_mm) > room_mm:
            side, sign = ("below", -1) if grown_mm < wanted_mm else ("above", 1)
            words = (
                f"{wall[0]}: layer height {grown_mm:.2f} mm, "
                f"{side} its limit of {wanted_mm + sign * room_mm:.2f} mm"
            )
            span_mm = min(heights_mm), max(heights_mm) + PIECE_MM
            layer.alarms.insert(0, Alarm(LAYER_HEIGHT, wall[:1], *span_mm, words))
        return layer

    def _below(self, wall: Wall, height_mm: float, nominal: NominalWall) -> _Top | None:
        """What the layer stands on. A first layer stands on the plate, at a height of 0."""
        if nominal.below_mm is not None:
            return _Top(nominal.below_mm)
        first_mm = _first_layer_mm(nominal)
        highest_first_mm = first_mm + nominal.tolerance_mm if first_mm else -math.inf
        is_low = height_mm <= highest_first_mm
        own, latest = self._tops.get(wall), self._latest(wall)
        if own is None:
            if is_low:
                return _Top(0.0)
            # A cell may give each layer a name of its own.
            return _measured(latest) if latest and latest.is_traced else None
        has_serial = bool(wall[1])
        before = own if has_serial or latest is None else latest
        if is_low and not before.height_mm <= highest_first_mm:  # a new plate under the old name
            self._tops = {key: top for key, top in self._tops.items() if key[:2] != wall[:2]}
            return _Top(0.0)
        return _measured(own)

    def _latest(self, wall: Wall) -> _Top | None:
        """Of the same part."""
        return next((self._tops[key] for key in reversed(self._tops) if key[:2] == wall[:2]), None)

    def _keep(self, wall: Wall, top: _Top) -> None:
        self._tops.pop(wall, None)
        self._tops[wall] = top
        if len(self._tops) > _REMEMBERED_WALLS:
            del self._tops[next(iter(self._tops))]
        self.tops = tuple(WallTop(*each) for each in self._tops.items())


def _growth_mm(below: _Top, height_mm: float, nominal: NominalWall) -> tuple[float, float]:
    """The mean growth of the layers since the wall was measured, and its tolerance."""
    layers = below.layers_since + 1
    return (height_mm - below.height_mm) / layers, nominal.tolerance_mm / math.sqrt(layers)


def _is_still_top(below: _Top, wall: Wall, height_mm: float, nominal: NominalWall) -> bool:
    """While the monitor was off, the wall may have grown, or an unnamed one been replaced."""
    if not nominal.layer_mm:
        return False
    grown_mm, room_mm = _growth_mm(below, height_mm, nominal)
    has_serial = bool(wall[1])
    is_too_low = grown_mm < nominal.layer_mm - room_mm
    return grown_mm <= nominal.layer_mm + room_mm and (has_serial or not is_too_low)


def _first_layer_mm(nominal: NominalWall) -> float | None:
    return nominal.first_layer_mm or nominal.layer_mm


def _measured(top: _Top) -> _Top | None:
    return top if math.isfinite(top.height_mm) else None


def _uneven(sense: str, heights_mm: dict[float, float], nominal: NominalWall) -> list[Alarm]:
    usual_mm, most_mm = median(heights_mm.values()), nominal.max_waviness_mm or math.inf
    beyond = {at: mm - usual_mm for at, mm in heights_mm.items() if abs(mm - usual_mm) > most_mm}
    if not beyond:
        return []
    worst_mm = max(beyond.values(), key=abs)
    words = (
        f"{sense}: the top lies {abs(worst_mm):.2f} mm {'under' if worst_mm < 0 else 'over'} "
        f"its median, beyond its limit of {most_mm:g} mm"
    )
    return [Alarm(UNEVEN_LAYER, (sense,), min(beyond), max(beyond) + PIECE_MM, words)]
