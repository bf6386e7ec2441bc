import numpy as np
import pytest

from weld_monitor.samples import CellState, Frame, Profile
from weld_monitor.sim.cell import SimulatedCell
from weld_monitor.sim.process import SetUp, WeldProcess
from weld_monitor.sim.scenarios import HIDDEN_DEFECTS


def late_samples(scenario, kind, sensor, harsh=False, faint=False):
    process = WeldProcess(scenario, 5, 3.0, SetUp(harsh=harsh), faint=faint)
    samples = SimulatedCell(process, 5, sensors=[sensor]).open_loop()
    return [sample for now_s, sample in samples if isinstance(sample, kind) and 1.6 < now_s < 2.6]


def frames(scenario, **options):
    return np.array([one.pixels for one in late_samples(scenario, Frame, "camera", **options)], int)


def scatter_a(scenario, faint=False):
    return np.std([one.current_a for one in late_samples(scenario, CellState, "cell", faint=faint)])


@pytest.mark.parametrize("scenario", HIDDEN_DEFECTS)
def test_a_hidden_defect_shows_in_the_current_and_not_on_the_surface(scenario):
    assert np.array_equal(frames(scenario), frames("good"))
    good, bad = (late_samples(each, Profile, "profiler")[-1] for each in ("good", scenario))
    assert np.array_equal(good.z, bad.z)
    assert scatter_a("good") < scatter_a(scenario, faint=True) < scatter_a(scenario)


def test_a_faint_defect_changes_the_picture_less():
    good = frames("good")
    faint, plain = (np.abs(frames("humping", faint=each) - good).mean() for each in (True, False))
    assert 0 < faint < 0.6 * plain


def test_a_harsh_cell_upsets_the_picture_more_than_a_faint_defect():
    good = frames("good")
    upset = np.abs(frames("good", harsh=True) - good).mean()
    assert upset > np.abs(frames("humping", faint=True) - good).mean()


def test_a_hole_cannot_be_faint(weld, tmp_path):
    outcome = weld("simulate", "burn_through", "--faint", "-o", tmp_path / "bag")
    assert (outcome.code, "cannot be faint" in outcome.err) == (2, True)
