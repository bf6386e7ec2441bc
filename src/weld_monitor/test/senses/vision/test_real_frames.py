import cv2
import numpy as np

from weld_monitor.recordings.images import read_frames


def test_a_taught_camera_stops_real_defects_and_passes_the_left_out_run(real_data, weld, tmp_path):
    *good, left_out = sorted(real_data.glob("ss304/*/160708*5mm*"), key=lambda run: run.name)
    bad = [next(real_data.glob(f"ss304/*/{run}*")) for run in ("160708-111106", "161215-0933")]
    weld("teach", *good, "-o", tmp_path / "job.yaml")
    rows = weld("replay", left_out, *bad, "--recipe", tmp_path / "job.yaml", "--json").rows
    outcomes = {row["bag"]: (row["result"], row["stop_s"] is not None) for row in rows}
    assert outcomes == {str(left_out): ("ok", False), **{str(run): ("not_ok", True) for run in bad}}


def test_the_shipped_classifier_doubts_another_rig(real_data, weld):
    rows = weld("classify", real_data / "al5083", "--json").rows
    assert [(row["label"], row["novelty"] > 1.2) for row in rows] == [("unknown", True)] * 5


def test_a_taught_camera_passes_a_real_ignition_but_not_a_hole_in_it(real_data, weld, tmp_path):
    source = read_frames(real_data / "video" / "gmaw-overlap.avi")
    frames = [np.atleast_3d(frame.pixels)[::2, ::2, 0].copy() for frame in source]

    def video(name, part):
        path, size = tmp_path / f"{name}.avi", part[0].shape[::-1]
        writer = cv2.VideoWriter(str(path), cv2.VideoWriter_fourcc(*"FFV1"), 31, size, False)
        for pixels in part:
            writer.write(pixels)
        writer.release()
        return path

    pieces = [video(start, frames[start : start + 54]) for start in range(238, 508, 54)]
    weld("teach", *pieces, "-o", tmp_path / "job.yaml")
    lit = next(index for index, pixels in enumerate(frames) if pixels.mean() > 14)
    holed = [pixels.copy() for pixels in frames]
    for pixels in holed[lit : lit + 12]:
        cv2.circle(pixels, (235, 122), 18, 15, cv2.FILLED)
    welds = video("good", frames[160:560]), video("holed", holed[160:560])
    rows = weld("replay", *welds, "--recipe", tmp_path / "job.yaml", "--json").rows
    assert [row["result"] for row in rows] == ["ok", "not_ok"]
