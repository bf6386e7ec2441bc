import numpy as np
import pytest
from rig import recipe, told

from weld_monitor.core.evidence import SCANNED, Evidence
from weld_monitor.samples import CellState, Header, Moment, Profile
from weld_monitor.senses.bead.scan import ScanSense

X = np.arange(200) * 0.12 - 12
MOVING = CellState(travel_speed_mm_s=50.0)


def line(number):
    noise = np.random.default_rng(number).normal(0, 0.01, len(X))
    return 100 - 2 * np.maximum(1 - (X / 4) ** 2, 0) + noise


def scanner():
    return ScanSense(*told(recipe(bead={"scan": True, "z_down": True}), "bead"))


def places(sense, sample, moment):
    said = (each for each in sense.process(sample, moment) if isinstance(each, Evidence))
    return [each.measures.get(SCANNED) for each in said]


@pytest.mark.parametrize(("stamp_step_ns", "widest_mm"), [(20_000_000, 1), (0, 5), (10**10, 5)])
def test_profiles_that_come_in_bursts_lie_where_credible_stamps_say(stamp_step_ns, widest_mm):
    sense, found = scanner(), []
    for number in range(21):
        profile = Profile(Header(number * stamp_step_ns), X, line(number))
        found += places(sense, profile, Moment(0.1 * (number // 5), MOVING, scan=1))
    assert (found[-1], np.diff(found).max()) == pytest.approx((20, widest_mm))


def test_each_scan_counts_from_its_own_start_and_a_surface_by_its_rows():
    sense, profile = scanner(), Profile(Header(), X, line(0))
    assert places(sense, profile, Moment(0.0, MOVING)) == [None]
    assert places(sense, profile, Moment(1.0, MOVING, scan=1)) == [0]
    rows = tuple((number * len(X), 7 - 0.5 * number) for number in range(4))
    surface = Profile(Header(), np.tile(X, 4), np.concatenate([line(n) for n in range(4)]), rows)
    assert places(sense, surface, Moment(9.0, MOVING, scan=2)) == pytest.approx([0.5, 1, 1.5, 2])
