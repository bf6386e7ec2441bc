import dataclasses
import math
import sqlite3
from contextlib import closing

import pytest
from mcap.writer import Writer
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from weld_monitor.bags.reader import Bag
from weld_monitor.core.decisions import Finding, WeldSummary
from weld_monitor.core.errors import InputError
from weld_monitor.messages import cdr, codec, released
from weld_monitor.samples import CellState, Header

SOURCE = "maker/msg/Source"
SOURCE_TEXT = "float32 current\nstring job"


def store_of(type_name, text):
    store = get_typestore(Stores.EMPTY)
    store.register(get_types_from_msg(text, type_name))
    return store


def mcap_of(folder, type_name, text, data, encoding="ros2msg"):
    writer = Writer(str(folder / "w.mcap"))
    writer.start("ros2")
    schema = writer.register_schema(type_name, encoding, text.encode())
    writer.add_message(writer.register_channel("/a", "cdr", schema), 1, bytes(data), 1)
    writer.finish()
    return Bag(folder / "w.mcap")


def humble_db3_of(folder, type_name, data):
    with closing(sqlite3.connect(folder / "w.db3")) as database, database:
        database.execute("CREATE TABLE topics AS SELECT 1 id, '/a' name, ? type", [type_name])
        columns = "1 id, 1 topic_id, 1 timestamp, ? data"
        database.execute(f"CREATE TABLE messages AS SELECT {columns}", [bytes(data)])
    return Bag(folder / "w.db3")


def without(sample, *lines):
    """A sample's type, definition and bytes, as they would be had some fields never been."""
    type_name, data = codec.encode(sample)
    text = cdr.definition_text(type_name)
    for line in lines:
        assert f"{line}\n" in text
        text = text.replace(f"{line}\n", "")
    message = cdr.deserialise(type_name, data)
    return type_name, text, store_of(type_name, text).serialize_cdr(message, type_name)


def decoded(bag):
    ((_, type_name, _, data),) = bag.messages()
    return codec.decode(type_name, data)


def test_missing_fields_get_the_defaults_of_their_dataclass(tmp_path):
    finding = Finding("porosity", False, ("sound",), "stop", 1.0, 2.0, 3.0, "why")
    summary = WeldSummary(Header(), 1, 2, "p", "s", False, True, "ok", "", 1.0, 2.0)
    summary = dataclasses.replace(summary, stop_s=4.0, findings=(finding,), degraded=("bead",))
    older = without(summary, "float64 stop_s", "string[] degraded", "string reaction")
    found = decoded(mcap_of(tmp_path, *older))
    assert math.isnan(found.stop_s)
    assert (found.part, found.length_mm, found.degraded) == ("p", 2.0, ())
    assert found.findings == (dataclasses.replace(finding, reaction=""),)


def test_fields_are_matched_by_name_and_unknown_ones_are_left_out(tmp_path):
    type_name, text = "weld_msgs/msg/CellState", "string colour\nfloat32 current_a\nuint8 job"
    store = store_of(type_name, text)
    data = store.serialize_cdr(store.types[type_name]("red", 210.0, 7), type_name)
    assert repr(decoded(mcap_of(tmp_path, type_name, text, data))) == repr(
        CellState(job=7, current_a=210.0)
    )


def test_with_no_stored_definition_those_of_the_releases_are_tried(tmp_path, monkeypatch):
    cell = CellState(part="p", current_a=210.0, voltage_v=23.0)
    type_name, text, data = without(cell, "float64 current_a")
    monkeypatch.setattr(released, "definitions", lambda _: [text])
    found = decoded(humble_db3_of(tmp_path, type_name, data))
    assert (found.part, found.voltage_v, math.isnan(found.current_a)) == ("p", 23.0, True)
    (tmp_path / "w.db3").unlink()
    assert decoded(humble_db3_of(tmp_path, *codec.encode(cell))).current_a == 210.0


@pytest.mark.parametrize("form", ["mcap", "db3", "idl", "ros1"])
def test_any_type_is_read_by_its_stored_definition(tmp_path, form):
    store = store_of(SOURCE, SOURCE_TEXT)
    message = store.types[SOURCE](210.0, "flange")
    data = store.serialize_cdr(message, SOURCE)
    if form == "mcap":
        bag = mcap_of(tmp_path, SOURCE, SOURCE_TEXT, data)
    elif form == "idl":
        idl = "module maker { module msg { struct Source { float current; string job; }; }; };"
        bag = mcap_of(tmp_path, SOURCE, f"{'=' * 80}\nIDL: {SOURCE}\n{idl}", data, "ros2idl")
    else:
        path = tmp_path / "w.bag"
        if form == "ros1":
            writer, data = rosbag1.Writer(path), store.serialize_ros1(message, SOURCE)
        else:
            writer = rosbag2.Writer(path, version=8)
        with writer:
            writer.write(writer.add_connection("/a", SOURCE, typestore=store), 1, data)
        bag = Bag(path)
    found = bag.deserialise(next(bag.messages()))
    assert (found.current, found.job) == (210.0, "flange")


def test_a_standard_type_needs_no_definition_and_another_is_refused(tmp_path):
    type_name = "std_msgs/msg/Bool"
    bag = humble_db3_of(tmp_path, type_name, codec.encode_fields(type_name, {"data": True}))
    message = next(bag.messages())
    assert bag.deserialise(message).data is True
    with pytest.raises(InputError, match=f"no definition of {SOURCE}"):
        bag.deserialise(message._replace(type_name=SOURCE))


@pytest.mark.parametrize(
    "text", ["?", "Missing a", "Source a", "string[999999] a", "#" * 2**19, "float64 a"], ids=len
)
def test_a_definition_that_is_bad_or_does_not_fit_is_refused_in_one_line(tmp_path, text):
    bag = mcap_of(tmp_path, SOURCE, text, b"\0\1\0\0\0")
    with pytest.raises(InputError, match=SOURCE) as refusal:
        bag.deserialise(next(bag.messages()))
    assert "\n" not in str(refusal.value)


def test_a_real_cell_is_read_in_its_own_types(real_data):
    bag = Bag(real_data / "bags/ur-fronius")
    messages = {message.topic: bag.deserialise(message) for message in bag.messages()}
    assert messages["/robin/data/is_welding"].data is False
    assert math.isfinite(messages["/robin/data/progression"].tcp_position.x)
