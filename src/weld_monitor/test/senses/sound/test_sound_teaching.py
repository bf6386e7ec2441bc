"""What a taught model makes of sound, and of the real labelled welds."""

import json
from pathlib import Path

import numpy as np
import pytest
from made_sounds import RATE_HZ, as_sound, hear, stretches, teach, weld_sound

from weld_monitor.app.recipe import Recipe
from weld_monitor.core.errors import InputError
from weld_monitor.samples import Moment
from weld_monitor.senses.sound.departure import DepartureWatch, Texture, TextureLimits
from weld_monitor.senses.sound.teacher import MODEL_FOLDER, SoundTeacher

USUAL = Texture(crackle_db=6.0, clicks_db=6.0, treble_db=-40.0)
GOOD_WELDS = [weld_sound("good", seed, 5, setup=4)[0][35_000:-20_000] for seed in range(4)]


@pytest.fixture(scope="module")
def taught(tmp_path_factory):
    return teach(GOOD_WELDS, tmp_path_factory.mktemp("taught"))


def judged(texture=USUAL, score=0.5, windows=15):
    departure = DepartureWatch(TextureLimits.taught_by([[USUAL] * 30] * 2))
    departure.judge(0.5, USUAL)
    return [departure.judge(score, texture) for _ in range(windows)][-1]


@pytest.mark.parametrize(
    ("change", "label", "reason"),
    [
        ({}, "good", None),
        ({"crackle_db": 1.0}, "anomaly", "crackle 1.00 dB, below its limit of 2.28 dB"),
        ({"crackle_db": 2.4}, "unusual", "crackle 2.40 dB, below its limit of 2.52 dB"),
        ({"clicks_db": 9.9}, "anomaly", "separate clicks 9.90 dB, above its limit of 9.30 dB"),
        ({"clicks_db": 9.2}, "unusual", "separate clicks 9.20 dB, above its limit of 9.00 dB"),
        ({"crackle_db": 1.0, "treble_db": -35.0}, "unknown", None),
    ],
)
def test_a_departure_is_graded_and_worded(change, label, reason):
    judgement = judged(USUAL._replace(**change))
    assert (judgement.label, judgement.reasons.get(label)) == (label, reason)
    assert (judgement.anomaly_score > 1) == (label in ("anomaly", "unknown"))


def test_a_moderate_score_must_last_and_a_high_one_need_not():
    assert [judged(score=1.5, windows=n).label for n in (5, 6)] == ["good", "anomaly"]
    assert judged(score=1.05).label == "unusual"
    assert judged(score=3, windows=1).label == "anomaly"


def test_limits_leave_room_for_what_a_taught_weld_kept_up():
    smooth = [USUAL._replace(crackle_db=2.0)] * 6
    limits = TextureLimits.taught_by([[USUAL] * 30, [USUAL] * 30 + smooth])
    assert limits.least_crackle_db[0] < 2
    assert (
        TextureLimits.taught_by([[USUAL._replace(crackle_db=0.3)] * 30] * 2).least_crackle_db
        is None
    )


def test_the_teacher_finds_the_smallest_fault_that_is_caught(taught):
    model, lesson = taught
    hiss, dull, _ = lesson.sensitivities
    assert hiss.smallest in ("25% of the sound", "50% of the sound", "75% of the sound")
    loss_db = float(dull.smallest.split()[0])
    assert 3 < loss_db < 24
    samples = weld_sound("good", 30, 4, setup=4)[0]
    losses_db = np.interp(np.fft.rfftfreq(len(samples), 1 / RATE_HZ), (2000, 4000), (0, loss_db))
    dulled = np.fft.irfft(np.fft.rfft(samples) * 10 ** (-(losses_db * 1.3) / 20))
    assert any(stretch.reaction for stretch in stretches(hear(dulled, model=model), model))
    assert not any(stretch.reaction for stretch in stretches(hear(samples, model=model), model))


def test_an_arc_with_no_crackle_cannot_be_heard_to_lose_it(tmp_path):
    hisses = np.random.default_rng(0).normal(0, 0.1, (3, 3 * RATE_HZ))
    assert teach(hisses, tmp_path)[1].sensitivities[0].smallest is None


def test_an_odd_weld_can_be_kept(tmp_path):
    odd = weld_sound("burn_through", 9, 10, setup=5)[0][230_000:-20_000]
    teacher = SoundTeacher(Recipe().sound)
    for number, samples in enumerate([*GOOD_WELDS, odd]):
        teacher.study(number, as_sound(samples), Moment(0.0))
    for keep_all in (False, True):
        folder = tmp_path / str(keep_all)
        assert teacher.conclude(folder, keep_all).oddness[-1] > 1
        model = str(folder / MODEL_FOLDER)
        alarms = [
            stretch for stretch in stretches(hear(odd, model=model), model) if stretch.reaction
        ]
        assert bool(alarms) != keep_all


def test_edited_limits_are_checked(tmp_path):
    model, _ = teach(GOOD_WELDS[:2], tmp_path)
    card = json.loads(Path(model, "card.json").read_text())
    card["thresholds"]["texture"]["most_clicks_db"] = [0, 0]
    Path(model, "card.json").write_text(json.dumps(card))
    with pytest.raises(InputError, match="teach it again"):
        hear(GOOD_WELDS[0], model=model)


def test_real_welds_of_other_runs_are_judged_by_sound_alone(weld, real_data, tmp_path):
    welds, start, job = real_data / "welds/labelled", tmp_path / "start.yaml", tmp_path / "job.yaml"
    start.write_text("electrical: {enabled: false}")
    good = [welds / "good" / name for name in ("012-001", "017-001", "017-002")]
    assert weld("teach", *good, "--recipe", start, "-o", job).code == 0

    def replayed(name):
        return weld("replay", welds / name, "--recipe", job, "--json").rows[0]

    assert [replayed(f"good/025-00{part}")["result"] for part in (1, 4)] == ["ok", "ok"]
    porous = replayed("porosity/007-001")
    assert 4.1 < porous["stop_s"] <= 4.6
    assert "below its limit" in porous["reason"]
    assert replayed("porosity/008-001")["stop_s"] <= 1.5
    assert replayed("lack_of_penetration/032-002")["stop_s"] <= 2.5
    assert replayed("wire_jam/224-001")["result"] == "not_ok"
