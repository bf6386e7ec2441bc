import cv2
import numpy as np
import pytest
from made_frames import save, weld_frames


def test_each_frame_gets_a_line_with_its_source_as_given(weld, tmp_path):
    (frame,) = weld_frames("burn_through", 5002, count=1)
    for number in range(7):  # stills may repeat without being a frozen camera
        save(tmp_path / "in" / f"{number}.png", frame)
    rows = weld("classify", f"{tmp_path}/in/", "--model", "sim-vision", "--json").rows
    assert [(row["source"], row["label"]) for row in rows] == [
        (f"{tmp_path}/in/", "burn_through")
    ] * 7
    assert sum(rows[0]["probabilities"].values()) == pytest.approx(1)


def test_blank_and_noise_frames_are_unknown(weld, tmp_path):
    rng = np.random.default_rng(0)
    for level in (0, 90, 255):
        save(tmp_path / f"blank{level}.png", np.full((350, 640), level, np.uint8))
        save(
            tmp_path / f"noise{level}.png",
            rng.normal(level, 40, (99, 160, 3)).clip(0, 255).astype("u1"),
        )
    rows = weld("classify", tmp_path, "--json").rows
    assert [row["label"] for row in rows] == ["unknown"] * 6
    assert all(row["detail"] and len(row["probabilities"]) == 6 for row in rows)


def test_a_real_gmaw_video_is_unknown_to_the_tig_model(weld, real_data):
    labels = [row["label"] for row in weld("classify", real_data / "video", "--json").rows]
    assert "good" not in labels
    assert labels.count("unknown") > 0.95 * len(labels) > 600


def test_bad_input_is_named(weld, tmp_path):
    (tmp_path / "cut.png").write_bytes(b"\x89PNG")
    for words, cause in (([tmp_path], "cut.png"), ([tmp_path, "--model", "nope"], "nope")):
        outcome = weld("classify", *words)
        assert outcome.code == 2
        assert cause in outcome.err


def test_explain_lights_up_the_hole_and_overwrites_nothing(weld, tmp_path):
    image = save(tmp_path / "hole.png", weld_frames("burn_through", 5002)[0])
    words = ("explain", image, "--model", "sim-vision", "--json", "-o")
    (row,) = weld(*words, tmp_path / "out").rows
    plain, explained, _ = np.hsplit(cv2.imread(row["picture"])[28:].astype(int), 3)
    added = np.abs(explained - plain).sum(axis=2)
    assert row["explained"] == "burn_through"
    assert added[220:400, 250:520].mean() > 3 * added[:120].mean()
    assert "in use" in weld(*words, tmp_path / "out").err
    assert "no class 'crack'" in weld(*words, tmp_path / "new", "--class", "crack").err
