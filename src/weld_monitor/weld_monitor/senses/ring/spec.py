"""The kind `ring`. `weld ring --teach` teaches it, from pictures of parts."""

from weld_monitor.core.specs import Context, SenseSpec, Stage, StageSpec
from weld_monitor.core.topics import INSPECT_SERVICE, Topic
from weld_monitor.core.traits import Traits
from weld_monitor.senses.ring.results import RingInspection
from weld_monitor.senses.ring.settings import RingSettings

INSPECTION = Topic("weld/ring", RingInspection)


def _stage(settings: RingSettings, context: Context) -> Stage:
    from weld_monitor.senses.ring.sense import RingInspector

    return RingInspector(settings, context)


RING = SenseSpec(
    RingSettings,
    input=lambda _, settings: settings.camera,
    stages=(
        StageSpec(
            "ring_inspector",
            "Inspects a round seam in the newest frame, when triggered.",
            _stage,
            (INSPECTION,),
        ),
    ),
    traits=lambda _: Traits(per_part=True),
    trigger=INSPECT_SERVICE,
    models=lambda settings: [settings.model],
    has_view=True,
    pictures_in_records=True,
)
