"""The kind `bead`."""

import numpy as np

from weld_monitor.core.specs import Context, Limits, SenseSpec, Sensor, Stage, StageSpec, TraceSpec
from weld_monitor.core.teaching import Scout, Teacher
from weld_monitor.core.topics import Topic
from weld_monitor.core.traits import Followed, NominalBead, NominalWall, Telltale, Traits
from weld_monitor.samples import Profile
from weld_monitor.senses.bead.geometry import BeadGeometry
from weld_monitor.senses.bead.settings import BeadSettings

GEOMETRY = Topic("weld/bead", BeadGeometry)
# A ball of spatter spans many profiles.
_HOLD_S = 0.25
_OUTLINE_POINTS = 200
_FOLLOWED = (
    Followed("width_mm", "bead_drift", "width", "mm", 0.15),
    Followed("height_mm", "bead_drift", "height", "mm", 0.2),
    Followed("area_mm2", "bead_drift", "area", "mm²", 0.15),
    Followed("offset_mm", "bead_drift", "offset", "mm", least_amount=1.0),
    Followed("standoff_mm", "bead_drift", "standoff", "mm", least_amount=3.0),
)
_TELLTALES = (
    Telltale("width_mm", "width", " mm", 0.4, is_bead_size=True),
    Telltale("height_mm", "height", " mm", 0.4, is_bead_size=True),
    Telltale("toe_angle_deg", "toe angle", "°", 0.3),
    Telltale("height_swing_percent", "swing of the height", "%", 15.0, side=1),
)


def _profiler(name: str, settings: BeadSettings) -> Sensor | str:
    if settings.laser:
        return settings.laser
    topic = Topic(settings.topic, Profile, foreign=True)
    return Sensor("profiler" if name == settings.kind else name, topic)


def _traits(settings: BeadSettings) -> Traits:
    if settings.joint == "groove":
        fill_mm2 = settings.area_mm2 and settings.area_mm2 + settings.reinforcement_mm2
        joint = NominalBead(fill_mm2, settings.offset_mm, settings.standoff_mm)
        return Traits(lead_mm=-settings.lag_mm, hold_s=_HOLD_S, nominal_bead=joint)
    nominal = NominalBead(settings.area_mm2, settings.offset_mm, settings.standoff_mm)
    return Traits(
        settings.lag_mm,
        settings.max_unseen_mm,
        hold_s=_HOLD_S,
        nominal_bead=nominal,
        followed=_FOLLOWED,
        telltales=_TELLTALES,
        scans=settings.scan,
        ramp_mm=settings.ramp_mm,
        wall=_wall(settings) if settings.joint == "wall" else None,
    )


def _wall(settings: BeadSettings) -> NominalWall:
    return NominalWall(
        settings.layer_height_mm,
        settings.first_layer_mm,
        settings.layer_tolerance_mm,
        settings.max_waviness_mm,
        settings.previous_height_mm,
    )


def _limits(settings: BeadSettings, _: Context) -> Limits:
    tolerances = settings.tolerances().items()
    return {name: (nominal - room, nominal + room) for name, (nominal, room) in tolerances}


def _outline(settings: BeadSettings, profile: Profile) -> list[list[float]]:
    """A few of the points, with z pointing up."""
    line = profile.lines()[-1]
    every = len(line.x) // _OUTLINE_POINTS + 1
    z = -line.z if settings.z_is_distance else line.z
    points = np.column_stack([line.x[::every], z[::every]]) * settings.mm_per_decoded_mm
    return points.round(2).tolist()


def _stage(settings: BeadSettings, context: Context) -> Stage:
    from weld_monitor.senses.bead.scan import ScanSense
    from weld_monitor.senses.bead.sense import BeadSense

    if settings.joint == "groove":
        from weld_monitor.senses.bead.groove.sense import GrooveSense

        return GrooveSense(settings, context)
    return ScanSense(settings, context) if settings.scan else BeadSense(settings, context)


def _scout(settings: BeadSettings, _: Context) -> Scout:
    from weld_monitor.senses.bead.scout import BeadScout

    return BeadScout(settings)


def _teacher(settings: BeadSettings, context: Context) -> Teacher:
    from weld_monitor.senses.bead.groove.teacher import GrooveTeacher
    from weld_monitor.senses.bead.teacher import BeadTeacher

    if settings.joint == "groove":
        return GrooveTeacher(settings, context)
    return BeadTeacher(settings, context)


BEAD = SenseSpec(
    BeadSettings,
    input=_profiler,
    stages=(
        StageSpec("bead_geometry", "Measures and grades each laser profile.", _stage, (GEOMETRY,)),
    ),
    sensor_kind="laser_line",
    traits=_traits,
    scout=_scout,
    teacher=_teacher,
    models=lambda settings: [settings.hidden_model],
    limits=_limits,
    has_view=True,
    trace=TraceSpec("profile_mm", 1.0, _outline),
)
