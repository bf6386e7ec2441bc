"""Videos, folders of images and sound files, as a camera or a microphone would deliver them."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from weld_monitor.core.errors import InputError
from weld_monitor.recordings.description import FileSettings
from weld_monitor.recordings.images import read_frames
from weld_monitor.recordings.recording import Stream
from weld_monitor.recordings.sound import read_sound
from weld_monitor.recordings.track import Drop, Timed, Track, spread
from weld_monitor.samples import REPEATED, Frame, Header, Sound

IMAGE_RATE_HZ = 50.0
SHORTEST_SPREAD_S = 4.0
_CHUNK_S = 0.02
_CODEC_DELAY_S = 0.15
# Stills that come slower than this are repeated, or the camera would count as silent.
_SLOWEST_CAMERA_HZ = 12.5


def video_track(path: Path, settings: FileSettings) -> Track:
    from weld_monitor.recordings.media import extent
    from weld_monitor.recordings.video import file_frames

    found = extent(path, "video")
    period_s = 1 / settings.rate_hz if settings.rate_hz else found.length_s / found.packets

    def samples(_: Drop) -> Timed:
        first_ns, time_s = None, -period_s
        for index, frame in enumerate(file_frames(path)):
            first_ns = frame.header.stamp_ns if first_ns is None else first_ns
            own_s = (frame.header.stamp_ns - first_ns) / 1e9
            if settings.rate_hz:
                time_s = index * period_s
            else:  # a bare H.264 or MJPEG stream has no stamps
                time_s = own_s if own_s > time_s else time_s + period_s
            yield from _held(frame, time_s, period_s)

    stream = Stream(settings.name or path.stem, "video", Frame, files=(path,))
    length_s = found.packets * period_s
    return Track(stream, samples, lambda: length_s, settings.offset_s, found.damage)


def image_track(
    place: Path, images: Sequence[Path], settings: FileSettings, weld_s: float | None
) -> Track:
    """`place` is the folder of the images, or the only one."""
    from weld_monitor.recordings.image_pages import page_count

    if not images:
        raise InputError(f"'{place}' holds no images: give the folder that does")
    pages = [page_count(image) for image in images]
    count = sum(pages)
    if settings.rate_hz:
        rate_hz, assumed = settings.rate_hz, ""
    else:
        length_s = weld_s or max(count / IMAGE_RATE_HZ, SHORTEST_SPREAD_S)
        rate_hz, assumed = spread(count, length_s, "images")

    def samples(drop: Drop) -> Timed:
        before = 0
        for image, own_pages in zip(images, pages, strict=True):
            try:
                for index, frame in enumerate(read_frames(image), before):
                    yield from _held(frame, index / rate_hz, 1 / rate_hz)
            except (InputError, OSError) as error:
                drop(str(error))
            before += own_pages

    name = settings.name or (place.resolve().name if place.is_dir() else place.stem)
    stream = Stream(name, "images", Frame, files=(place,))
    return Track(
        stream, samples, lambda: count / rate_hz, settings.offset_s, assumed=lambda: assumed
    )


def sound_track(path: Path, settings: FileSettings, of_video: bool = False) -> Track:
    from weld_monitor.recordings.media import extent

    found = extent(path, "audio")
    offset_s = settings.offset_s
    if of_video:
        late_s = found.start_s - extent(path, "video").start_s
        offset_s += late_s if abs(late_s) > _CODEC_DELAY_S else 0.0

    def samples(_: Drop) -> Timed:
        for sound in read_sound(path, _CHUNK_S):
            # A chunk arrives when its last sample has been heard.
            yield sound.header.stamp_ns / 1e9 + len(sound.samples) / sound.rate_hz, sound

    stream = Stream(settings.name or path.stem, "sound", Sound, files=(path,))
    return Track(stream, samples, lambda: found.length_s, offset_s, found.damage)


def _held(frame: Frame, time_s: float, period_s: float) -> Timed:
    yield time_s, frame
    if period_s > 1 / _SLOWEST_CAMERA_HZ:
        repeats = round(period_s * IMAGE_RATE_HZ)
        repeated = replace(frame, header=Header(frame_id=REPEATED))
        for index in range(1, repeats):
            yield time_s + period_s * index / repeats, repeated
