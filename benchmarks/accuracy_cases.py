"""The real recordings of $WELD_DATA, as what is taught and what is then tried."""

import os
from dataclasses import dataclass
from pathlib import Path

import accuracy_frames as camera

GOOD = "good"
# Model-labelled from plots of the current. The other faults are there from the start.
_ONSETS_S = {"007-001": 4.1, "024-001": 1.7, "224-001": 4.3, "030-001": 77.0}
_SAME_RUN = {"208": "008", "224": "024"}
# Each set of runs has at least five good clips.
_WITH_SOUND = (("012", "017"), ("017", "025"), ("012", "025"))
_CURRENT_ALONE = (("012", "017"), ("025", "033"), ("006", "017", "037"))
_MIXED = (("006", "012", "033"),)


@dataclass(frozen=True)
class Clip:
    path: Path
    label: str
    run: str
    onset_s: float = 0.0


@dataclass(frozen=True, eq=False)
class Split:
    """No run is on both sides, but for the pieces of the one video."""

    taught: list[Path]
    tried: list[Clip]


def data():
    return Path(os.environ["WELD_DATA"])


def tig_runs(scratch):
    good, bad = camera.job_runs()
    defective = [Clip(run, "defective", run.name) for run in bad]
    for left_out in good:
        others = [run for run in good if run != left_out]
        yield Split(others, [Clip(left_out, GOOD, left_out.name), *defective])


def pool_video(scratch):
    pieces = camera.video_pieces()
    files = [camera.save_video(scratch / f"piece{n}.avi", one) for n, one in enumerate(pieces)]
    for number, piece in enumerate(pieces):
        versions = [(GOOD, [camera.upset(f, *how) for f in piece]) for how in camera.UPSETS]
        versions += [("hole", camera.holed(piece, place)) for place in camera.HOLE_PLACES]
        tried = []
        for version, (label, frames) in enumerate(versions):
            path = camera.save_video(scratch / f"piece{number}-{version}.avi", frames)
            onset_s = 0.0 if label == GOOD else camera.HOLE_FRAME / camera.RATE_HZ
            tried.append(Clip(path, label, str(number), onset_s))
        yield Split(files[:number] + files[number + 1 :], tried)


def sound_and_current(scratch):
    with_sound = [weld for weld in _labelled() if (weld / "sound.flac").exists()]
    return _by_run([_clip(weld, weld) for weld in with_sound], _WITH_SOUND)


def current_alone(scratch):
    return _by_run([_clip(weld, weld / "current.csv") for weld in _labelled()], _CURRENT_ALONE)


def some_with_sound(scratch):
    return _by_run([_clip(weld, weld) for weld in _labelled()], _MIXED)


def _labelled():
    return sorted(log.parent for log in data().glob("welds/labelled/*/*/current.csv"))


def _clip(weld, path):
    run = _SAME_RUN.get(weld.name[:3], weld.name[:3])
    label, onset_s = weld.parent.name, _ONSETS_S.get(weld.name, 0.0)
    # A fault that is there from the start cannot be judged until the ignition is over.
    return Clip(path, "porosity_later" if label == "porosity" and onset_s else label, run, onset_s)


def _by_run(clips, taught_runs):
    for runs in taught_runs:
        taught = [clip.path for clip in clips if clip.run in runs]
        yield Split(taught, [clip for clip in clips if clip.run not in runs])


CASES = {
    case.__name__: case
    for case in (tig_runs, pool_video, sound_and_current, current_alone, some_with_sound)
}
