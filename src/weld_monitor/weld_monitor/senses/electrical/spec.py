"""The kind `electrical`."""

from weld_monitor.core.specs import Context, SenseSpec, Stage, StageSpec
from weld_monitor.core.teaching import Teacher
from weld_monitor.core.traits import ArcPerception, Traits
from weld_monitor.senses.electrical.settings import ElectricalSettings
from weld_monitor.sensors.cell.sensor import CELL

# As long as the window of its means.
_HOLD_S = 0.5


def _stage(settings: ElectricalSettings, context: Context) -> Stage:
    from weld_monitor.senses.electrical.sense import ElectricalSense

    return ElectricalSense(settings, context)


def _teacher(settings: ElectricalSettings, context: Context) -> Teacher:
    from weld_monitor.senses.electrical.teacher import ElectricalTeacher

    return ElectricalTeacher(settings, context)


ELECTRICAL = SenseSpec(
    ElectricalSettings,
    input=lambda *_: CELL,
    stages=(
        StageSpec(
            "arc_electrical",
            "Checks the cell's current, voltage, wire feed and heat input.",
            _stage,
        ),
    ),
    traits=lambda _: Traits(window_s=0.5, hold_s=_HOLD_S, arc=ArcPerception.MEASURES),
    teacher=_teacher,
)
