"""The recipe's models, each judging its regions, and the check that the camera can see."""

from collections import Counter

from weld_monitor.core.errors import InputError
from weld_monitor.core.inference_settings import InferenceSettings
from weld_monitor.inference.appearance import AppearanceModel
from weld_monitor.inference.image_model import FEATURES_TASK, FeatureModel, ImageModel, Judgement
from weld_monitor.inference.model import load_model
from weld_monitor.samples import Region, Regions
from weld_monitor.senses.vision.look import LookJudge, TaughtLook, reduced
from weld_monitor.senses.vision.regions import widest_view
from weld_monitor.senses.vision.settings import WHOLE_FRAME, VisionSettings
from weld_monitor.sensors.camera.health import View, ViewCheck


class Panel:
    """`models` has each judged region's model. Regions that name the same one share a batch."""

    def __init__(self, settings: VisionSettings, inference: InferenceSettings) -> None:
        self._settings = settings
        self.models: dict[str, FeatureModel] = {}
        names = model_names(settings)
        for name in dict.fromkeys(names.values()):
            users = [region for region in names if names[region] == name]
            self.models.update(dict.fromkeys(users, self._open(name, users, inference)))
        self._taught: dict[str, TaughtLook] = {}
        # Looks in the features of a classifier, as release 0.1.0 taught them.
        self._appearances: dict[str, AppearanceModel] = {}
        for name, path in settings.looks.items():
            self._load_look(name, path)
        self.restart()

    def _open(self, name: str, users: list[str], inference: InferenceSettings) -> FeatureModel:
        model, table = load_model(name), self._settings.regions
        if model.card.task != FEATURES_TASK:
            crops = sum(table[user].squares or 1 for user in users if user in table)
            return ImageModel(name, inference, crops or 1)
        if untaught := set(users) - self._settings.looks.keys():
            raise InputError(
                f"'{name}' has no classes, and '{min(untaught)}' has no look: run 'weld teach'"
            )
        return FeatureModel(model, inference)

    def _load_look(self, name: str, path: str) -> None:
        look: AppearanceModel | TaughtLook
        model = self.models.get(name)
        if isinstance(model, ImageModel):
            look = self._appearances[name] = AppearanceModel.load(path)
        else:
            look = self._taught[name] = TaughtLook.load(path)
        if model is None or not model.model.has_features_of(look.model):
            raise InputError(f"the look of '{name}' was taught with another model: teach again")

    def restart(self) -> None:
        """The next frame does not follow the last, so it may equal it without being frozen."""
        self._view = ViewCheck()
        self._judges: dict[tuple[str, int], LookJudge] = {}

    def check_view(self, sample: Regions) -> View:
        return self._view.check(widest_view(sample, self._settings.regions), sample.header)

    def judge(self, sample: Regions) -> list[tuple[Region, Judgement]]:
        judged: list[tuple[Region, Judgement]] = []
        batches: dict[ImageModel, list[Region]] = {}
        crops: Counter[str] = Counter()
        for region in sample.regions:
            if isinstance(model := self.models.get(region.name), ImageModel):
                batches.setdefault(model, []).append(region)
            elif model:
                crops[region.name] += 1
                if (crop := (region.name, crops[region.name])) not in self._judges:
                    self._judges[crop] = LookJudge(self._taught[region.name], model)
                judged.append((region, self._judges[crop].judge(reduced(region.pixels, model))))
        for model, own in batches.items():
            looks = [self._appearances.get(region.name) for region in own]
            judged += zip(own, model.judge([region.pixels for region in own], looks), strict=True)
        return judged


def model_names(settings: VisionSettings) -> dict[str, str]:
    regions = list(settings.regions) or [WHOLE_FRAME]
    for name in (*settings.models, *settings.looks):
        if name not in regions:
            raise InputError(f"vision: there is no region '{name}': use {', '.join(regions)}")
    if not (chosen := settings.model_of_regions()):
        raise InputError("vision.models leaves no region to judge: give one a model")
    return chosen
