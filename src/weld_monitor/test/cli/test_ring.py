import cv2
import numpy as np
import pytest

from weld_monitor.core.paths import RECIPES
from weld_monitor.sim.ring import simulate_part


def save(path, label="good", seed=100_000, **options):
    path.parent.mkdir(exist_ok=True)
    part = simulate_part(seed, label, setup=1, **options)
    cv2.imwrite(str(path), part.pixels)
    return part


def test_measures_with_no_recipe_and_draws(weld, tmp_path):
    part = save(tmp_path / "a.png", "misalignment")
    cv2.imwrite(str(tmp_path / "b.png"), np.full((99, 99), 900, np.uint16))
    seen, blank = weld("ring", tmp_path, "-o", tmp_path / "out", "--json").rows
    assert seen["found"] is True
    assert seen["offset_px"] == pytest.approx(part.offset_px, abs=0.3)
    assert (seen["continuity"], seen["width_mm"], seen["result"]) == (1, None, "not_decidable")
    assert (blank["found"], blank["offset_px"], blank["continuity"]) == (False, None, None)
    assert cv2.imread(seen["picture"]).shape[1] == 900
    assert "not an empty folder" in weld("ring", tmp_path / "a.png", "-o", tmp_path / "out").err


def test_a_raw_mosaic_is_judged_like_its_colours(weld, tmp_path):
    part = simulate_part(100_001, setup=1)
    ys, xs = np.indices(part.pixels.shape[:2])
    cv2.imwrite(str(tmp_path / "raw.png"), part.pixels[ys, xs, 2 - ys % 2 - xs % 2])
    (row,) = weld(
        "ring", tmp_path / "raw.png", "--bayer", "rggb", "--recipe", "ring", "--json"
    ).rows
    assert row["result"] == "ok"
    assert row["width_px"] == pytest.approx(part.width_px, abs=0.5)


def test_a_taught_recipe_passes_good_parts_and_rejects_others(weld, tmp_path):
    for seed in range(12):
        save(tmp_path / f"good/{seed}.bmp", "good" if seed else "gap", 100_000 + seed, stains=False)
    taught = weld("ring", tmp_path / "good", "--teach", tmp_path / "job", "--json").rows
    assert [row["used"] for row in taught] == [False] + [True] * 11
    for label in ("blowhole", "good", "thin_seam"):
        save(tmp_path / f"new/{label}.bmp", label, 100_100, stains=False)
    rows = weld("ring", tmp_path / "new", "--recipe", tmp_path / "job/recipe.yaml", "--json").rows
    assert [row["result"] for row in rows] == ["not_ok", "ok", "not_ok"]
    assert rows[0]["reason"] == "anomaly"
    assert "at least 5" in weld("ring", tmp_path / "new", "--teach", tmp_path / "few").err


def test_simulated_parts_give_tiles_and_scores(weld, tmp_path):
    parts, page = tmp_path / "parts", tmp_path / "page.html"
    assert weld("ring", "--simulate", parts, "--count", 4, "--seed", 100_000).code == 0
    tiles = weld("ring", parts, "--tiles", tmp_path / "tiles", "--json").rows
    assert {row["label"] for row in tiles} == {"good", "blowhole", "excess_material"}
    (scores,) = weld("ring", parts, "--recipe", "ring", "--evaluate", page, "--json").rows
    assert (scores["defective"], scores["recall"], scores["accuracy"]) == (2, 1, 1)
    assert "simulated" in page.read_text()
    assert weld("ring", parts, "--evaluate", page).code == 2


@pytest.mark.parametrize("words", [(), ("gone.png",), ("--simulate", "x", "--count", "0")])
def test_bad_input_gets_one_line(weld, words):
    outcome = weld("ring", *words)
    assert (outcome.code, outcome.err.count("\n")) == (2, 1)


def test_the_result_follows_the_reactions_of_the_recipe(weld, tmp_path):
    picture, recipe = tmp_path / "a.png", tmp_path / "job.yaml"
    save(picture, "misalignment", stains=False)
    named = (RECIPES / "ring.yaml").read_text().replace("\nring:", "\ncap:\n  kind: ring")
    words = ("ring", picture, picture, "--recipe", recipe, "--sense", "cap", "--json")
    recipe.write_text(named)
    assert [(r["result"], r["reason"]) for r in weld(*words).rows] == [
        ("not_ok", "misalignment")
    ] * 2
    recipe.write_text(named + "supervisor: {reactions: {misalignment: record}}")
    assert [row["result"] for row in weld(*words).rows] == ["ok"] * 2
