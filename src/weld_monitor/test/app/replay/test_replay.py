import json
import multiprocessing
import os
import re
import shutil
import subprocess
import sys
import time
import tracemalloc
from contextlib import closing
from dataclasses import replace

import pytest
from dying_worker import dies_once

from weld_monitor.app.recipe_book import RecipeBook
from weld_monitor.app.replay.batch import replay_locally, replay_on_cluster
from weld_monitor.app.replay.task import Task, replay
from weld_monitor.bags.samples import read_samples
from weld_monitor.bags.writer import BagWriter
from weld_monitor.cli.main import main
from weld_monitor.core.errors import InputError
from weld_monitor.messages.codec import encode
from weld_monitor.recordings.labels import read_spans
from weld_monitor.samples import Frame, Header
from weld_monitor.sim.bag import TOPICS

SECONDS = 5
LAP_S = SECONDS + 1.2  # with the run-out
SCENARIOS = ("burn_through", "camera_loss", "good")
SIM = ("--recipe", "sim", "--json", "--workers", 1)


@pytest.fixture(scope="module")
def bags(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bags")
    for scenario in SCENARIOS:
        options = ["--seed", "2001", "--seconds", str(SECONDS)]
        assert main(["simulate", scenario, "-o", str(folder / scenario), *options]) == 0
    return folder


def rewrite(source, target, laps=1, stamp=None, spoil=None, rename=None):
    with BagWriter(target) as bag:
        for lap in range(laps):
            for index, (at_s, sample) in enumerate(read_samples(source, list(TOPICS))):
                if stamp:
                    sample = replace(sample, header=Header(stamp(index, sample.header.stamp_ns)))
                type_name, data = encode(sample)
                if spoil and isinstance(sample, Frame) and index % spoil == 1:
                    data = data[:100]
                for topic in (rename or {}).get(type(sample), [TOPICS[type(sample)].lstrip("/")]):
                    bag.write(f"/{topic}", type_name, round((lap * LAP_S + at_s) * 1e9), data)
    return target


def test_the_three_outcomes_with_their_records(weld, bags, tmp_path):
    weld("replay", bags / "good", *SIM, "-o", tmp_path)
    burnt, blind, good = weld("replay", bags, *SIM, "-o", tmp_path).rows
    onset_s = read_spans(bags / "burn_through")[-1].start_s
    assert (good["result"], good["stop_s"]) == ("ok", None)
    assert (burnt["result"], blind["result"]) == ("not_ok", "not_decidable")
    assert 0 < burnt["stop_s"] - onset_s <= 0.1
    assert 0 < blind["stop_s"] - onset_s <= 0.3
    assert burnt["reason"].startswith("burn_through")
    assert "vision is silent" in blind["reason"]
    assert len(list(tmp_path.rglob("record.json"))) == 3
    assert "burn_through" in (tmp_path / "index.html").read_text()
    assert "give -o a folder" in weld("replay", bags, *SIM, "-o", tmp_path / "index.html").err


def test_one_bad_bag_does_not_end_the_batch(weld, bags, tmp_path):
    (tmp_path / "junk.mcap").write_bytes(b"not a bag")
    outcome = weld("replay", tmp_path / "junk.mcap", bags / "good", *SIM)
    results = [json.loads(line)["result"] for line in outcome.out.splitlines()]
    assert (outcome.code, results) == (2, ["not_decidable", "ok"])
    alone = weld("replay", tmp_path / "nothing", *SIM)
    assert (alone.code, alone.out, alone.err.count("\n")) == (2, "", 1)


@pytest.fixture
def cluster():
    """The address of a scheduler with two workers, which come back if they are killed."""
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as local:
        yield local.scheduler_address


def test_cores_and_a_cluster_give_the_same_results(weld, bags, cluster):
    alone = weld("replay", bags, *SIM).rows
    assert weld("replay", bags, *SIM, "--workers", 2).rows == alone
    assert weld("replay", bags, *SIM, "--cluster", cluster).rows == alone


def replay_afresh(*words, before=""):
    """Only a process that has opened no model yet judges frames on a second core."""
    script = (
        "import os, sys\n"
        "from weld_monitor.cli.main import main\n"
        "os.register_at_fork(after_in_parent=lambda: print('forked', file=sys.stderr))\n"
        f"{before}\n"
        "sys.exit(main(sys.argv[1:]))"
    )
    command = [sys.executable, "-c", script, "replay", *map(str, words), "--workers", "2"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert "forked" in done.stderr or sys.platform != "linux"
    return done


def test_a_second_core_changes_no_result_and_no_record(weld, bags, tmp_path):
    bag = rewrite(bags / "burn_through", tmp_path / "bag", spoil=41)
    (row,) = weld("replay", bag, *SIM, "-o", tmp_path / "one").rows
    assert row["dropped"] and row["result"] == "not_ok"
    assert json.loads(replay_afresh(bag, *SIM, "-o", tmp_path / "two").stdout) == row
    one, two = (
        [file.read_bytes() for file in sorted((tmp_path / name).rglob("*.jpg"))]
        for name in ("one", "two")
    )
    assert one and one == two


def test_a_bag_is_replayed_again_if_the_process_of_its_frames_dies(bags):
    dies = "os.register_at_fork(after_in_child=lambda: os._exit(1))"
    assert json.loads(replay_afresh(bags / "good", *SIM, before=dies).stdout)["result"] == "ok"


def test_a_model_that_the_second_core_lacks_is_named(bags, tmp_path):
    (tmp_path / "job.yaml").write_text("vision: {model: absent}\n")
    done = replay_afresh(bags / "good", "--recipe", tmp_path / "job.yaml")
    assert done.returncode == 2
    assert "absent" in done.stderr and "Traceback" not in done.stderr


def test_an_interrupted_batch_goes_on_where_it_was(weld, bags, tmp_path, monkeypatch, weld_home):
    shutil.copytree(bags, tmp_path / "bags")
    command = "replay", tmp_path / "bags", *SIM, "-o", tmp_path / "out"
    replayed, interrupt_at = [], ["good"]

    def replay_each(tasks, workers):
        for task in tasks:
            if task.path.name in interrupt_at:
                raise KeyboardInterrupt
            replayed.append(task.path.name)
            yield replay(task)

    monkeypatch.setattr("weld_monitor.app.replay.batch.replay_locally", replay_each)
    assert weld(*command).code == 130
    (journal,) = (weld_home / "batches").iterdir()
    journal.write_text(journal.read_text() + '\n["cut sho')
    os.utime(next((tmp_path / "bags" / "camera_loss").glob("*.mcap")), (0, 0))
    replayed.clear()
    interrupt_at.clear()
    rows = weld(*command).rows
    assert replayed == ["camera_loss", "good"]
    assert len(list((tmp_path / "out").rglob("record.json"))) == 3
    assert not journal.exists()
    assert weld(*command).rows == rows
    assert replayed[2:] == list(SCENARIOS)


@pytest.mark.parametrize("on_dask", [False, True])
def test_a_killed_worker_loses_no_result_and_doubles_no_record(bags, tmp_path, request, on_dask):
    book = RecipeBook.load("sim")
    tasks = [Task(bags / name, book, records_folder=tmp_path / name) for name in SCENARIOS]
    if on_dask:
        outcomes = list(replay_on_cluster(tasks, request.getfixturevalue("cluster"), dies_once))
    else:
        outcomes = list(replay_locally(tasks, 2, dies_once))
    assert [len(outcome.welds) for outcome in outcomes] == [1, 1, 1]
    assert (tmp_path / "camera_loss.tried").exists()
    assert len(list(tmp_path.rglob("record.json"))) == 3


def test_a_batch_on_a_cluster_goes_on_where_it_was(weld, bags, cluster, monkeypatch, caplog):
    def interrupted(tasks, address):
        with closing(replay_on_cluster(tasks, address)) as outcomes:
            yield next(outcomes)
        raise KeyboardInterrupt

    command = "replay", bags, *SIM, "--cluster", cluster
    with monkeypatch.context() as patch:
        patch.setattr("weld_monitor.app.replay.batch.replay_on_cluster", interrupted)
        assert weld(*command).code == 130
    assert [row["result"] for row in weld(*command).rows] == ["not_ok", "not_decidable", "ok"]
    assert "going on after 1 of 3" in caplog.text


@pytest.mark.parametrize(
    "stamp",
    [lambda _, ns: 0, lambda index, ns: ns - 10**8 * index, lambda _, ns: ns + 37 * 10**9],
    ids=["zero", "going back", "37 s off"],
)
def test_wrong_stamps_cause_no_stop(weld, bags, tmp_path, stamp):
    (row,) = weld("replay", rewrite(bags / "good", tmp_path / "bag", stamp=stamp), *SIM).rows
    assert (row["result"], row["stop_s"]) == ("ok", None)


def test_a_bag_that_loops_gives_the_same_verdict_each_time(weld, bags, tmp_path):
    rows = weld("replay", rewrite(bags / "burn_through", tmp_path / "bag", laps=3), *SIM).rows
    assert [row["result"] for row in rows] == ["not_ok"] * 3
    stops = [row["stop_s"] - lap * LAP_S for lap, row in enumerate(rows)]
    assert stops == pytest.approx([stops[0]] * 3, abs=0.001)


def test_a_longer_bag_takes_no_more_memory(bags, tmp_path):
    def peak(laps):
        task = Task(rewrite(bags / "good", tmp_path / str(laps), laps), RecipeBook.load("sim"))
        tracemalloc.start()
        assert len(replay(task).welds) == laps
        _, highest = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return highest

    short = peak(1)
    assert peak(4) < 1.3 * short


def test_bad_frames_are_counted_and_dropped(weld, bags, tmp_path):
    (row,) = weld("replay", rewrite(bags / "good", tmp_path / "bag", spoil=41), *SIM).rows
    assert (row["result"], row["dropped"] > 0) == ("ok", True)


def test_two_cameras_need_a_mapping(weld, bags, tmp_path):
    bag = rewrite(bags / "good", tmp_path / "bag", rename={Frame: ["left", "right"]})
    assert "/left, /right" in weld("replay", bag, *SIM).err
    assert weld("replay", bag, *SIM, "--topic", "camera=/right").rows[0]["result"] == "ok"


def test_labels_score_two_recipes(weld, bags, tmp_path):
    (tmp_path / "blind.yaml").write_text(
        "vision: {enabled: false}\nbead: {enabled: false}\nsound: {enabled: false}\n"
    )
    sim, blind = weld("replay", bags, *SIM, "--score", "--compare", tmp_path / "blind.yaml").rows
    assert (sim["faulty"], sim["missed"], sim["good"], sim["false_stops"]) == (2, 0, 1, 0)
    assert (sim["detected"], sim["faulty_sensor_stops"]) == (1, 1)
    assert (sim["faulty_ok"], sim["good_not_ok"]) == (0, 0)
    assert 0.4 < sim["mm_before_stop"] < 2
    assert sim["false_stops_per_100_interval"] == pytest.approx([0, 97.5])
    assert (blind["missed"], blind["mm_before_stop"]) == (2, None)


@pytest.mark.parametrize(("bag", "for_sensor"), [("burn_through", 0), ("camera_loss", 1)])
def test_a_stop_on_a_weld_labelled_good_is_false(weld, bags, tmp_path, bag, for_sensor):
    shutil.copytree(bags / bag, tmp_path / "one")
    (tmp_path / "labels.csv").write_text("Bag;Label\r\none;Good\r\n")
    (row,) = weld("replay", tmp_path / "one", *SIM, "--labels", tmp_path / "labels.csv").rows
    assert (row["false_stops"], row["false_stops_per_100"]) == (1, 100)
    assert (row["good_sensor_stops"], row["good_not_ok"]) == (for_sensor, 1)


def test_a_bad_label_file_is_reported_and_the_batch_goes_on(weld, bags, tmp_path, caplog):
    for name in ("first", "second"):
        shutil.copytree(bags / "burn_through", tmp_path / name)
    (tmp_path / "first" / "labels.csv").write_text("label,start_s,end_s\ngood,3,1\n")
    outcome = weld("replay", tmp_path, *SIM, "--score")
    row = json.loads(outcome.out)
    assert (outcome.code, row["faulty"], row["detected"], row["unlabelled"]) == (2, 1, 1, 0)
    assert "first/labels.csv: row 1 runs from 3 to 1 s" in caplog.text
    assert "1 of 2 recordings left out" in caplog.text
    alone = weld("replay", tmp_path / "first", *SIM, "--score")
    assert (alone.code, alone.out, "row 1 runs" in alone.err) == (2, "", True)


def test_labelled_frames_and_sound_are_exported(weld, bags, tmp_path):
    assert weld("replay", bags / "burn_through", *SIM, "--export", tmp_path).code == 0
    for label in ("good", "burn_through"):
        assert len(list(tmp_path.glob(f"frames/{label}/burn_through/*.png"))) >= 5
        assert len(list(tmp_path.glob(f"sound/{label}/burn_through/*.wav"))) == 1
    assert "not an empty folder" in weld("replay", bags / "good", *SIM, "--export", tmp_path).err


def test_a_weld_replayed_after_it_is_labelled_counts_once(weld, bags, tmp_path):
    shutil.copytree(bags / "burn_through", tmp_path / "bag")
    command = "replay", tmp_path, *SIM, "-o", tmp_path / "reports"
    rows = weld(*command).rows
    (tmp_path / "bag" / "notes.txt").write_text("cut open")
    (tmp_path / "bag" / "labels.csv").write_text("label\nburn_through\n")
    assert weld(*command).rows == rows
    assert len(list(tmp_path.rglob("record.json"))) == 1


def test_a_lost_scheduler_is_named(bags, monkeypatch):
    distributed = pytest.importorskip("distributed")
    tasks = [Task(bags / "good", RecipeBook.load("sim"))]
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "n_workers": 0}
    with distributed.LocalCluster(**options) as cluster:
        submit = distributed.Client.map

        def submit_and_lose(client, *arguments, **keys):
            futures = submit(client, *arguments, **keys)
            client.cancel(futures, reason="scheduler-connection-lost")
            return futures

        monkeypatch.setattr(distributed.Client, "map", submit_and_lose)
        with pytest.raises(InputError, match="was lost: start it again"):
            list(replay_on_cluster(tasks, cluster.scheduler_address))


def test_a_batch_that_is_given_up_ends_its_workers():
    before = set(multiprocessing.active_children())
    results = replay_locally([0, 3600, 3600], 2, time.sleep)
    next(results)
    results.close()
    assert set(multiprocessing.active_children()) <= before


def test_the_profiler_gives_what_it_measured_and_its_limit(weld, bags, tmp_path):
    (tmp_path / "bead.yaml").write_text(
        "procedure: {plate_thickness_mm: 4}\nbead: {lag_mm: 10, z_down: true}\n"
        "vision: {enabled: false}\nsound: {enabled: false}\nelectrical: {enabled: false}\n"
    )
    (row,) = weld(
        "replay", bags / "burn_through", "--recipe", tmp_path / "bead.yaml", "--json"
    ).rows
    assert re.search(r"bead: a hollow of [\d.]+ mm, above its limit of 1.6 mm", row["reason"])
