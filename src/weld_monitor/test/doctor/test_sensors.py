from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from weld_monitor.app.recipe import Recipe
from weld_monitor.app.recipe_book import RecipeBook
from weld_monitor.core.reception import ExpectedSensor, Heard
from weld_monitor.doctor.cell import check_cell
from weld_monitor.doctor.sensors import check_sensor
from weld_monitor.samples import Frame

CAMERA = ExpectedSensor("camera", "image_raw", Frame, timeout_s=0.2, required=True)
TIMES = 1000 + np.arange(200) / 50


def diagnose(arrivals=TIMES, stamps=None, sensor=CAMERA, **changes):
    stamps = np.asarray(arrivals) - 0.01 if stamps is None else stamps
    fields = {"reliable": [True], "largest_bytes": 1_310_720, "end": TIMES[-1]} | changes
    heard = Heard("image_raw", arrivals=list(arrivals), stamps=list(stamps), **fields)
    found = list(check_sensor(sensor, heard))
    assert all(bool(each.remedy) == (each.status != "ok") for each in found)
    return {each.check: each for each in found}


def troubles(found):
    return {check: each.status for check, each in found.items() if each.status != "ok"}


@given(st.integers(0, 1000))
def test_jitter_is_no_loss(seed):
    found = diagnose(TIMES + np.random.default_rng(seed).uniform(-0.007, 0.007, len(TIMES)))
    assert not troubles(found)
    assert found["camera rate"].measures["rate_hz"] == pytest.approx(50, rel=0.01)


@given(st.integers(0, 1000), st.integers(5, 110))
def test_loss_is_measured(seed, lost):
    dropped = np.random.default_rng(seed).choice(np.arange(1, len(TIMES) - 1), lost, replace=False)
    loss = diagnose(np.delete(TIMES, dropped))["camera loss"]
    assert loss.status == "warning"
    assert loss.measures["loss"] == pytest.approx(lost / len(TIMES), abs=0.01)


@pytest.mark.parametrize("size", [2, 3, 8])
def test_bursts_are_no_loss(size):
    count = np.arange(len(TIMES))
    assert not troubles(diagnose(TIMES[count - count % size] + 1e-4 * (count % size)))


def test_catching_up_after_a_stall_is_no_loss():
    stalled = TIMES.copy()
    stalled[50:57] = TIMES[57] - 1e-3 * np.arange(7, 0, -1)
    assert not troubles(diagnose(stalled))


@given(st.lists(st.floats(1e-6, 10), min_size=1, max_size=30))
def test_any_rising_stamps_give_a_share(steps):
    assert 0 <= diagnose(1000 + np.cumsum([0, *steps]))["camera loss"].measures["loss"] < 1


@pytest.mark.parametrize("arrivals", [np.delete(TIMES, range(50, 62)), TIMES[:100]])
def test_a_silence_that_would_stop_a_weld_fails(arrivals):
    assert troubles(diagnose(arrivals))["camera rate"] == "fail"


def test_a_clock_on_tai():
    found = diagnose(stamps=TIMES + 37)
    assert troubles(found) == {"camera clock": "warning"}
    assert "37.000 s ahead" in found["camera clock"].detail


@pytest.mark.parametrize("stamps", [0 * TIMES, TIMES[::-1]])
def test_useless_stamps_give_no_figure(stamps):
    found = diagnose(stamps=stamps)
    assert "camera loss" not in found
    assert (found["camera clock"].status, found["camera clock"].measures) == ("warning", {})


def test_best_effort_matters_only_for_large_messages():
    assert "fastdds.xml" in diagnose(reliable=[False])["camera QoS"].remedy
    assert not troubles(diagnose(reliable=[False], largest_bytes=100))


def test_two_publishers():
    assert diagnose(reliable=[True, True])["camera QoS"].detail == "2 publishers"


def test_no_publisher_differs_from_a_silent_one():
    assert "nothing publishes" in diagnose([], reliable=[])["camera"].detail
    assert "sent 0 samples" in diagnose([])["camera"].detail


def test_an_optional_sensor_only_warns():
    optional = ExpectedSensor("camera", "image_raw", Frame, timeout_s=0.2, required=False)
    assert troubles(diagnose([], sensor=optional)) == {"camera": "warning"}


@pytest.mark.parametrize("signature", [{}, {"roughness_percent": (1, 2)}])
def test_a_silent_waveform_is_named_only_if_the_recipe_needs_it(signature):
    probe = SimpleNamespace(
        heartbeat_moves=lambda _: False,
        topic_types=dict,
        overhear=lambda topics, seconds: {},
        listen=lambda sensors, _: [Heard(sensor.topic) for sensor in sensors],
    )
    found = check_cell(RecipeBook(Recipe(electrical={"signature": signature})), probe, 0)
    assert ("waveform" in {each.check for each in found}) == bool(signature)
