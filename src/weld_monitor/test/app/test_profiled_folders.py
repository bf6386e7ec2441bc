"""Weld folders with a log and tables of profiles, of a weld of 60 mm."""

import numpy as np
import pytest

from weld_monitor.app.recipe_file import load_recipe

X = np.arange(-12, 12, 0.1)
BEAD = 2 * np.maximum(1 - (X / 4) ** 2, 0)
BEAD_MM2 = 10.67
GROOVE = -np.clip(6 - 1.7 * np.abs(X), 0, 5)
OFF = "".join(f"{name}: {{enabled: false}}\n" for name in ("vision", "sound", "electrical"))
SCANNER = "bead: {scan: true, z_down: true}"
ELECTRICAL = "electrical: {min_current_a: 150, max_current_a: 250}"
AHEAD = "ahead: {kind: bead, topic: ahead, joint: groove, lag_mm: -20%s}\n"


def write_log(folder, speed_mm_s):
    folder.mkdir(parents=True)
    times_s = np.arange(0, 3 + 60 / speed_mm_s, 0.02)
    arc = (times_s > 1) & (times_s < 1 + 60 / speed_mm_s)
    current_a = arc * np.random.default_rng(0).normal(200, 2, len(arc))
    table = np.c_[times_s, current_a, arc, speed_mm_s * (times_s > 1)]
    header = "time,current,arc,travel_speed (mm/s)"
    np.savetxt(folder / "log.csv", table, "%.2f", ",", header=header, comments="")
    return times_s


def write_matrix(path, title, leading, heights):
    noisy = heights + np.random.default_rng(0).normal(0, 0.01, np.shape(heights))
    header = ",".join([title, *(f"{x:.1f}" for x in X)])
    np.savetxt(path, np.c_[leading, noisy], "%.3f", ",", header=header, comments="")


def seam(places_mm, bare_mm=(0, 0), length_mm=60):
    is_bare = (places_mm > bare_mm[0]) & (places_mm < bare_mm[1])
    return np.outer((places_mm >= 0) & (places_mm <= length_mm) & ~is_bare, BEAD)


def scanned(folder, places_mm, heights):
    write_log(folder, 20)
    write_matrix(folder / "scan.csv", "y", places_mm, heights)
    (folder / "recording.yaml").write_text("files: {scan.csv: {scan: true}}")
    return folder


def profiled(folder, speed_mm_s, bare_mm=(0, 0)):
    """With a profiler ahead of the torch, and one 10 mm behind it."""
    times_s = write_log(folder, speed_mm_s)
    places_mm = np.maximum(times_s - 1, 0) * speed_mm_s - 10
    write_matrix(folder / "bead.csv", "time", times_s, seam(places_mm, bare_mm))
    write_matrix(folder / "ahead.csv", "time", times_s, np.tile(GROOVE, (len(times_s), 1)))
    (folder / "recording.yaml").write_text("files: {ahead.csv: {z: up}}")
    return folder


@pytest.fixture
def replay(weld, tmp_path):
    def run(folder, sections):
        (tmp_path / "recipe.yaml").write_text(OFF + sections)
        return weld("replay", folder, "--recipe", tmp_path / "recipe.yaml", "--json")

    return run


@pytest.mark.parametrize(("length_mm", "result"), [(60, "ok"), (30, "not_decidable")])
def test_a_scan_is_placed_by_its_own_y(replay, tmp_path, length_mm, result):
    places_mm = np.arange(-5, length_mm + 5, 0.5)
    folder = scanned(tmp_path / "weld", places_mm, seam(places_mm, length_mm=length_mm))
    (row,) = replay(folder, SCANNER).rows
    assert (row["result"], row["scanned_mm"]) == (result, pytest.approx(length_mm, abs=1))


def test_a_short_break_in_a_scanned_bead_is_not_ok(replay, tmp_path):
    places_mm = np.arange(-5, 65, 0.5)
    (row,) = replay(scanned(tmp_path / "weld", places_mm, seam(places_mm, (30, 33))), SCANNER).rows
    assert row["result"] == "not_decidable" and "saw no bead from 30" in row["reason"]


def test_a_flush_stretch_is_not_ok_and_counts_in_the_fill(replay, tmp_path):
    sections = AHEAD % f", reinforcement_mm2: {BEAD_MM2}"
    sections += "bead: {joint: butt, lag_mm: 10, z_down: true}"
    (row,) = replay(profiled(tmp_path / "weld", 30, bare_mm=(35, 39.5)), sections).rows
    assert "saw no bead from 3" in row["reason"] and row["fill_percent"] < 97


def test_an_assumed_direction_is_named(replay, tmp_path):
    places_mm = np.arange(-5, 65, 0.5)
    (row,) = replay(
        scanned(tmp_path / "weld", places_mm, seam(places_mm)), "bead: {scan: true}"
    ).rows
    assert row["result"] == "not_decidable" and "set bead.z_down" in row["reason"]


def test_a_sunk_seam_in_heights_that_look_like_distances_is_no_bead(replay, tmp_path):
    places_mm = np.arange(-5, 65, 0.5)
    folder = scanned(tmp_path / "weld", places_mm, 40 - seam(places_mm))
    assert "say 'z: up'" in replay(folder, "bead: {scan: true, z_down: false}").err
    (folder / "recording.yaml").write_text("files: {scan.csv: {scan: true, z: up}}")
    (row,) = replay(folder, "bead: {scan: true, z_down: false}").rows
    assert row["result"] == "not_ok"


def test_teach_in_takes_the_cap_for_the_reinforcement(weld, tmp_path):
    for number in range(3):
        profiled(tmp_path / "good" / str(number), 20)
    start, job = tmp_path / "start.yaml", tmp_path / "job.yaml"
    start.write_text(OFF + AHEAD % "" + "bead: {joint: butt, lag_mm: 10}")
    weld("teach", tmp_path / "good", "--recipe", start, "-o", job)
    assert load_recipe(job).senses["ahead"].reinforcement_mm2 == pytest.approx(BEAD_MM2, abs=0.1)
    (row,) = weld("replay", tmp_path / "good" / "0", "--recipe", job, "--json").rows
    assert row["fill_percent"] == pytest.approx(100, abs=1)


def test_a_sunk_seam_in_short_distances_is_no_bead(replay, tmp_path, caplog):
    places_mm = np.arange(-5, 65, 0.5)
    folder = scanned(tmp_path / "weld", places_mm, 12 + seam(places_mm))
    assert replay(folder, SCANNER).rows[0]["result"] == "not_decidable"
    assert "say 'z: up' or 'z: down'" in caplog.text
    (folder / "recording.yaml").write_text("files: {scan.csv: {scan: true, z: down}}")
    assert replay(folder, SCANNER).rows[0]["result"] == "not_ok"


TRAILING = "bead: {joint: butt, lag_mm: 10, z_down: true%s}\n"


def trailed(folder, heights_at):
    times_s = write_log(folder, 10)
    places_mm = np.maximum(times_s - 1, 0) * 10 - 10
    write_matrix(folder / "bead.csv", "time", times_s, heights_at(places_mm))
    return folder


@pytest.mark.parametrize("is_scanned", [False, True])
@pytest.mark.parametrize("depth_mm", [0, 1])
@pytest.mark.parametrize("span_mm", [(2, 4.6), (55, 57.6)])
def test_a_break_or_a_sink_in_a_ramp_is_not_ok(replay, tmp_path, span_mm, depth_mm, is_scanned):
    def heights(places_mm):
        return seam(places_mm, span_mm) - depth_mm / 2 * (
            seam(places_mm) - seam(places_mm, span_mm)
        )

    if is_scanned:
        places_mm = np.arange(-5, 65, 0.25)
        done = replay(scanned(tmp_path / "weld", places_mm, heights(places_mm)), SCANNER)
    else:
        done = replay(trailed(tmp_path / "weld", heights), TRAILING % "")
    (row,) = done.rows
    assert row["result"] == "not_decidable"
    assert f"saw no bead from {span_mm[0]}" in row["reason"] or "judged only" in row["reason"]


def test_a_bead_that_begins_a_little_late_is_ok(replay, tmp_path):
    folder = trailed(tmp_path / "weld", lambda places_mm: seam(places_mm, (-1, 3)))
    assert replay(folder, TRAILING % "").rows[0]["result"] == "ok"


@pytest.mark.parametrize(
    ("section", "cause"),
    [(0 * X, ""), (-0.6 * BEAD, "underfill"), (-1.2 * np.clip(X, -1, 1) / 2, "misalignment")],
)
def test_a_flush_weld_is_judged_and_another_sense_vouches(weld, tmp_path, section, cause):
    folder = trailed(tmp_path / "weld", lambda places_mm: np.tile(section, (len(places_mm), 1)))
    (folder / "recording.yaml").write_text("files: {bead.csv: {z: up}}")
    recipe = tmp_path / "recipe.yaml"
    sections = TRAILING % ", flush: true" + "procedure: {plate_thickness_mm: 4}\n"
    recipe.write_text(OFF + sections)
    (alone,) = weld("replay", folder, "--recipe", recipe, "--json").rows
    assert alone["result"] == ("not_ok" if cause else "not_decidable") and cause in alone["reason"]
    recipe.write_text(recipe.read_text().replace("electrical: {enabled: false}", ELECTRICAL))
    (row,) = weld("replay", folder, "--recipe", recipe, "--json").rows
    assert row["result"] == ("not_ok" if cause else "ok")


@pytest.mark.parametrize(
    ("bare_mm", "result"), [((25, 38), "ok"), ((22, 35), "ok"), ((37, 39.6), "not_decidable")]
)
def test_each_stitch_may_begin_late_or_end_early(replay, tmp_path, bare_mm, result):
    def heights(places_mm):
        is_in_gap = (places_mm > 25.5) & (places_mm < 34.5)
        return seam(places_mm, bare_mm) * ~is_in_gap[:, None]

    folder = trailed(tmp_path / "weld", heights)
    header = (folder / "log.csv").read_text().partition("\n")[0]
    log = np.loadtxt(folder / "log.csv", delimiter=",", skiprows=1)
    log[(log[:, 0] > 3.5) & (log[:, 0] < 4.5), 1:3] = 0
    np.savetxt(folder / "log.csv", log, "%.2f", ",", header=header, comments="")
    stitches = "procedure: {seam_length_mm: 60, gaps_mm: [[25, 35]]}"
    (row,) = replay(folder, TRAILING % "" + stitches).rows
    assert row["result"] == result, row["reason"]
