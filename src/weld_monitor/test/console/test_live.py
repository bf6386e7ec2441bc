"""The live page, against real nodes and the simulated cell."""

import json
import re
import signal
import subprocess
import sys

import pytest

from weld_monitor.app.graph import BAD_INPUT, Options, processes
from weld_monitor.app.launcher import Runner
from weld_monitor.app.recipe_book import RecipeBook
from weld_monitor.console.live import LiveCell
from weld_monitor.console.wording import banner
from weld_monitor.core import topics
from weld_monitor.core.bus import Bus
from weld_monitor.core.decisions import Action, Finding, Phase, WeldCommand, WeldSummary
from weld_monitor.records.record import read_record
from weld_monitor.samples import Header

SENSES = ("vision", "bead", "sound", "electrical", "cell")
PLAY = """async () => {
    const clip = Object.assign(document.querySelector("video"), {muted: true});
    await clip.play();
    return clip.videoWidth;
}"""


def command(*words):
    done = subprocess.run(
        [sys.executable, "-m", "weld_monitor", *words, "--json"], capture_output=True, text=True
    )
    return done.returncode, json.loads(done.stdout or "null") or done.stderr


@pytest.fixture
def cell(live, tmp_path):
    """A cell whose first weld burns through, and the address of its console."""
    recipe = live.write_recipe(tmp_path, **{sense: {"timeout_s": 8} for sense in SENSES})
    options = Options(recipe, sim=True, scenarios="burn_through", console=True, console_port="0")
    log = tmp_path / "log"
    with log.open("wb") as file, Runner(processes(options), log=file) as runner:
        found = live.wait_for(lambda: re.search(r"console is at (\S+)", log.read_text()), "its URL")
        yield runner, found[1]


def test_a_stop_is_shown_explained_and_cleared_and_a_lost_link_is_never_green(
    page, cell, live, weld_home
):
    runner, url = cell
    with live.Graph() as graph:
        observer = graph.observe()
        stopped = observer.until(latched=True, phase=Phase.IDLE).weld
        live.wait_for(lambda: not observer.node.count_subscribers("/weld/view/vision"), "rest")
        page.goto(url)
        page.wait_for_selector("[data-state=stopped] >> text=Check the gap")
        page.wait_for_selector("[data-sense=vision] img[src*='frame-']")
        page.wait_for_selector("[data-sense=bead][data-health=good]")
        page.wait_for_selector("[data-sense=vision] >> text=Found the defect")
        assert "196 to 224" in page.inner_text("[data-sense=electrical]")
        assert page.evaluate("document.documentElement.scrollHeight") == 600
        code, status = command("status", "--timeout", "60")
        assert (code, status["permit"], status["latched"]) == (0, False, True)
        assert status["cause"] == "burn_through"

        page.get_by_role("button", name="Acknowledge").press("Enter")
        observer.until(latched=False, phase=Phase.MAIN)
        first = min(weld_home.glob(f"rehearsals/*/*weld{stopped:04d}*/record.json")).parent
        (heard,) = live.wait_for(lambda: read_record(first).acknowledgements, "the record")
        assert (heard.source, heard.accepted) == ("console", True)

        runner.children["console"].send_signal(signal.SIGSTOP)
        page.wait_for_selector("[data-state=no_link]")
        assert observer.until(latched=True, phase=Phase.IDLE).cause == "burn_through"
        runner.children["console"].send_signal(signal.SIGCONT)
        page.wait_for_selector("[data-state=stopped]")

        runner.children["senses"].send_signal(signal.SIGSTOP)
        page.wait_for_selector("[data-sense=vision] >> text=Silent")
        page.click("#acknowledge")
        page.wait_for_selector("#answer >> text=is silent")
        code, answer = command("acknowledge", "--timeout", "60")
        assert (code, "is silent" in answer["detail"]) == (1, True)
        runner.children["senses"].send_signal(signal.SIGCONT)

        runner.children["supervisor"].send_signal(signal.SIGSTOP)
        page.wait_for_selector("text=The monitor does not answer")
        runner.children["supervisor"].send_signal(signal.SIGCONT)

        page.goto(f"{url}history/weld?record={first.parent.name}/{first.name}")
        page.wait_for_selector("video")
        assert page.evaluate(PLAY) > 0

        page.close()
        live.wait_for(lambda: not observer.node.count_subscribers("/weld/view/vision"), "rest")
        runner.children["console"].kill()
        live.wait_for(lambda: command("acknowledge", "--timeout", "60")[0] == 0, "the senses")
        observer.until(permit=True)
        assert runner.poll() is None


def test_status_says_when_no_monitor_answers(live):
    code, message = command("status", "--namespace", "nobody", "--timeout", "0.2")
    assert (code, "no monitor answered" in message) == (2, True)


def test_a_console_that_refuses_its_settings_does_not_end_the_run():
    console = processes(Options(console=True))[-1]
    assert console.is_done(BAD_INPUT)
    assert not console.ends_run(BAD_INPUT)


def test_a_shadow_monitor_that_cannot_judge_is_not_shown_as_ready_or_welding():
    fields = {"action": Action.CONTINUE, "permit": True, "shadow": True, "cause": "sensor_fault"}
    assert banner(WeldCommand(**fields)).word == "Not ready"
    assert banner(WeldCommand(**fields, phase=Phase.MAIN)).word == "Warning"


@pytest.mark.parametrize(("reaction", "word"), [("adjust", "Warning"), ("record", "Welding")])
def test_a_weld_does_not_turn_green_again_once_its_defect_has_passed(reaction, word):
    cell = LiveCell(Bus(), RecipeBook.load("sim"), None)
    cell.command = lambda: WeldCommand(
        action=Action.CONTINUE, permit=True, phase=Phase.MAIN, weld=1
    )
    passed = Finding("undercut", False, ("bead",), reaction, 10.0, 14.0, 1.0, "seen")
    weld = WeldSummary(
        Header(), 1, 1, "P", "", False, False, "not_decidable", "", 3, 30, findings=(passed,)
    )
    cell.inputs[topics.LATEST_SUMMARY](weld, 0.0)
    assert cell.state()["banner"]["word"] == word


@pytest.mark.parametrize(("sensor_fault", "kind"), [(False, "defect"), (True, "doubt")])
def test_seam_that_a_sensor_did_not_see_is_not_drawn_as_a_defect(sensor_fault, kind):
    cell = LiveCell(Bus(), RecipeBook.load("sim"), None)
    cell.command = lambda: WeldCommand(latched=True, weld=1)
    stop = Finding("any", sensor_fault, ("vision",), "stop", 10.0, 14.0, 1.0, "")
    weld = WeldSummary(Header(), 1, 1, "P", "", False, True, "not_ok", "", 3, 30, findings=(stop,))
    cell.inputs[topics.LATEST_SUMMARY](weld, 0.0)
    assert [each["kind"] for each in cell.state()["seam"]["findings"]] == [kind]
