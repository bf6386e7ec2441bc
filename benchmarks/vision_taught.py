"""A taught camera, alone, on the real recordings in $WELD_DATA, by `weld teach` and `weld replay`.

runs       each five of the six good ss304 runs of one job, against the sixth and all bad runs
peer       the same trials for anomalib's PatchCore, which needs torch
video      five of six pieces of the GMAW video, against the sixth: shifted, re-exposed, holed
simulated  five SIMULATED welds, against more of them and each defect
"""

import argparse
import contextlib
import io
import itertools
import json
import math
import os
import tempfile
from pathlib import Path

from weld_monitor.core.libraries import limit_libraries

limit_libraries()

import av  # noqa: E402
import cv2  # noqa: E402
import numpy as np  # noqa: E402

from weld_monitor.cli.main import main as weld_main  # noqa: E402
from weld_monitor.cli.output import print_rows  # noqa: E402
from weld_monitor.recordings.images import read_frames  # noqa: E402
from weld_monitor.sim.camera import SimCamera  # noqa: E402
from weld_monitor.sim.process import SetUp, WeldProcess  # noqa: E402
from weld_monitor.sim.scenarios import DEFECTS  # noqa: E402
from weld_monitor.training.vision.layouts import find_recordings  # noqa: E402

JOB, PEER_LIMIT = "160708", 1.3
RATE_HZ, FIRST_FRAME, PIECE_FRAMES, PIECES = 31, 184, 54, 6
SIMULATED_S = 5
HOLE_FRAME, HOLE_SHARE, HOLE_LEVEL = 30, 0.015, 20
# As shares of the way from the pool's front to the end of the glowing bead.
HOLE_PLACES = (0.2, 0.45, 0.7)
UPSETS = ((0, 0, 1), (0.03, 0.03, 1.2), (-0.03, -0.03, 0.8), (0.03, 0, 0.8), (0, -0.03, 1.2))


def weld(*arguments):
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        weld_main([*map(str, arguments), "--json"])
    return [json.loads(line) for line in printed.getvalue().splitlines()]


def replayed(taught_on, tried, folder):
    weld("teach", *taught_on, "-o", folder / "job.yaml")
    rows = {row["bag"]: row for row in weld("replay", *tried, "--recipe", folder / "job.yaml")}
    return [rows[str(path)] for path in tried]


def job_runs():
    """The folders of the job's good runs, and those of all defective runs."""
    data = Path(os.environ["WELD_DATA"], "ss304")
    labels = {one.run: one.label for one in find_recordings([data])}
    folders = sorted(data.glob("*/*/"), key=lambda folder: folder.name)
    folders = [folder for folder in folders if folder.is_dir()]
    good = [f for f in folders if labels[f.name] == "good" and f.name.startswith(JOB)]
    return good, [folder for folder in folders if labels[folder.name] != "good"]


def runs(scratch):
    good, bad = job_runs()
    for left_out in good:
        others = [run for run in good if run != left_out]
        own, *rows = replayed(others, [left_out, *bad], scratch / left_out.name)
        yield {
            "left_out": left_out.name[:13],
            "result": own["result"],
            "stopped": own["stop_s"] is not None,
            "defective": len(bad),
            "defective_stopped": sum(row["stop_s"] is not None for row in rows),
            "defective_ok": sum(row["result"] == "ok" for row in rows),
        }


def peer(_):
    """A run's score is its worst frame's, over the median of the taught runs, each left out."""
    from vision_patchcore import patchcore

    good, bad = job_runs()
    files = [(run, file) for run in [*good, *bad] for file in sorted(run.glob("*.png"))]
    frames = [cv2.imread(str(file), cv2.IMREAD_GRAYSCALE) for _, file in files]

    def of(some):
        return np.array([number for number, (run, _) in enumerate(files) if run in some])

    trials = [({out}, {out, *bad}) for out in good]
    trials += [(set(pair), set(pair)) for pair in itertools.combinations(good, 2)]
    scores, ms = patchcore(frames, [(of(set(good) - out), of(tried)) for out, tried in trials])
    by_run = {
        (frozenset(out), run): own[np.isin(of(tried), of({run}))]
        for (out, tried), own in zip(trials, scores, strict=True)
        for run in tried
    }
    levels = []
    for out in good:
        usual = np.median([np.median(by_run[frozenset({out, r}), r]) for r in good if r != out])
        levels.append([by_run[frozenset({out}), run].max() / usual for run in [out, *bad]])
    own, defective = np.array(levels)[:, 0], np.array(levels)[:, 1:]

    def errors(limit):
        return int((own > limit).sum()), int((defective <= limit).sum())

    best = min(np.ravel(levels), key=lambda limit: sum(errors(limit)))
    for name, limit in (("fixed", PEER_LIMIT), ("best in hindsight", best)):
        false, missed = errors(limit)
        yield {
            "limit": name,
            "times_usual": limit,
            "false_stops": false,
            "missed": missed,
            "ms": ms,
        }


def save_video(path, frames):
    with av.open(str(path), "w") as container:
        stream = container.add_stream("mjpeg", RATE_HZ, options={"qmin": "2", "qmax": "2"})
        (stream.height, stream.width), stream.pix_fmt = frames[0].shape, "yuvj420p"
        for pixels in frames:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, "gray")))
        container.mux(stream.encode())
    return path


def upset(pixels, right, down, gain):
    rows, columns = pixels.shape
    shift = np.float32([[1, 0, right * columns], [0, 1, down * rows]])
    return cv2.convertScaleAbs(cv2.warpAffine(pixels, shift, (columns, rows)), alpha=gain)


def holed(frames, place):
    # The darkest frames are those of short circuits, with no flame or glare beside the pool.
    rows, columns = np.nonzero(np.min(frames[HOLE_FRAME:], axis=0) > 70)
    back, front = np.percentile(columns, (1, 99))
    x = round(front - place * (front - back))
    y = round(np.median(rows[abs(columns - x) < 5]))
    radius = round(math.sqrt(HOLE_SHARE * frames[0].size / math.pi))
    later = [cv2.circle(f.copy(), (x, y), radius, HOLE_LEVEL, -1) for f in frames[HOLE_FRAME:]]
    return [*frames[:HOLE_FRAME], *later]


def video_pieces():
    source = read_frames(Path(os.environ["WELD_DATA"], "video", "gmaw-overlap.avi"))
    frames = [np.atleast_3d(frame.pixels)[..., 0].copy() for frame in source][FIRST_FRAME:]
    return [frames[n * PIECE_FRAMES : (n + 1) * PIECE_FRAMES] for n in range(PIECES)]


def video(scratch):
    pieces = video_pieces()
    files = [save_video(scratch / f"piece{n}.avi", piece) for n, piece in enumerate(pieces)]
    for number, piece in enumerate(pieces):
        versions = [[upset(pixels, *how) for pixels in piece] for how in UPSETS]
        versions += [holed(piece, place) for place in HOLE_PLACES]
        tried = [save_video(scratch / f"tried{n}.avi", one) for n, one in enumerate(versions)]
        others = files[:number] + files[number + 1 :]
        rows = replayed(others, tried, scratch / str(number))
        good, holes = rows[: len(UPSETS)], rows[len(UPSETS) :]
        yield {
            "left_out": number,
            "good": len(good),
            "good_ok": sum(row["result"] == "ok" for row in good),
            "good_stopped": sum(row["stop_s"] is not None for row in good),
            "holes_stop_s": [
                row["stop_s"] and round(row["stop_s"] - HOLE_FRAME / RATE_HZ, 2) for row in holes
            ],
        }


def simulated_video(folder, scenario, seed):
    process = WeldProcess(scenario, seed, SIMULATED_S, SetUp.numbered(3))
    camera = SimCamera(seed, process.setup)
    frames = [camera.render(process.step(1 / RATE_HZ)) for _ in range(SIMULATED_S * RATE_HZ)]
    return save_video(folder / f"{scenario}{seed}.avi", frames)


def simulated(scratch):
    scenarios = ["good"] * 35 + [defect for defect in DEFECTS for _ in range(3)]
    files = [simulated_video(scratch, name, seed) for seed, name in enumerate(scenarios, 1000)]
    rows = list(zip(scenarios[5:], replayed(files[:5], files[5:], scratch), strict=True))
    for scenario in dict.fromkeys(scenarios):
        own = [row for name, row in rows if name == scenario]
        yield {
            "scenario": scenario,
            "welds": len(own),
            "ok": sum(row["result"] == "ok" for row in own),
            "stopped": sum(row["stop_s"] is not None for row in own),
        }


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parts = {"runs": runs, "peer": peer, "video": video, "simulated": simulated}
    parser.add_argument("part", choices=parts)
    with tempfile.TemporaryDirectory() as scratch:
        print_rows(parts[parser.parse_args().part](Path(scratch)), as_json=False)


if __name__ == "__main__":
    main()
