"""What release 0.1.0 stored still opens whole, and gives the answers that it gave."""

import csv
import json
import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from mcap.reader import make_reader

from weld_monitor.bags.reader import Bag
from weld_monitor.messages import codec, released
from weld_monitor.messages.stored import Definition, Upgrader

ANSWERS = json.loads((Path(__file__).parent / "stored" / "answers.json").read_text())
# Scores differ a little between processors and between versions of the libraries.
TOLERANCE = 0.05


@pytest.mark.parametrize("command", ANSWERS, ids=lambda command: command.split()[0])
def test_a_command_gives_the_same_answers(weld, stored, command):
    rows = weld(*command.split(), "--json").rows
    for row, answer in zip(rows, ANSWERS[command], strict=True):
        for key, value in answer.items():
            is_figure = isinstance(value, float)
            assert row[key] == (pytest.approx(value, abs=TOLERANCE) if is_figure else value), key


@pytest.mark.parametrize(
    ("scenario", "seed", "result", "stop_s"),
    [("good", 10, "ok", None), ("burn_through", 11, "not_ok", 3.28)],
)
def test_a_taught_recipe_gives_the_same_verdicts(weld, stored, scenario, seed, result, stop_s):
    weld("simulate", scenario, "-o", "new", "--setup", 4, "--seconds", 5, "--seed", seed)
    (row,) = weld("replay", "new", "--recipe", "taught/job.yaml", "--json").rows
    assert (row["result"], row["stop_s"]) == (result, pytest.approx(stop_s, abs=0.25))


def test_records_are_rendered_and_left_unchanged(weld, stored):
    records = {path: path.read_bytes() for path in stored.rglob("record.json")}
    (written,) = weld("report", "records", "--json").rows
    with Path(written["welds"]).open(encoding="utf-8-sig") as file:
        welds = {row["part"]: row["result"] for row in csv.DictReader(file)}
    assert welds == {"sim-1000": "not_ok", "sim-1001": "not_ok"}
    for path, content in records.items():
        record, page = json.loads(content), path.with_name("report.html").read_text("utf-8")
        assert all(finding["detail"] in page for finding in record["findings"])
        assert record["recipe"]["sha256"][:12] in page
        assert page.count("data:image/jpeg") >= len(record["frames"])
        assert path.read_bytes() == content


def test_a_recorded_bag_decodes_whole(recorded_bag):
    decoded = {}
    for topic, type_name, _, data in Bag(recorded_bag).messages():
        decoded.setdefault(topic, []).append(codec.decode(type_name, data))
    counts = {topic: len(samples) for topic, samples in decoded.items()}
    assert counts == {
        "/profile": 287,
        "/weld/cell_state": 574,
        "/weld/command": 228,
        "/weld/summary": 6,
    }
    command, summary = decoded["/weld/command"][-1], decoded["/weld/summary"][-1]
    assert (command.permit, command.latched, command.cause) == (False, True, "burn_through")
    assert (summary.result, summary.part, summary.finished) == ("not_ok", "sim-1000", True)
    finding = summary.findings[-1]
    assert (finding.cause, finding.senses) == ("burn_through", ("bead", "electrical"))
    assert (finding.start_mm, summary.stop_mm) == pytest.approx((31.446, 42.952), abs=0.001)
    assert max(cell.current_a for cell in decoded["/weld/cell_state"]) > 200


def test_its_messages_decode_alike_from_a_humble_db3_with_no_definitions(recorded_bag):
    """If this fails, a new field hides in the old padding: put it last, and default it to zero."""
    with (
        next(recorded_bag.glob("*.mcap")).open("rb") as file,
        closing(sqlite3.connect("humble.db3")) as database,
        database,
    ):
        database.execute("CREATE TABLE topics(id INTEGER PRIMARY KEY, name, type)")
        database.execute("CREATE TABLE messages(id INTEGER PRIMARY KEY, topic_id, timestamp, data)")
        for schema, channel, message in make_reader(file).iter_messages():
            topic = channel.id, channel.topic, schema.name
            database.execute("INSERT OR IGNORE INTO topics VALUES (?, ?, ?)", topic)
            row = channel.id, message.log_time, message.data
            database.execute("INSERT INTO messages VALUES (NULL, ?, ?, ?)", row)
    for bare, defined in zip(
        Bag("humble.db3").messages(), Bag(recorded_bag).messages(), strict=True
    ):
        if bare.data != defined.data:
            decoded = [codec.decode(message.type_name, message.data) for message in (bare, defined)]
            assert repr(decoded[0]) == repr(decoded[1])


def test_the_fields_that_are_kept_for_such_bags_are_those_of_the_release(recorded_bag):
    with next(recorded_bag.glob("*.mcap")).open("rb") as file:
        last = {
            schema.name: (schema, each) for schema, _, each in make_reader(file).iter_messages()
        }
    del last["sensor_msgs/msg/PointCloud2"]
    for type_name, (schema, message) in last.items():
        by_bag = Upgrader(type_name, Definition("ros2msg", schema.data.decode()))
        by_kept = Upgrader(type_name, Definition("ros2msg", released.definitions(type_name)[-1]))
        assert by_bag(message.data) == by_kept(message.data) != b""


def test_a_latched_stop_holds(live, graph, stored, weld_home):
    (weld_home / "latches").mkdir()
    shutil.copy("latch.json", weld_home / "latches" / f"{os.environ['ROS_DOMAIN_ID']}.json")
    controller = graph.observe()
    graph.run(recipe=str(stored / "recorded.yaml"))
    command = controller.until(latched=True)
    assert (command.permit, command.cause) == (False, "burn_through")
    assert json.loads(Path("latch.json").read_text())["reason"] in command.reason
