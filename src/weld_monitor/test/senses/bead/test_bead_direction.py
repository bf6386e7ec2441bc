import numpy as np
import pytest

from weld_monitor.app.recipe_file import load_recipe
from weld_monitor.bags.writer import BagWriter
from weld_monitor.doctor.profiler import check_profile
from weld_monitor.messages import codec
from weld_monitor.samples import Arc, CellState, Header, Moment, Profile
from weld_monitor.senses.bead.sense import BeadSense
from weld_monitor.senses.bead.settings import BeadSettings

X = np.arange(200) * 0.12 - 12
BEAD = 2 * np.maximum(1 - (X / 4) ** 2, 0)
ONLY_BEAD = "vision: {enabled: false}\nsound: {enabled: false}\nelectrical: {enabled: false}\n"


def profile(z, seed=0):
    return Profile(Header(), X, z + np.random.default_rng(seed).normal(0, 0.01, len(X)))


def write_weld(path, z, seed=0):
    bag = BagWriter(path)
    for step in range(110):
        cell = CellState(arc=Arc.ON if 10 <= step < 90 else Arc.OFF, travel_speed_mm_s=10.0)
        for topic, sample in (("/cell_state", cell), ("/profile", profile(z, [seed, step]))):
            type_name, data = codec.encode(sample)
            bag.write(topic, type_name, step * 40_000_000, data)
    bag.close()
    return path


def test_an_assumed_direction_does_not_vouch_and_teach_in_settles_it(weld, tmp_path):
    def result(bag, recipe):
        return weld("replay", bag, "--recipe", recipe, "--json").rows[0]["result"]

    good = [write_weld(tmp_path / f"good{seed}", BEAD, seed) for seed in range(3)]
    sunk, start = write_weld(tmp_path / "sunk", -BEAD), tmp_path / "start.yaml"
    start.write_text(ONLY_BEAD)
    assert result(sunk, start) == "not_decidable"
    weld("teach", *good, "--recipe", start, "-o", tmp_path / "job.yaml")
    assert load_recipe(tmp_path / "job.yaml").bead.z_down is False
    assert [result(bag, tmp_path / "job.yaml") for bag in (good[0], sunk)] == ["ok", "not_ok"]


@pytest.mark.parametrize(
    ("keys", "z", "status", "remedy"),
    [
        ({}, BEAD, "warning", "z_down to false"),
        ({"z_down": True}, BEAD, "warning", "z_down to false"),
        ({}, 0 * BEAD, "warning", "gauge block"),
        ({"z_down": False}, BEAD, "ok", ""),
    ],
)
def test_the_doctor_tells_the_direction(keys, z, status, remedy):
    found = check_profile("bead", BeadSettings(**keys), profile(z))
    assert found.status == status and remedy in (found.remedy or "")


def test_the_doctor_names_the_unit():
    found = check_profile("bead", BeadSettings(), Profile(Header(), 1000 * X, 1000 * BEAD))
    assert found.status == "fail" and "cloud_unit" in found.remedy


@pytest.mark.parametrize(("wide_lines", "suspicion"), [(1, ""), (3, "bead_drift")])
def test_a_surface_shows_the_worst_that_lasts(wide_lines, suspicion):
    wide = 2 * np.maximum(1 - (X / 6) ** 2, 0)
    lines = [profile(z, n).z for n, z in enumerate([BEAD] * 3 + [wide] * wide_lines + [BEAD] * 3)]
    rows = tuple((n * len(X), 0.5 * n) for n in range(len(lines)))
    sent = Profile(Header(), np.tile(X, len(lines)), np.concatenate(lines), rows)
    sense = BeadSense(BeadSettings(z_down=False, width_mm=8, ramp_mm=0))
    evidence, _ = sense.process(codec.decode(*codec.encode(sent)), Moment(0.0))
    assert evidence.suspicion() == suspicion
