"""A weld's frames as its report shows them."""

import base64
from dataclasses import dataclass
from pathlib import Path

from weld_monitor.records.album import good_frame_before
from weld_monitor.records.record import Picture, Record, companion_file


@dataclass(frozen=True)
class Exhibit:
    """A finding's frame beside a good one. A picture that the record lacks has an empty URI."""

    found: Picture
    drawn_uri: str
    clean_uri: str
    heat_uri: str
    good_uri: str
    good: Picture | None  # if it is of this weld


def _uri(path: Path) -> str:
    if not path.is_file():
        return ""
    return f"data:image/jpeg;base64,{base64.b64encode(path.read_bytes()).decode()}"


def frames_of(folder: Path, record: Record) -> list[tuple[Picture, str]]:
    return [(picture, uri) for picture in record.frames if (uri := _uri(folder / picture.file))]


def exhibits(folder: Path, record: Record, frames: list[tuple[Picture, str]]) -> list[Exhibit]:
    """For each camera: the frame of the stop, or else of its first finding."""
    uris = {picture.file: uri for picture, uri in frames}
    pictures = [picture for picture, _ in frames]
    chosen: dict[str, Picture] = {}
    for occasion in ("stop", "finding"):
        for picture in pictures:
            if picture.occasion == occasion:
                chosen.setdefault(picture.sense, picture)
    shown = []
    for found in chosen.values():
        beside = {
            each: _uri(folder / companion_file(found.file, each)) for each in found.companions
        }
        good = good_frame_before(pictures, found.sense, found.time_s, record.findings)
        good_uri = uris[good.file] if good else beside.get("good", "")
        clean_uri, heat_uri = beside.get("clean", ""), beside.get("heat", "")
        shown.append(Exhibit(found, uris[found.file], clean_uri, heat_uri, good_uri, good))
    return shown
