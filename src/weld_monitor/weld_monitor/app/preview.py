"""Picks the frames of a recording on which to show regions."""

from pathlib import Path

from weld_monitor.app.recipe import Recipe
from weld_monitor.core.errors import InputError
from weld_monitor.recordings.reading import StreamChoice, camera_frames
from weld_monitor.samples import Frame, Moment
from weld_monitor.sensors.camera.health import View, ViewCheck
from weld_monitor.sensors.camera.stage import Camera

_CLEAR_FRAMES = 100
_EVERY = 4


def choose_frames(
    source: Path, recipe: Recipe, wanted: int | None, choose: StreamChoice | None = None
) -> dict[int, Frame]:
    """8-bit frames by their number, ending with the one to show.

    That is `wanted`; else one well past ignition; else, if none has a clear view, the first.
    """
    camera, view = Camera(recipe.camera), ViewCheck()
    first: dict[int, Frame] = {}
    clear: dict[int, Frame] = {}
    number, seen = -1, 0
    for number, raw in enumerate(camera_frames(source, choose)):
        (frame,) = camera.process(raw, Moment(0))
        if number == wanted:
            return {number: frame}
        first = first or {number: frame}
        if wanted is None and view.check(frame.pixels) is View.CLEAR:
            if seen % _EVERY == 0:
                clear[number] = frame
            seen += 1
            if seen == _CLEAR_FRAMES:
                break
    if not first:
        raise InputError(f"'{source}' has no frames: give a recording of the camera")
    if wanted is not None:
        raise InputError(f"'{source}' has no frame {wanted}: give --frame 0 to {number}")
    return clear or first
