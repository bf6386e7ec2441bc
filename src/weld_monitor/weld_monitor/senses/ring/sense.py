"""The round-seam stage: one picture in, one part's measures and verdict out."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from weld_monitor.core.evidence import Evidence, Status, exceedance
from weld_monitor.core.specs import Context
from weld_monitor.samples import Frame, Moment
from weld_monitor.senses.ring.circles import ANGLES, Circle
from weld_monitor.senses.ring.geometry import GEOMETRY_DEFECTS, RingImage, Seam
from weld_monitor.senses.ring.picture import annotate
from weld_monitor.senses.ring.results import RingInspection
from weld_monitor.senses.ring.settings import RingSettings
from weld_monitor.senses.ring.surface import SurfaceJudge
from weld_monitor.senses.ring.tiles import unwrap_seam

SENSE = "ring"
OK, NOT_OK, NOT_DECIDABLE = "ok", "not_ok", "not_decidable"
REJECT = 0.5  # the probability of a defect from which a part is rejected


@dataclass(frozen=True, slots=True)
class PartView:
    """What was found in one picture."""

    image: RingImage
    part: Circle | None
    part_type: str
    seam: Seam | None


_IN_MM = [f.name.removesuffix("_mm") for f in fields(RingInspection) if f.name.endswith("_mm")]
_MEASURES = ("offset", "width_", "min_width", "max_width", "continuity", "anomaly_score")


def rejecting(defects: Mapping[str, float]) -> list[str]:
    return [name for name, probability in defects.items() if probability >= REJECT]


def look_at(pixels: np.ndarray, settings: RingSettings) -> PartView:
    def type_of(radius: float) -> str:
        misfits = {
            name: abs(radius / part.in_px("radius", settings.mm_per_px) - 1)
            for name, part in settings.parts.items()
        }
        near = [n for n in misfits if misfits[n] <= settings.radius_tolerance_percent / 100]
        return min(near, key=misfits.__getitem__, default="")

    image = RingImage(pixels)
    part = image.part(lambda radius: not settings.parts or bool(type_of(radius)))
    if part is None:
        return PartView(image, None, "", None)
    name = type_of(part.radius)
    seam_radius = settings.parts[name].in_px("seam_radius", settings.mm_per_px) if name else 0.0
    return PartView(image, part, name, image.seam(part, seam_radius))


class RingInspector:
    """Call `process` once a part. A part is accepted only if every check could be made."""

    def __init__(self, settings: RingSettings, context: Context = Context()) -> None:
        self._settings = settings
        judged = settings.surface and (settings.model or settings.good_look)
        self._judge = SurfaceJudge(settings, context) if judged else None
        self._newest: tuple[np.ndarray, PartView, RingInspection] | None = None

    def process(self, frame: Frame, moment: Moment) -> list[Any]:
        view = look_at(frame.pixels, self._settings)
        values = self._measures(view)
        defects, doubt = self._geometry_defects(view, values), self._geometry_doubt(view)
        if view.seam and view.seam.whole_in_view and self._judge:
            strip = unwrap_seam(view.image, view.seam, self._settings.stain_fill)
            surface = self._judge.judge(strip)
            values.update(
                suspicion=surface.suspicion,
                anomaly_score=surface.anomaly,
                worst_deg=surface.worst_deg,
            )
            defects, doubt = defects | surface.defects, doubt or surface.doubt
        elif self._settings.surface:
            doubt = doubt or "the surface is not judged: teach good parts, or set ring.model"

        rejects = rejecting(defects)
        result = NOT_OK if rejects else NOT_DECIDABLE if doubt else OK
        reason = ", ".join(rejects) or doubt
        inspection = RingInspection(
            frame.header, bool(view.seam), result, reason, view.part_type, defects=defects, **values
        )
        measures = {
            name: value
            for name, value in values.items()
            if name.startswith(_MEASURES) and math.isfinite(value)
        }
        # The doubt stands beside a defect, which the recipe may only record.
        status = Status.UNKNOWN if doubt else Status.OK
        self._newest = (frame.pixels, view, inspection)
        detail = doubt or reason
        return [inspection, Evidence(frame.header, SENSE, status, detail, defects, measures)]

    def picture(self) -> np.ndarray | None:
        if self._newest is None:
            return None
        pixels, view, inspection = self._newest
        strip = unwrap_seam(view.image, view.seam, self._settings.stain_fill) if view.seam else None
        blemished = any(name not in GEOMETRY_DEFECTS for name in rejecting(inspection.defects))
        return annotate(pixels, view.part, view.seam, strip, inspection, blemished)

    @property
    def simulated_model(self) -> bool:
        """Whether verdicts rest on a classifier that has seen only simulated parts."""
        return bool(self._judge and self._settings.model and self._judge.model.model.card.simulated)

    def describe(self) -> dict[str, str]:
        if self._judge is None:
            return {}
        model = self._judge.model
        return {"back end": model.engine.name, "model": model.model.card.name}

    def _measures(self, view: PartView) -> dict[str, Any]:
        part, seam = view.part, view.seam
        if part is None:
            return {}
        values: dict[str, Any] = {"part_x_px": part.x, "part_y_px": part.y}
        values["part_radius_px"] = part.radius
        if seam:
            width = seam.width
            values["min_width_px"], values["max_width_px"] = seam.width_range
            values.update(
                seam_x_px=seam.middle.x,
                seam_y_px=seam.middle.y,
                inner_radius_px=seam.middle.radius - width / 2,
                outer_radius_px=seam.middle.radius + width / 2,
                offset_px=seam.middle.distance_to(part),
                width_px=width,
                continuity=seam.continuity,
                widths_px=seam.widths.astype(np.float32),
            )
        scale = self._settings.mm_per_px or math.nan
        return values | {f"{n}_mm": values.get(f"{n}_px", math.nan) * scale for n in _IN_MM}

    def _geometry_defects(self, view: PartView, values: Mapping[str, Any]) -> dict[str, float]:
        if view.seam is None:
            return {"missing_seam": 1.0} if view.part_type else {}
        if not view.seam.whole_in_view:
            return {}
        defects = {"gap": self._gap_probability(view.seam.continuity)}
        if view.part_type:
            part, scale = self._settings.parts[view.part_type], self._settings.mm_per_px
            for defect, measure, length, sign in (
                ("misalignment", "offset_px", "max_offset", 1),
                ("thin_seam", "min_width_px", "min_width", -1),
                ("wide_seam", "max_width_px", "max_width", 1),
            ):
                limit = part.in_px(length, scale)
                defects[defect] = exceedance(sign * values[measure], sign * limit, 0.05 * limit)
        return defects

    def _geometry_doubt(self, view: PartView) -> str:
        if view.part is None:
            return "no part is in view"
        if view.seam is None:
            return "the part shows no seam"
        if not view.seam.whole_in_view:
            return "the seam runs out of the picture"
        if not self._settings.parts:
            return "there are no limits: teach good parts, or set ring.parts"
        if not view.part_type:
            return f"no part type has a radius of {view.part.radius:.1f} px"
        shown = float(np.isfinite(view.seam.widths).mean())
        if view.seam.hidden.any() and self._gap_probability(shown) >= REJECT:
            return "a stain hides the seam"
        return ""

    def _gap_probability(self, continuity: float) -> float:
        half_step = 0.5 / ANGLES
        return exceedance(self._settings.min_continuity - continuity, half_step, half_step / 2)
