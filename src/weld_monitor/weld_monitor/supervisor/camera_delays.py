"""Finds a camera that has been late from the start, which its stamps cannot show."""

from weld_monitor.core.traits import ArcPerception
from weld_monitor.samples import Arc
from weld_monitor.supervisor.arc import ArcView
from weld_monitor.supervisor.plan import Plan


class CameraDelays:
    """A camera is as late as its own ignition came after that of the other senses."""

    def __init__(self, plan: Plan) -> None:
        self._perception = {name: sense.traits.arc for name, sense in plan.senses.items()}
        self._cameras = list(self._perception.values()).count(ArcPerception.SEES)
        self._unlit: set[str] = set()
        self._lit_s: float | None = None
        self.by_camera: dict[str, float] = {}

    def follow(self, now_s: float, arc: ArcView) -> None:
        if len(self.by_camera) == self._cameras:
            return
        for name, vote in arc.votes.items():
            perception = self._perception[name]
            if vote == Arc.OFF:
                self._unlit.add(name)
            elif perception == ArcPerception.SEES:
                was_dark = name in self._unlit and self._lit_s is not None
                self.by_camera.setdefault(name, now_s - (self._lit_s or 0.0) if was_dark else 0.0)
            elif vote == Arc.ON and self._lit_s is None and self._is_our_arc(name):
                self._lit_s = now_s

    def _is_our_arc(self, sense: str) -> bool:
        """One that was heard from the start may be a neighbour's."""
        return self._perception[sense] == ArcPerception.MEASURES or sense in self._unlit
