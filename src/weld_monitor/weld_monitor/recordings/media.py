"""Tells what a video or sound file holds, and how long it is, without decoding it."""

from dataclasses import dataclass
from pathlib import Path

import av
from av.container import InputContainer

from weld_monitor.core.errors import InputError
from weld_monitor.recordings.track import check_length

# FFmpeg would also follow playlists to other files, and show a text file as a video.
VIDEO_FORMATS = (
    "asf,avi,flv,gif,h264,hevc,matroska,mjpeg,mov,mpeg,mpegts,mxf,nut,ogg,yuv4mpegpipe,"
    "bmp_pipe,image2,jpeg_pipe,pgm_pipe,png_pipe,ppm_pipe,tiff_pipe,webp_pipe"
)
# Playlists and stream descriptions, which would have FFmpeg open other files.
_FORMATS_THAT_OPEN_OTHERS = {"concat", "dash", "hls", "imf", "rtp", "rtsp", "sap", "sdp", "vobsub"}
# These state their length. For the others FFmpeg may only estimate it.
_FORMATS_WITH_LENGTH = {"asf", "avi", "flac", "matroska", "mov"}
_LENGTH_SLACK_S = 0.25
_WAV_HEADER_BYTES = 44
_WAV_SLACK_BYTES = 64  # some programs leave the header out of the length
_WAV_TAGS = (b"ID3", b"id3", b"TAG", b"APETAG", b"LIST", b"iXML", b"bext", b"cue ")
_WAV_OF_ANY_LENGTH = 0x7FFF0000  # or more, from a recorder that writes to a pipe


@dataclass(frozen=True)
class Extent:
    packets: int
    start_s: float
    length_s: float
    damage: str  # why the file counts as cut short, if it does


def open_media(path: Path) -> InputContainer:
    """Any container that holds its own data."""
    formats = ",".join(sorted(av.formats_available - _FORMATS_THAT_OPEN_OTHERS))
    options = {"protocol_whitelist": "file", "format_whitelist": formats}
    if _wav_outruns_its_header(path):
        options["ignore_length"] = "1"
    # The prefix keeps a name with a colon from being taken for a URL.
    return av.open(f"file:{path}", "r", container_options=options, metadata_errors="ignore")


def track_types(path: Path) -> set[str]:
    """Which of "video" and "audio" FFmpeg finds in the file, whatever its name."""
    try:
        with open_media(path) as container:
            found = {"audio"} if container.streams.audio else set()
            if _format(container) in VIDEO_FORMATS.split(",") and any(
                not _is_cover(stream) for stream in container.streams.video
            ):
                found.add("video")
            return found
    except (av.FFmpegError, OSError):
        return set()


def extent(path: Path, track_type: str) -> Extent:
    """Of the first "video" or "audio" track, from the times of its packets."""
    try:
        with open_media(path) as container:
            streams = [s for s in container.streams if s.type == track_type]
            if not streams:
                raise InputError(f"'{path}' has no {track_type} track: copy or record it again")
            index = streams[0].index
            packets, spans = _scan(container, index)
            stated_s = _stated_s(container)
            rate_hz = getattr(streams[0], "guessed_rate", None)
    except av.FFmpegError as error:
        raise InputError(f"cannot read '{path}' ({error.strerror}): copy it again") from None
    if not packets:
        raise InputError(f"'{path}' holds no {track_type}: record it again")
    first_s, last_s = spans.get(index, (0.0, packets / float(rate_hz or 25)))
    length_s = last_s - first_s
    check_length(path, length_s)
    reached_s = max((last for _, last in spans.values()), default=length_s)
    if reached_s < stated_s - _LENGTH_SLACK_S:
        damage = f"'{path}' ends after {length_s:.1f} of its {stated_s:.1f} s: copy it again"
        return Extent(packets, first_s, length_s, damage)
    return Extent(packets, first_s, length_s, _wav_damage(path))


def _scan(container: InputContainer, index: int) -> tuple[int, dict[int, tuple[float, float]]]:
    """The packets of one track, and when each track begins and ends, as far as can be read."""
    packets, spans = 0, dict[int, tuple[float, float]]()
    try:
        for packet in container.demux():
            if not packet.size:
                continue
            track = packet.stream.index
            if track == index:
                packets += 1
            ticks = packet.dts if packet.pts is None else packet.pts
            if ticks is not None and packet.time_base and not packet.is_discard:
                tick_s = float(packet.time_base)
                begin_s, end_s = ticks * tick_s, (ticks + (packet.duration or 0)) * tick_s
                first_s, last_s = spans.get(track, (begin_s, end_s))
                spans[track] = min(first_s, begin_s), max(last_s, end_s)
    except (av.FFmpegError, IndexError):  # IndexError: damage that looks like a new track
        pass  # decoding stops at the same place, and says why
    return packets, spans


def _stated_s(container: InputContainer) -> float:
    if _format(container) not in _FORMATS_WITH_LENGTH:
        return 0.0
    if _format(container) == "avi":  # FFmpeg scales the duration of a cut AVI down to its size
        return max((s.frames * float(s.time_base or 0) for s in container.streams.video), default=0)
    return (container.duration or 0) / av.time_base


def _wav_stated_bytes(path: Path) -> int | None:
    """None for a file that is no WAV."""
    with path.open("rb") as file:
        header = file.read(12)
    if header[:4] != b"RIFF" or header[8:] != b"WAVE":
        return None
    return int.from_bytes(header[4:8], "little")


def _wav_outruns_its_header(path: Path) -> bool:
    """Recorders write the length first or now and then, so after a power cut it is too short."""
    stated = _wav_stated_bytes(path)
    if stated is None or path.stat().st_size <= stated + _WAV_SLACK_BYTES:
        return False
    with path.open("rb") as file:
        file.seek(8 + stated + stated % 2)
        return not file.read(8).startswith(_WAV_TAGS)


def _wav_damage(path: Path) -> str:
    """FFmpeg says nothing of it."""
    stated = _wav_stated_bytes(path)
    if stated is None:
        return ""
    is_cut = path.stat().st_size < stated < _WAV_OF_ANY_LENGTH
    if is_cut or stated <= _WAV_HEADER_BYTES or _wav_outruns_its_header(path):
        return f"'{path}' was not written to its end, so its last part may be missing"
    return ""


def _format(container: InputContainer) -> str:
    return container.format.name.partition(",")[0]


def _is_cover(stream: av.VideoStream) -> bool:
    return bool(stream.disposition & av.stream.Disposition.attached_pic)
