import numpy as np
import pytest
from made_sounds import RATE_HZ, as_sound, found, hear, recorded, spliced, teach, weld_sound

from weld_monitor.app.recipe import Recipe
from weld_monitor.core.errors import InputError
from weld_monitor.core.evidence import Status
from weld_monitor.core.spectrogram import spectrogram_image
from weld_monitor.samples import Arc, CellState, Moment
from weld_monitor.senses.sound.recording import load_recording
from weld_monitor.senses.sound.sense import SoundSense

WELD = weld_sound("good", 1001, 5)[0]
CHUNK = 882
EPOCH_NS = 1_800_000_000 * 10**9


def stream(stamp_s, arrival_s=lambda t: t, lost=()):
    """Evidence of the weld in 20 ms chunks, with clocks as functions of the true time."""
    sense, evidence = SoundSense(Recipe().sound), []
    for index, chunk in enumerate(WELD.reshape(-1, CHUNK)):
        if index not in lost:
            stamp = stamp_s(index * 0.02)
            sound = as_sound(chunk, stamp_ns=0 if stamp is None else EPOCH_NS + int(stamp * 1e9))
            evidence += [one for one, _ in sense.hear(sound, Moment(arrival_s(index * 0.02)))]
    return evidence


def stalled(t):
    return 2.5 if 2 <= t < 2.5 else t


STAMPS = {
    "true": lambda t: t,
    "zero": lambda t: None,
    "frozen": lambda t: 5,
    "stepped forward": lambda t: t + 37 * (t > 2),
    "stepped back": lambda t: t - 37 * (t > 1),
    "taken on arrival": stalled,
}


@pytest.mark.parametrize("stamps", STAMPS)
@pytest.mark.parametrize("arrivals", [lambda t: t, stalled, lambda t: t // 0.3 * 0.3 + 0.3])
def test_bad_clocks_and_bursts_are_no_fault(stamps, arrivals):
    assert {one.status for one in stream(STAMPS[stamps], arrivals)} == {Status.OK}


@pytest.mark.parametrize("stamps", ["true", "zero", "frozen", "stepped back"])
def test_a_gap_is_one_sensor_fault_and_no_arc_event(stamps):
    evidence = stream(STAMPS[stamps], lost=range(100, 105))
    (fault,) = [one for one in evidence if one.status != Status.OK]
    assert (fault.status, fault.arc) == (Status.BROKEN, Arc.UNKNOWN)
    assert "ms of sound were lost" in fault.detail
    assert Arc.OFF not in {one.arc for one in evidence[6:44]}


@pytest.mark.parametrize("filler", [0.0, 0.2, np.nan, np.inf])
def test_a_dropout_is_a_sensor_fault_and_no_arc_event(filler):
    samples = WELD.copy()
    samples[90_000:94_410] = filler
    windows = hear(samples, model="sim-sound")
    assert found(windows, "sensor_fault") == [(2.0, 2.2)]
    assert len(found(windows, "arc")) == 1
    assert {h.label for _, h in windows[20:26]} == {"unknown"}


def test_a_dead_microphone_measures_nothing():
    for evidence, heard in hear(np.zeros(RATE_HZ)):
        assert (evidence.status, evidence.measures, heard.arc_on) == (Status.BROKEN, {}, False)


def test_clipped_sound_is_blinded_and_not_judged():
    windows = hear(np.clip(100 * WELD, -1, 1), model="sim-sound")[8:40]
    assert {(e.status, h.label) for e, h in windows} == {(Status.BLINDED, "unknown")}


def test_one_channel_can_be_chosen():
    stereo = np.column_stack((np.zeros_like(WELD), WELD))
    assert found(hear(stereo, channel=1), "arc") == found(hear(WELD), "arc")
    with pytest.raises(InputError, match="no channel 2"):
        hear(stereo, channel=2)
    with pytest.raises(InputError, match="0 Hz"):
        hear(WELD, rate_hz=0)


def test_without_a_model_nothing_is_good():
    windows = hear(WELD)
    assert {h.label for _, h in windows} == {"no_arc", "unknown"}
    assert all(e.status == Status.OK and not e.defects for e, _ in windows)


def test_the_cell_can_tell_the_arc_without_being_echoed():
    sense = SoundSense(Recipe(sound={"arc_from_cell": True}).sound)
    hiss = as_sound(np.random.default_rng(0).normal(0, 0.1, RATE_HZ))
    evidence, heard = sense.hear(hiss, Moment(0, CellState(arc=Arc.ON)))[-1]
    assert heard.arc_on
    assert evidence.arc == Arc.UNKNOWN


@pytest.mark.parametrize(
    ("scenario", "label"),
    [("gas_loss", "lack_of_shielding_gas"), ("burn_through",) * 2, ("contamination",) * 2],
)
def test_the_shipped_model_names_audible_defects(scenario, label):
    samples, onset_s = weld_sound(scenario, 1002, 6)
    windows = hear(samples, model="sim-sound")
    assert onset_s < found(windows, label)[0][0] < onset_s + 0.7
    assert {h.label for _, h in windows if 1 < h.end_s < onset_s} == {"good"}


def test_the_simulated_model_does_not_know_real_sound(real_data):
    windows = [
        window
        for path in real_data.glob("audio/*/*.wav")
        for window in hear(recorded(path)[: 10 * RATE_HZ], model="sim-sound")
    ]
    assert {h.label for _, h in windows} == {"unknown", "no_arc"}


def test_taught_on_real_stick_welds_it_passes_another_and_alarms_on_a_splice(real_data, tmp_path):
    weld, *others = map(recorded, sorted(real_data.glob("audio/smaw/240905*")))
    model, taught = teach(others, tmp_path)
    assert max(taught.oddness) < 1
    assert {h.label for _, h in hear(weld, model=model)[4:]} == {"good"}
    sound = spliced(weld, recorded(real_data / "audio/waam/layer.wav"), 5, 12)
    ((start_s, end_s),) = found(hear(sound, model=model), "anomaly", model)
    assert 5 < start_s <= 5.3
    assert end_s >= 7


def test_teaching_leaves_out_an_odd_weld_and_then_hears_faults(tmp_path):
    welds = [weld_sound("good", seed, 6, setup=4)[0][35_000:-20_000] for seed in range(5)]
    odd = weld_sound("burn_through", 9, 10, setup=5)[0][230_000:-20_000]
    model, taught = teach([*welds, odd], tmp_path)
    assert [oddness > 1 for oddness in taught.oddness] == [False] * 5 + [True]
    assert taught.settings["arc_from_cell"] is False
    assert found(hear(weld_sound("good", 20, setup=4)[0], model=model), "anomaly", model) == []
    assert found(hear(weld_sound("contamination", 21, setup=4)[0], model=model), "anomaly", model)


def test_teaching_an_inaudible_arc_takes_the_cells_word(tmp_path):
    hisses = np.random.default_rng(0).normal(0, 0.1, (3, 2 * RATE_HZ))
    assert teach(hisses, tmp_path)[1].settings["arc_from_cell"] is True
    with pytest.raises(InputError, match="check the microphone"):
        teach(0 * hisses, tmp_path)


def test_the_picture_is_brighter_where_the_arc_burns():
    sense = SoundSense(Recipe().sound)
    assert sense.picture() is None
    windows = sense.hear(as_sound(WELD), Moment(0))
    assert sense.picture().shape == (230, 500, 3)
    image = spectrogram_image([h.mel_db for _, h in windows], width=25)
    assert image.shape == (40, 25, 3)
    assert image[:20, 12].mean() > image[:20, 0].mean() + 20


@pytest.mark.parametrize("signs", [(1, 1), (1, -1), (-1, 1, -1, 1)])
def test_channels_in_opposite_phase_do_not_cancel(signs):
    levels_db = [heard.level_db for _, heard in hear(np.outer(WELD, signs))]
    assert levels_db == pytest.approx([heard.level_db for _, heard in hear(WELD)], abs=0.01)


def test_opposed_channels_are_loaded_and_heard_from_a_file(real_data):
    sound = load_recording(real_data / "cases/opposed-stereo.wav").sound
    (arc,) = found(hear(sound.samples, sound.rate_hz), "arc")
    assert arc == pytest.approx((0.4, 3.0), abs=0.11)
