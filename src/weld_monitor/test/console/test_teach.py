"""From reviews to a taught recipe, and that recipe's way into a running cell."""

import json
import re
import time
from datetime import datetime, timezone
from pathlib import Path

import pytest
from made_records import write_record

from weld_monitor.app.graph import Options, processes
from weld_monitor.app.launcher import Runner
from weld_monitor.app.recipe_book import RecipeBook
from weld_monitor.app.recipe_choice import Choice, Choices, ChoiceWatcher
from weld_monitor.app.recipe_file import load_recipe
from weld_monitor.console.lesson import Lesson, Order
from weld_monitor.console.lesson_process import run
from weld_monitor.console.trials import begin_trial, trials_on
from weld_monitor.core import paths, topics
from weld_monitor.core.bus import Bus
from weld_monitor.core.decisions import PartSummary, Phase, WeldCommand
from weld_monitor.core.errors import InputError
from weld_monitor.recordings.labels import read_spans
from weld_monitor.recordings.opening import open_recording
from weld_monitor.records import search
from weld_monitor.records.index import RecordIndex
from weld_monitor.samples import Header
from weld_monitor.training.vision.layouts import find_recordings

SENSES = ("vision", "bead", "sound", "electrical", "cell")


def record_weld(weld, root, number, scenario):
    """A simulated bag, and a record that names it."""
    bag = root / "bags" / f"weld{number}"
    assert weld("simulate", scenario, "-o", bag, "--seconds", 4, "--seed", number).code == 0
    (bag / "labels.csv").unlink(missing_ok=True)
    started = datetime.fromtimestamp(open_recording(bag).start_ns / 1e9 + 0.5, timezone.utc)
    cause = "" if scenario == "good" else scenario
    sizes = {"duration_s": 4.0, "length_mm": 40.0}
    return write_record(root, number, started, cause, bag=f"bags/{bag.name}", **sizes)


def test_a_recipe_is_taught_from_drawn_regions_and_compared_on_reviews(page, serve, weld, tmp_path):
    for number in range(1, 4):
        record_weld(weld, tmp_path, number, "good")
    bad = record_weld(weld, tmp_path, 4, "burn_through")
    client = serve(tmp_path, "sim")
    review = {"verdict": "defect", "defect": "burn through", "by": "Eva"}
    stretch = {"start_mm": 2, "end_mm": 30}
    assert client.ask(f"/review?record={bad.relative_to(tmp_path)}", review | stretch).status == 303
    (tmp_path / "saved.csv").write_text(client.ask("/review/labels.csv").text)
    (span,) = read_spans(tmp_path / "saved.csv")
    assert (span.label, span.start_s, span.end_s) == ("burn_through", 0.7, 3.5)
    score = weld("replay", span.bag, "--recipe", "sim", "--score", "--json").rows[-1]
    assert (score["faulty"], score["missed"]) == (1, 0)

    page.goto(client.url + "teach")
    assert page.locator("input:checked").count() == 3
    page.click("text=Next: regions")
    frame = page.locator(".frame").bounding_box()
    for share, button in (0.25, page.mouse.down), (0.75, page.mouse.up):
        page.mouse.move(frame["x"] + share * frame["width"], frame["y"] + share * frame["height"])
        button()
    page.get_by_label("Name", exact=True).fill("pool")
    page.get_by_label("Width").fill("60")
    page.get_by_label("Name of the new recipe").fill("second")
    page.get_by_label("Your name").fill("Eva")
    page.get_by_role("button", name="Teach").click()
    page.wait_for_selector("progress")
    page.wait_for_selector("h2 >> text=/What it can detect|Not finished/", timeout=240_000)
    assert re.search(r"Defects caught\s+1 of 1\s+1 of 1", page.inner_text("main"))
    pool = load_recipe(Lesson("second").recipe).vision.regions["pool"]
    assert (pool.x, pool.width, pool.height) == pytest.approx((0.25, 0.6, 0.5), abs=0.01)
    assert client.ask("/teach/regions?weld=" + str(bad.relative_to(tmp_path))).status == 400


def test_reviews_train_a_classifier(serve, weld, tmp_path):
    root, defect = tmp_path / "records", {"defect": "burn through", "start_mm": 28, "end_mm": 38}
    scenarios = ["good", "burn_through"] * 3
    records = [record_weld(weld, root, n, scenario) for n, scenario in enumerate(scenarios, 1)]
    for given in (root, root / "bags"):
        assert "review welds" in weld("train", "vision", given, "-o", tmp_path / "model").err
    client = serve(root, "sim")
    for record, verdict in zip(records, ["good", "defect"] * 2 + ["good"], strict=False):
        review = {"verdict": verdict, "by": "Eva", **defect}
        assert client.ask(f"/review?record={record.relative_to(root)}", review).status == 303
    for file in (root / "bags/weld5").iterdir():
        if file.name != "labels.csv":
            file.unlink()  # as the quota does
    (exported := tmp_path / "exported.csv").write_text(client.ask("/review/labels.csv").text)

    for given in (exported, root, root / "bags"):
        found = sorted((one.path.name, *one.labels) for one in find_recordings([given]))
        assert found == [(f"weld{n}", scenario) for n, scenario in enumerate(scenarios[:4], 1)]
    pytest.importorskip("torch")
    quick = ("--architecture", "basic", "--size", "48x32", "--epochs", 4, "--frames-per-run", 10)
    (row,) = weld("train", "vision", root, "-o", tmp_path / "model", *quick, "--json").rows
    assert row["classes"] == ["good", "burn_through"]


@pytest.fixture
def choose(monkeypatch, tmp_path):
    monkeypatch.setenv("WELD_RUN_FOLDER", str(tmp_path / "run"))

    def choices(recipe="sim", shadow=False):
        given = {"recipe": str(recipe), "shadow": shadow, "rehearsal": False}
        return Choices(RecipeBook.load(recipe), "/", given)

    return choices


def test_a_change_waits_for_the_weld_the_stop_and_the_part(choose):
    choose().ask(Choice(shadow=True))
    bus = Bus()
    bus.add("watcher", watcher := ChoiceWatcher(bus, choose(), grants=True))

    def part(finished):
        return topics.PART, PartSummary(Header(), "P", 0, False, finished, "ok", "", (), (), ())

    welding, stopped = WeldCommand(phase=Phase.MAIN), WeldCommand(latched=True)
    commands = [(topics.COMMAND, command) for command in (welding, stopped, WeldCommand())]
    for now_s, (topic, item) in enumerate([*commands[:2], part(False), commands[2], part(True)]):
        assert not watcher.has_changed
        bus.publish(topic, item, now_s)
        bus.tick(now_s)
    assert watcher.has_changed
    assert choose().shadow


def test_a_choice_replaces_one_job_and_ends_when_the_launched_recipe_changes(choose, tmp_path):
    cell, new = tmp_path / "cell.yaml", tmp_path / "new.yaml"
    cell.write_text("jobs: {1: sim, 2: sim}")
    with pytest.raises(InputError, match="no recipe at"):
        choose(cell).ask(Choice(taught={2: str(new)}))
    new.write_text("name: new")
    choose(cell).ask(Choice(taught={2: str(new)}))
    choose(cell).grant()
    assert [recipe.name for recipe in choose(cell).book({}).by_job.values()] == ["sim", "new"]
    assert not choose(cell, shadow=True).made
    new.unlink()
    with pytest.raises(InputError, match="chosen in the console"):
        choose(cell).book({})
    cell.write_text("jobs: {1: sim, 2: sim, 3: sim}")
    assert not choose(cell).made


def finish_lesson(name, recipe):
    lesson = Lesson(name)
    paths.write_atomically(lesson.recipe, Path(recipe).read_bytes())
    order = Order(by="Eva", job=1, good=[], reviewed=[])
    (lesson.folder / "order.json").write_text(order.model_dump_json())
    lesson.note({"account": {"sensitivities": {}, "good": [], "notes": []}, "compared": {}})


def test_a_recipe_on_trial_stops_nothing_while_the_current_one_guards(page, live, tmp_path):
    patient = {sense: {"timeout_s": 8} for sense in SENSES}
    (tmp_path / "new").mkdir()
    strict = patient | {"electrical": {"timeout_s": 8, "max_current_a": 197}}
    strict["supervisor"] = {"reactions": {"current": "stop"}}
    finish_lesson("strict", live.write_recipe(tmp_path / "new", **strict))
    recipe = live.write_recipe(tmp_path, records={"bags": True}, **patient)
    scenarios = "burn_through,good,burn_through"
    options = Options(recipe, sim=True, scenarios=scenarios, console=True, console_port="0")
    log = tmp_path / "log"
    with live.Graph() as graph, log.open("wb") as file, Runner(processes(options), log=file):
        observer = graph.observe()
        url = live.wait_for(lambda: re.search(r"console is at (\S+)", log.read_text()), "it")[1]
        observer.until(latched=True, phase=Phase.IDLE)
        page.goto(f"{url}teach/lesson?name=strict")
        page.get_by_label("Your name").fill("Eva")
        page.keyboard.press("Enter")
        page.wait_for_selector("text=keeps guarding the cell")
        live.wait_for(lambda: observer.call("weld/acknowledge").success, "the senses")
        page.wait_for_selector(".figures >> text=2 of 2", timeout=400_000)
        assert re.search(r"1\s+Only the new stops", page.inner_text(".figures"))
        assert "above its limit of 197 A" in page.inner_text("tr:has-text('sim-1001')")
        last = observer.commands[-1]
        assert (last.weld, last.latched, last.cause) == (3, True, "burn_through")
        assert not any(command.latched for command in observer.commands if command.weld == 2)
        assert len({(command.sender, command.shadow) for command in observer.commands}) == 1
        page.get_by_label("Your name").fill("Otto")
        page.keyboard.press("Enter")
        page.wait_for_selector("text=Ended by Otto")


def test_a_trial_outlasts_its_console_and_says_what_it_could_not_try(serve, tmp_path):
    finish_lesson("second", paths.RECIPES / "sim.yaml")
    begin_trial(Lesson("second"), tmp_path, "Eva")
    write_record(tmp_path, 1, datetime.now(timezone.utc), job=1)
    write_record(tmp_path, 2, datetime.now(timezone.utc), job=2)
    client = serve(tmp_path)
    text = client.ask("/teach/trial?number=1").text
    assert "0 of 1" in text and "1 of these welds had no recording" in text
    assert client.ask("/teach/use?name=second", {"mode": "trial", "by": "Otto"}).status == 303
    assert [each.ended_by for each in trials_on(tmp_path)] == ["", "Otto"]
    assert client.ask("/teach/use?name=second", {"mode": "live", "by": "Otto"}).status == 400


def test_a_trial_leaves_the_gpu_alone_and_tells_of_a_bag_with_gaps(serve, weld, tmp_path):
    on_gpu = (paths.RECIPES / "sim.yaml").read_text() + "\ninference: {backend: tensorrt}\n"
    (tmp_path / "gpu.yaml").write_text(on_gpu)
    finish_lesson("second", tmp_path / "gpu.yaml")
    trial = begin_trial(Lesson("second"), tmp_path, "Eva")
    assert weld("simulate", "good", "-o", tmp_path / "bags" / "one", "--seconds", 3).code == 0
    fields = {"job": 1, "bag": "bags/one", "gaps": ("the bag lacks 3 messages",)}
    write_record(tmp_path, 1, datetime.now(timezone.utc), "porosity", **fields)
    client, deadline_s = serve(tmp_path), time.monotonic() + 400
    while not trial.tried() and time.monotonic() < deadline_s:
        time.sleep(0.1)
    (tried,) = trial.tried().values()
    assert tried.new.result == "ok"
    assert "The bag lacks 3 messages" in client.ask("/teach/trial?number=1").text


def test_a_trial_judges_each_pass_of_a_seam_by_its_own_limits(serve, weld, tmp_path):
    passes = [{"name": 1}, {"name": 1, "electrical": {"max_current_a": 197}}]
    recipe = load_recipe("sim").model_dump(mode="json", exclude_unset=True) | {"seams": passes}
    (tmp_path / "passes.yaml").write_text(json.dumps(recipe))
    finish_lesson("second", tmp_path / "passes.yaml")
    trial = begin_trial(Lesson("second"), tmp_path, "Eva")
    assert weld("simulate", "good", "-o", tmp_path / "bags" / "one", "--seconds", 3).code == 0
    for number, part in enumerate("AAB", 1):
        fields = {"job": 1, "part": part, "seam": "1", "bag": "bags/one"}
        write_record(tmp_path, number, datetime.now(timezone.utc), **fields)
    serve(tmp_path)
    deadline_s = time.monotonic() + 400
    while len(trial.tried()) < 3 and time.monotonic() < deadline_s:
        time.sleep(0.1)
    is_above = ["limit of 197 A" in each.new.reason for each in trial.tried().values()]
    assert is_above == [False, True, False]


def test_a_repair_counts_as_the_pass_that_it_redoes(tmp_path):
    for number, repairs in enumerate([0, 0, 2, 3, 0], 1):
        write_record(tmp_path / "records", number, part="A", repairs=repairs)
    index = RecordIndex(tmp_path / "records", tmp_path)
    index.scan()
    welds = reversed(search.welds(index, search.Selection(), 5))
    assert [search.earlier_passes(index, weld) for weld in welds] == [0, 1, 1, 1, 2]


def test_a_recipe_goes_into_shadow_use_and_back(page, live, tmp_path, weld_home):
    recipe = live.write_recipe(tmp_path, **{sense: {"timeout_s": 8} for sense in SENSES})
    finish_lesson("second", recipe)
    options = Options(recipe, sim=True, scenarios="good", console=True, console_port="0")
    log = tmp_path / "log"
    with live.Graph() as graph, log.open("wb") as file, Runner(processes(options), log=file):
        observer = graph.observe()
        url = live.wait_for(lambda: re.search(r"console is at (\S+)", log.read_text()), "it")[1]
        page.goto(f"{url}teach/lesson?name=second")
        page.get_by_label("Alone, in shadow").check()
        assert page.is_visible("text=No recipe will guard this cell")
        page.get_by_label("Your name").fill("Eva")
        page.get_by_role("button", name="Start").click()
        assert "nothing stops this cell" in page.inner_text("[role=alert]")
        assert not page.is_visible("#shadow")
        page.go_back()
        page.get_by_label("Alone, in shadow").check()
        page.get_by_label("I accept that").check()
        page.get_by_label("Your name").fill("Eva")
        page.get_by_role("button", name="Start").click()
        page.wait_for_selector("#in-use >> text=second, in shadow")
        assert "nothing stops this cell" in page.inner_text("#shadow")
        observer.until(shadow=True, phase=Phase.MAIN)
        page.get_by_label("Your name").fill("Otto")
        page.click("text=Go back")
        page.wait_for_selector("#in-use >> text=The launched recipe, live")
        observer.until(shadow=False, permit=True)
        assert not page.is_visible("#shadow")
        assert re.search(r"Otto.*Eva", page.inner_text("[aria-label='In use']"), re.S)
    records = [path.read_text() for path in weld_home.glob("rehearsals/*/*/record.json")]
    assert any('"name": "second"' in text and '"shadow": true' in text for text in records)


def test_a_lesson_can_be_cancelled_and_a_dead_one_is_not_shown_as_running(tmp_path, weld):
    record_weld(weld, tmp_path, 1, "good")
    order = Order(by="Eva", job=1, good=[tmp_path / "bags" / "weld1"], reviewed=[])
    lesson = Lesson("first")
    paths.write_atomically(lesson.start, b"name: start")
    (lesson.folder / "order.json").write_text(order.model_dump_json())
    assert "ended before it was done" in lesson.state()["error"]
    lesson.cancel_mark.touch()
    run(lesson)
    assert lesson.state() == {"error": "It was cancelled."}
    assert not lesson.recipe.exists()
    with pytest.raises(InputError, match="Name the recipe"):
        Lesson("../first")
