"""The kind `electrical`."""

from weld_monitor.core.specs import Context, Limits, SenseSpec, Sensor, Stage, StageSpec
from weld_monitor.core.teaching import Teacher
from weld_monitor.core.traits import ArcPerception, Followed, Telltale, Traits
from weld_monitor.senses.electrical.settings import SIGNATURE_HOLD_S, ElectricalSettings
from weld_monitor.sensors.cell.sensor import CELL
from weld_monitor.sensors.power_source.sensor import waveform_sensor

_WINDOW_S = 0.5  # of its means
_FOLLOWED = (
    Followed("current_a", "current", "current", "A", 0.06, follows_trims=True),
    Followed("voltage_v", "voltage", "voltage", "V", 0.06, follows_trims=True),
    Followed("wire_feed_m_min", "wire_feed", "wire feed", "m/min", 0.06, follows_trims=True),
    Followed("heat_input_kj_mm", "heat_input", "heat input", "kJ/mm", follows_trims=True),
)
_TELLTALES = (
    # The current rises where the torch passes over a tack.
    Telltale("current_a", "current", " A", 0.7, side=-1, is_arc_level=True),
    Telltale("voltage_v", "voltage", " V", 0.4, is_arc_level=True),
    Telltale("instability_percent", "instability", "%", 4.0, side=1),
    Telltale("roughness_percent", "roughness", "%", 4.0, side=1),
    Telltale("short_circuit_regularity", "the short circuits' regularity", "", 1.0, side=-1),
)


def _traits(settings: ElectricalSettings) -> Traits:
    hold_s = SIGNATURE_HOLD_S if settings.signature else _WINDOW_S
    return Traits(
        window_s=_WINDOW_S,
        hold_s=hold_s,
        arc=ArcPerception.MEASURES,
        followed=_FOLLOWED,
        telltales=_TELLTALES,
    )


def _waveform(name: str, settings: ElectricalSettings) -> Sensor:
    return waveform_sensor("waveform" if name == settings.kind else name, settings.topic)


def _stage(settings: ElectricalSettings, context: Context) -> Stage:
    from weld_monitor.senses.electrical.sense import ElectricalSense

    return ElectricalSense(settings, context)


def _limits(settings: ElectricalSettings, context: Context) -> Limits:
    from weld_monitor.senses.electrical.sense import limits_of

    return limits_of(settings, context.procedure)


def _teacher(settings: ElectricalSettings, context: Context) -> Teacher:
    from weld_monitor.senses.electrical.teacher import ElectricalTeacher

    return ElectricalTeacher(settings, context)


ELECTRICAL = SenseSpec(
    ElectricalSettings,
    input=lambda *_: CELL,
    stages=(
        StageSpec(
            "arc_electrical",
            "Checks current, voltage, wire feed, gas flow, heat input and the waveform.",
            _stage,
        ),
    ),
    traits=_traits,
    second_input=_waveform,
    needs_second_input=lambda settings: settings.needs_waveform,
    teacher=_teacher,
    limits=_limits,
)
