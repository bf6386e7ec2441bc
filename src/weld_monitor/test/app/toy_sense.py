"""A whole kind of sense in one module: it finds frames that are darker than those it was taught."""

from typing import Literal

from weld_monitor.core.evidence import Evidence, Status, exceedance
from weld_monitor.core.settings import SectionName, SenseSection
from weld_monitor.core.specs import SenseSpec, StageSpec
from weld_monitor.core.teaching import Taught


class GlowSettings(SenseSection):
    kind: Literal["glow"] = "glow"
    camera: SectionName = "camera"
    """The camera's section."""
    min_level: float = 0.0
    """A darker frame is `dim_arc`."""


class GlowSense:
    def __init__(self, settings, context):
        self._min_level = settings.min_level

    def process(self, frame, moment):
        level = float(frame.pixels.mean())
        defects = {"dim_arc": exceedance(self._min_level, level, softness=1.0)}
        return [Evidence(frame.header, "glow", Status.OK, "", defects, {"level": level})]

    def picture(self):
        raise RuntimeError("this toy cannot draw")


class GlowTeacher:
    def __init__(self, settings, context):
        self._darkest = {}

    def study(self, weld, frame, moment):
        self._darkest[weld] = min(float(frame.pixels.mean()), self._darkest.get(weld, 255.0))

    def conclude(self, folder, keep_all=False):
        return Taught({"min_level": min(self._darkest.values()) / 2}, [0.0] * len(self._darkest))


GLOW = SenseSpec(
    GlowSettings,
    input=lambda _, settings: settings.camera,
    stages=(StageSpec("glow_meter", "Measures how bright the arc is.", GlowSense),),
    teacher=GlowTeacher,
    has_view=True,
    pictures_in_records=True,
)
