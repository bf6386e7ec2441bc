import av
import numpy as np
import pytest
import soundfile
from made_sounds import RATE_HZ, weld_sound

WELD = weld_sound("good", 1001, 3)[0]


def write(path, samples=WELD):
    if path.suffix.lower() != ".m4a":
        soundfile.write(path, np.column_stack((samples, samples)), RATE_HZ)
        return path
    with av.open(str(path), "w") as container:
        stream = container.add_stream("aac", RATE_HZ, layout="mono")
        frame = av.AudioFrame.from_ndarray(samples[None], "fltp", "mono")
        frame.sample_rate = RATE_HZ
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return path


@pytest.mark.parametrize("name", ["a.wav", "a.FLAC", "a.mp3", "a.m4a"])
def test_each_format_gives_ten_windows_a_second(weld, tmp_path, name):
    rows = weld("listen", write(tmp_path / name), "--json").rows
    assert [row["t"] for row in rows] == [k / 10 for k in range(1, 31)]
    assert (rows[1]["arc_on"], rows[1]["label"]) == (False, "no_arc")
    assert all(row["arc_on"] and row["label"] == "unknown" for row in rows[6:27])
    assert all(row["f0_hz"] > 0 and row["hnr_db"] < 0 for row in rows[6:27])


def test_a_bag_is_judged_and_plotted(weld, tmp_path):
    bag, plot = tmp_path / "bag", tmp_path / "plot.png"
    weld(
        "simulate", "gas_loss", "-o", bag, "--seed", 1002, "--seconds", 4, "--sensors", "microphone"
    )
    rows = weld("listen", bag, "--recipe", "sim", "--findings", "--plot", plot, "--json").rows
    assert {row["finding"] for row in rows} >= {"arc", "lack_of_shielding_gas"}
    assert plot.read_bytes().startswith(b"\x89PNG")
    assert "--force" in weld("listen", bag, "--plot", plot).err


def test_silence_is_a_fault_with_null_measures(weld, tmp_path, caplog):
    row = weld("listen", write(tmp_path / "a.wav", 0 * WELD), "--json").rows[0]
    assert (row["f0_hz"], row["hnr_db"], row["label"]) == (None, None, "unknown")
    assert "dead" in row["fault"]
    assert caplog.text.count("dead") == 1


@pytest.mark.parametrize("name", ["a.wav", "a.mp3", "a.m4a", "a.txt"])
@pytest.mark.parametrize("content", [None, b"", b"not sound" * 100])
def test_what_is_not_sound_is_refused_in_one_line(weld, tmp_path, name, content):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    outcome = weld("listen", tmp_path / name)
    assert (outcome.code, outcome.out, outcome.err.count("\n")) == (2, "", 1)


def test_less_than_a_window_is_refused(weld, tmp_path):
    assert "0.1 s" in weld("listen", write(tmp_path / "a.wav", WELD[:100])).err


@pytest.mark.parametrize(
    ("supervisor", "reactions"),
    [
        ("{}", ["stop"]),
        ("{reactions: {lack_of_shielding_gas: record}}", ["record"]),
        ("{sense_holds_s: {far: 30}}", []),
    ],
)
def test_alarms_follow_the_holds_and_reactions_of_the_recipe(weld, tmp_path, supervisor, reactions):
    samples, onset_s = weld_sound("gas_loss", 1002, 6)
    recipe = tmp_path / "job.yaml"
    recipe.write_text(f"far: {{kind: sound, model: sim-sound}}\nsupervisor: {supervisor}")
    words = ("--recipe", recipe, "--sense", "far", "--findings", "--json")
    _, *alarms = weld("listen", write(tmp_path / "a.wav", samples), *words).rows
    assert [alarm["reaction"] for alarm in alarms] == reactions
    for alarm in alarms:
        assert onset_s < alarm["start_s"] < onset_s + 0.7
        assert alarm["alarm_s"] == pytest.approx(alarm["start_s"] + 1, abs=0.25)
