"""Small bags in each storage format, as other programs write them."""

import sqlite3

from mcap.writer import CompressionType, Writer
from rosbags import rosbag1

from weld_monitor.messages import cdr

TYPE = "std_msgs/msg/String"


def payload(time_ns, size=100):
    return b"\0\1\0\0" + str(time_ns).encode().ljust(size)


def write_mcap(path, times, size=100, **options):
    writer = Writer(
        str(path), **{"chunk_size": 1000, "compression": CompressionType.NONE, **options}
    )
    writer.start("ros2")
    channel = writer.register_channel("/a", "cdr", writer.register_schema(TYPE, "ros2msg", b""))
    for time_ns in times:
        writer.add_message(channel, time_ns, payload(time_ns, size), time_ns)
    writer.finish()
    return path


def open_humble_db3(path, times, pack=bytes):
    database = sqlite3.connect(path)
    database.executescript(
        f"""PRAGMA journal_mode = WAL;
        CREATE TABLE topics(id INTEGER PRIMARY KEY, name, type, serialization_format, qos);
        CREATE TABLE messages(id INTEGER PRIMARY KEY, topic_id, timestamp, data);
        CREATE INDEX timestamp_idx ON messages (timestamp ASC);
        INSERT INTO topics VALUES (1, '/a', '{TYPE}', 'cdr', '');"""
    )
    rows = [(time_ns, pack(payload(time_ns))) for time_ns in times]
    database.executemany("INSERT INTO messages VALUES (NULL, 1, ?, ?)", rows)
    database.commit()
    return database


def write_ros1(path, messages):
    with rosbag1.Writer(path) as writer:
        topics = {message[0] for message in messages}
        sources = {t: writer.add_connection(t, TYPE, typestore=cdr.store()) for t in topics}
        for topic, time_ns, data in messages:
            writer.write(sources[topic], time_ns, data)
    return path
