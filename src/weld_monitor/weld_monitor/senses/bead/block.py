"""Finds a profiler's scales and tilt from profiles of a gauge block on a flat plate."""

from collections.abc import Sequence
from statistics import median, mode, pstdev
from typing import NamedTuple

from weld_monitor.core.errors import InputError
from weld_monitor.samples import Profile
from weld_monitor.senses.bead.calibration import MAX_SCALE_ERROR, Calibration
from weld_monitor.senses.bead.direction import DirectionVote
from weld_monitor.senses.bead.gauge import BeadGauge
from weld_monitor.senses.bead.geometry import BeadGeometry
from weld_monitor.senses.bead.settings import BeadSettings

# A block is as high beside its centre as at it; a bead is not.
_MAX_CROWN_SHARE = 0.02
# With a tilt, each scale shows a little in both dimensions.
_ROUNDS = 3


class BlockCheck(NamedTuple):
    """The block as the profiler saw it before correction. A spread is a standard deviation."""

    profiles: int
    width_mm: float
    height_mm: float
    width_spread_mm: float
    height_spread_mm: float
    calibration: Calibration


def _blocks(profiles: Sequence[Profile], gauge: BeadGauge) -> list[BeadGeometry]:
    measured = [gauge.measure(profile) for profile in profiles]
    blocks = [block for block in measured if block.valid]
    if 2 * len(blocks) < len(measured):
        reason = mode(block.reason for block in measured if not block.valid)
        raise InputError(f"no block in most profiles ({reason}): scan across it, on a flat plate")
    return blocks


def _top_height(block: BeadGeometry) -> float:
    return (block.h1_mm + block.h2_mm + block.h3_mm) / 3


def check_block(
    profiles: Sequence[Profile], settings: BeadSettings, width_mm: float, height_mm: float
) -> BlockCheck:
    settings = settings.model_copy(update={"joint": "wall"})  # which may have any size
    if settings.z_down is None:
        vote = DirectionVote(settings)
        for profile in profiles:
            vote.add(profile)
        settings = settings.model_copy(update={"z_down": vote.z_down})
    raw = blocks = _blocks(profiles, BeadGauge(settings, Calibration()))
    crown = median(block.h2_mm - (block.h1_mm + block.h3_mm) / 2 for block in raw)
    if crown > _MAX_CROWN_SHARE * height_mm + raw[0].floor_mm / 2:
        raise InputError("the top of what was scanned is not flat: scan a gauge block")
    widths, heights = [block.width_mm for block in raw], [_top_height(block) for block in raw]
    x_scale = z_scale = 1.0
    for _ in range(_ROUNDS):
        x_scale *= width_mm / median(block.width_mm for block in blocks)
        z_scale *= height_mm / median(map(_top_height, blocks))
        if max(abs(x_scale - 1), abs(z_scale - 1)) > MAX_SCALE_ERROR:
            raise InputError(
                f"the block measures {median(widths):.2f} by {median(heights):.2f} mm, more than "
                f"{MAX_SCALE_ERROR:.0%} from {width_mm:g} by {height_mm:g}: "
                "check its size and the units"
            )
        blocks = _blocks(
            profiles, BeadGauge(settings, Calibration(x_scale=x_scale, z_scale=z_scale))
        )
    tilt = median(block.tilt_deg for block in blocks)
    calibration = Calibration(
        x_scale=x_scale, z_scale=z_scale, tilt_deg=tilt, z_down=settings.z_down
    )
    return BlockCheck(
        len(raw), median(widths), median(heights), pstdev(widths), pstdev(heights), calibration
    )
