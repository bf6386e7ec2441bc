import numpy as np
import pytest

from weld_monitor.samples import CellState, Header, Moment, Profile
from weld_monitor.senses.bead.sense import BeadSense
from weld_monitor.senses.bead.settings import BeadSettings
from weld_monitor.senses.bead.thinning import Thinning

X = np.arange(-15, 15, 0.1)
LINE = Profile(Header(), X, X)


def due(times_s, speed_mm_s, sample=LINE):
    thinning, cell = Thinning(10.0), CellState(travel_speed_mm_s=speed_mm_s)
    return np.flatnonzero([thinning.is_due(sample, Moment(now_s, cell)) for now_s in times_s])


@pytest.mark.parametrize(
    ("rate_hz", "speed_mm_s", "stride"),
    [(50, 5, 1), (200, 10, 2), (200, 30, 1), (2000, 10, 20), (2000, np.nan, 20), (2000, 0, 40)],
)
def test_measured_profiles_stay_a_tenth_of_a_millimetre_apart(rate_hz, speed_mm_s, stride):
    assert np.diff(due(np.arange(2 * rate_hz) / rate_hz, speed_mm_s)).max() == stride


def test_a_burst_is_thinned_like_an_even_stream():
    numbers = np.arange(4000)
    assert 18 <= np.diff(due(numbers // 50 * 0.025 + numbers % 50 * 1e-5, 10)).max() <= 21


def test_a_profiler_that_slows_down_loses_nothing():
    times_s = np.r_[np.arange(2000) / 2000, 1.1 + np.arange(10) / 25]
    assert due(times_s, 10)[-10:].tolist() == list(range(2000, 2010))


def test_every_surface_is_measured():
    surface = Profile(Header(), X, X, ((0, 0.0), (150, 1.0)))
    assert len(due(np.arange(2000) / 2000, 10, surface)) == 2000


@pytest.mark.parametrize(("may_skip", "results"), [(False, 200), (True, 10)])
def test_whoever_listens_gets_a_geometry_for_each_profile(may_skip, results):
    sense, rng = BeadSense(BeadSettings()), np.random.default_rng(0)
    cell = CellState(travel_speed_mm_s=10)
    given = [
        sense.process(
            Profile(Header(), X, rng.normal(100, 0.02, len(X))),
            Moment(number / 2000, cell, may_skip=may_skip),
        )
        for number in range(1400)
    ]
    assert sum(map(bool, given[-200:])) == results


def test_a_thinned_profiler_stops_a_bad_weld_at_the_same_place(weld, tmp_path, monkeypatch):
    recipe, bag = tmp_path / "recipe.yaml", tmp_path / "bag"
    off = "".join(f"{name}: {{enabled: false}}\n" for name in ("vision", "sound", "electrical"))
    recipe.write_text(off + "bead: {z_down: true, lag_mm: 10}")
    weld("simulate", "burn_through", "--full-size", "--sensors", "profiler,cell", "-o", bag)
    (thinned,) = weld("replay", bag, "--recipe", recipe, "--json").rows
    monkeypatch.setattr(Thinning, "is_due", lambda *_: True)
    (whole,) = weld("replay", bag, "--recipe", recipe, "--json").rows
    assert thinned["result"] == whole["result"] == "not_ok"
    assert thinned["stop_mm"] == pytest.approx(whole["stop_mm"], abs=0.3)
