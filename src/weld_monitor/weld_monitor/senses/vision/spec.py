"""The kind `vision`."""

from weld_monitor.core.specs import Context, SenseSpec, Stage, StageSpec
from weld_monitor.core.teaching import Scout, Teacher
from weld_monitor.core.topics import Flow, Topic
from weld_monitor.core.traits import ArcPerception, Telltale, Traits
from weld_monitor.samples import Regions
from weld_monitor.senses.vision.results import DefectClassification
from weld_monitor.senses.vision.settings import FEATURE_MODEL, VisionSettings

REGIONS = Topic("weld/regions", Regions, Flow.FRAMES)
DEFECTS = Topic("weld/defects", DefectClassification)
_TELLTALES = (Telltale("look_distance", "distance from the taught look", "", 3.0, side=1),)


def _splitter(settings: VisionSettings, _: Context) -> Stage:
    from weld_monitor.senses.vision.splitter import RoiSplitter

    return RoiSplitter(settings)


def _classifier(settings: VisionSettings, context: Context) -> Stage:
    from weld_monitor.senses.vision.classifier import DefectClassifier

    return DefectClassifier(settings, context)


def _scout(settings: VisionSettings, _: Context) -> Scout:
    from weld_monitor.senses.vision.scout import RegionScout

    return RegionScout(settings)


def _teacher(settings: VisionSettings, context: Context) -> Teacher:
    from weld_monitor.senses.vision.teacher import VisionTeacher

    return VisionTeacher(settings, context)


def _traits(settings: VisionSettings) -> Traits:
    # A classifier names its gross defects, and any ignition can be far from its good frames.
    if FEATURE_MODEL in settings.model_of_regions().values():
        return Traits(
            arc=ArcPerception.SEES, gross_score=settings.gross_score, telltales=_TELLTALES
        )
    return Traits(arc=ArcPerception.SEES)


VISION = SenseSpec(
    VisionSettings,
    input=lambda _, settings: settings.camera,
    stages=(
        StageSpec(
            "roi_splitter", "Cuts each frame into the recipe's regions.", _splitter, (REGIONS,)
        ),
        StageSpec(
            "defect_classifier",
            "Classifies the regions, and scores how unlike good welds they are.",
            _classifier,
            (DEFECTS,),
        ),
    ),
    traits=_traits,
    needs_cell=False,
    scout=_scout,
    teacher=_teacher,
    models=lambda settings: settings.model_of_regions().values(),
    limits=lambda *_: {"anomaly_score": (None, 1.0)},
    has_view=True,
    pictures_in_records=True,
)
