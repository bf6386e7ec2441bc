"""The recipe's models, each judging its regions, and the check that the camera can see."""

from weld_monitor.core.errors import InputError
from weld_monitor.core.inference_settings import InferenceSettings
from weld_monitor.inference.appearance import AppearanceModel
from weld_monitor.inference.image_model import ImageModel, Judgement
from weld_monitor.samples import Region, Regions
from weld_monitor.senses.vision.settings import WHOLE_FRAME, VisionSettings
from weld_monitor.sensors.camera.health import View, ViewCheck


class Panel:
    """`models` has each judged region's model. Regions that name the same one share a batch."""

    def __init__(self, settings: VisionSettings, inference: InferenceSettings) -> None:
        names, self.models = _model_names(settings), {}
        for name in dict.fromkeys(names.values()):
            users = [region for region in names if names[region] == name]
            crops = [
                settings.regions[user].squares or 1 for user in users if user in settings.regions
            ]
            model = ImageModel(name, inference, sum(crops) or 1)
            self.models.update(dict.fromkeys(users, model))
        self.looks = {name: AppearanceModel.load(path) for name, path in settings.looks.items()}
        for name, look in self.looks.items():
            if name not in self.models or look.model != self.models[name].model.sha256():
                raise InputError(f"the look of '{name}' was taught with another model: teach again")
        self._traced = {name for name, region in settings.regions.items() if region.contours}
        self.restart()

    def restart(self) -> None:
        """The next frame does not follow the last, so it may equal it without being frozen."""
        self._view = ViewCheck()

    def check_view(self, sample: Regions) -> View:
        """By the largest region that shows pixels, not contours."""
        widest = max(sample.regions, key=lambda r: (r.name not in self._traced, r.pixels.size))
        return self._view.check(widest.pixels, sample.header)

    def _batches(self, sample: Regions) -> dict[ImageModel, list[Region]]:
        batches: dict[ImageModel, list[Region]] = {}
        for region in sample.regions:
            if region.name in self.models:
                batches.setdefault(self.models[region.name], []).append(region)
        return batches

    def judge(self, sample: Regions) -> list[tuple[Region, Judgement]]:
        judged: list[tuple[Region, Judgement]] = []
        for model, own in self._batches(sample).items():
            looks = [self.looks.get(region.name) for region in own]
            judged += zip(own, model.judge([region.pixels for region in own], looks), strict=True)
        return judged


def _model_names(settings: VisionSettings) -> dict[str, str]:
    regions = list(settings.regions) or [WHOLE_FRAME]
    for name in (*settings.models, *settings.looks):
        if name not in regions:
            raise InputError(f"vision: there is no region '{name}': use {', '.join(regions)}")
    if not (chosen := settings.model_of_regions()):
        raise InputError("vision.models leaves no region to judge: give one a model")
    return chosen
