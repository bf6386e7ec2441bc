"""The tutorial's commands work as it says, and the manual's links lead somewhere."""

import re
import shlex
import subprocess
import time
from pathlib import Path
from urllib.error import URLError
from urllib.request import urlopen

import pytest
from ports import free_port

ROOT = Path(__file__).parents[3]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
_CODE = re.compile(r"^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)


def tutorial_blocks():
    blocks = _CODE.findall((ROOT / "docs" / "tutorial.md").read_text())
    commands = [text for language, text in blocks if language == "bash" and "weld " in text]
    # That one serves until it is ended, and has a test of its own.
    return [text for text in commands if not text.startswith("weld console")]


def shell(script, folder):
    command = ["bash", "-e", "-c", script]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


@pytest.fixture(scope="module")
def offline_steps(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tutorial")
    home = f"export WELD_HOME={shlex.quote(str(folder / 'home'))}\n"
    done = [shell(home + block, folder) for block in tutorial_blocks()[:-2]]
    assert [step.returncode for step in done] == [0] * 3, [step.stderr for step in done]
    return folder, [step.stdout for step in done]


def test_the_tutorial_teaches_a_job_that_passes_a_good_weld_and_stops_a_bad_one(offline_steps):
    folder, (_, taught, replayed) = offline_steps
    assert re.search(r"scrap/1 +bad +yes", taught)
    assert re.search(r"fresh/1 +1 +ok", replayed)
    assert re.search(r"scrap/1 +1 +not_ok", replayed)
    assert (folder / "reports" / "index.html").is_file()


def test_the_tutorials_console_lists_both_welds(offline_steps):
    (words,) = re.findall(r"^weld console.*", (ROOT / "docs" / "tutorial.md").read_text(), re.M)
    port = free_port()
    command = [*shlex.split(words), "--port", str(port)]
    with subprocess.Popen(command, cwd=offline_steps[0], stdout=subprocess.PIPE) as console:
        try:
            assert console.stdout.readline()
            while not all(part in history(port) for part in ("sim-6", "sim-7")):
                assert console.poll() is None
                time.sleep(0.2)
        finally:
            console.terminate()


def history(port):
    try:
        with urlopen(f"http://127.0.0.1:{port}/history") as page:
            return page.read().decode()
    except URLError:
        return ""


def test_the_tutorials_cell_is_stopped_and_acknowledged(offline_steps, live, graph, monkeypatch):
    folder, _ = offline_steps
    run, acknowledge = tutorial_blocks()[-2:]
    monkeypatch.chdir(folder)
    Path(live.write_recipe(folder, str(folder / "job"))).replace("job.yaml")
    controller = graph.observe()
    graph.keep(live.Program([*shlex.split(run), f"console_port:={free_port()}"]))
    controller.until(latched=True)
    live.wait_for(lambda: shell(acknowledge, folder).returncode == 0, "the acknowledgement")
    live.wait_for(lambda: controller.welds, "a verdict")
    first_stop = next(n for n, command in enumerate(controller.commands) if command.latched)
    live.wait_for(lambda: any(c.permit for c in controller.commands[first_stop:]), "the permit")


def anchors(page):
    headings = re.findall(r"^#+ (.*)", _CODE.sub("", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_each_link_leads_to_a_file_and_its_heading(page):
    broken = []
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", _CODE.sub("", page.read_text())):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert broken == []
