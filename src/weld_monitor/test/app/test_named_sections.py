import json
import re

import pytest
from two_of_each import RECIPE, write_bag

from weld_monitor.app.layout import Layout
from weld_monitor.app.recipe_book import RecipeBook
from weld_monitor.app.recipe_file import load_recipe
from weld_monitor.app.wiring import all_nodes
from weld_monitor.core.errors import InputError
from weld_monitor.records.record import read_record, read_steps


@pytest.fixture
def recipe(tmp_path):
    (tmp_path / "two.yaml").write_text(RECIPE)
    return tmp_path / "two.yaml"


def replayed(weld, recipe, bag):
    out = bag.with_name("out")
    (row,) = weld("replay", bag, "--recipe", recipe, "-o", out, "--json").rows
    (record,) = out.rglob("record.json")
    return row, record.parent


def test_a_good_weld_is_recorded_with_every_sense(weld, recipe, tmp_path):
    row, folder = replayed(weld, recipe, write_bag(tmp_path / "bag"))
    record = read_record(folder)
    assert row["result"] == "ok"
    assert set(record.means) == {"vision", "root_view", "bead", "cap"}
    assert {frame.caption for frame in record.frames} == {"vision", "root_view"}
    outlined = {name for s in read_steps(folder) for name in s.senses if s.senses[name].profile_mm}
    assert outlined == {"bead", "cap"}


@pytest.mark.parametrize(
    ("sense", "faults"),
    [("root_view", {"root_camera": "burn_through"}), ("cap", {"cap": "humping"})],
)
def test_a_finding_names_the_sense_that_made_it(weld, recipe, tmp_path, sense, faults):
    row, folder = replayed(weld, recipe, write_bag(tmp_path / "bag", **faults))
    assert row["result"] == "not_ok"
    assert {finding.senses for finding in read_record(folder).findings} == {(sense,)}


def test_one_camera_never_stands_in_for_another(weld, recipe, tmp_path):
    row, _ = replayed(weld, recipe, write_bag(tmp_path / "bag", root_camera=None))
    assert (row["result"], "root_view is silent" in row["reason"]) == ("not_decidable", True)


def test_each_sense_is_taught_by_itself(weld, recipe, tmp_path):
    recipe.write_text(RECIPE.replace("model: sim-vision", "required: true"))
    bags = [write_bag(tmp_path / str(seed), seed) for seed in (10, 20, 30)]
    job = tmp_path / "job.yaml"
    rows = weld("teach", *bags, "--recipe", recipe, "-o", job, "--json").rows
    assert [row["result"] for row in rows] == ["ok"] * 3
    taught = load_recipe(job)
    assert taught.cap.width_mm == pytest.approx(8, abs=0.5)
    assert taught.root_view.regions
    assert set(taught.root_view.looks.values()).isdisjoint(taught.vision.looks.values())
    row, _ = replayed(weld, job, write_bag(tmp_path / "bad", root_camera="burn_through"))
    assert (row["result"], "root_view" in row["reason"]) == ("not_ok", True)


def test_nodes_and_topics_follow_the_names(recipe):
    layout = Layout(RecipeBook.load(recipe))
    assert {"root_camera_camera", "root_view_roi_splitter", "cap_bead_geometry"} < set(
        all_nodes(layout)
    )
    takes = [step.takes.name for step in layout.senses["root_view"].steps]
    assert takes == ["root/image_raw", "weld/image/root_camera", "weld/regions/root_view"]
    assert layout.sensors["cap"].topic.name == "cap/profile"


def test_an_added_section_is_read_as_forgivingly_as_any(tmp_path):
    (tmp_path / "r.yaml").write_text("Cap:\n  Kind: Bead\n  Lag_mm: 2,5\n  joint: Butt\n")
    cap = load_recipe(tmp_path / "r.yaml", {"cap.required": False}).cap
    assert (cap.lag_mm, cap.joint, cap.required) == (2.5, "butt", False)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("cap: {lag_mm: 3}", ":1: cap is not a key.*needs a kind"),
        ("cap: {kind: laser}", ":1: cap.kind is 'laser'.*bead"),
        ("cap:\n  kind: bead\n  lag: 3", ":3: cap.lag is not a key.*'lag_mm'"),
        ("bead: {kind: vision}", "bead.kind"),
        ("my cap: {kind: bead}", "no name for a section"),
        ("seam: {kind: vision}", "taken"),
        ("top: {kind: vision, camera: bead}", "'bead', which is no sensor's section"),
        ("cap: {kind: bead, topic: audio}", "both have the topic 'audio'"),
        ("supervisor: {sense_holds_s: {cap: 1}}", "'cap', which is no sense"),
        ("regions: {a: {}}\nvision: {regions: {b: {}}}", "keep one"),
    ],
)
def test_a_wrong_section_is_refused_with_the_cause(tmp_path, text, message):
    (tmp_path / "r.yaml").write_text(text)
    with pytest.raises(InputError) as refusal:
        Layout(RecipeBook.load(tmp_path / "r.yaml"))
    assert re.search(message, str(refusal.value))


def test_a_job_may_add_a_sense(tmp_path):
    (tmp_path / "one.yaml").write_text("name: one")
    (tmp_path / "two.yaml").write_text("cap: {kind: bead}")
    (tmp_path / "cell.yaml").write_text(json.dumps({"jobs": {1: "one.yaml", 2: "two.yaml"}}))
    book = RecipeBook.load(tmp_path / "cell.yaml", {"cap.lag_mm": 4})
    assert "cap" in Layout(book).sensors
    assert ("cap" in book.of(1).senses, book.of(2).cap.lag_mm) == (False, 4)
