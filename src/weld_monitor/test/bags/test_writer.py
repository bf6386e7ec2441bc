import io
import struct

import numpy as np
import pytest
from mcap.data_stream import ReadDataStream
from mcap.opcode import Opcode
from mcap.reader import make_reader
from mcap.records import MessageIndex
from rosbags.highlevel import AnyReader

from weld_monitor.bags.writer import BagWriter
from weld_monitor.core.decisions import WeldCommand
from weld_monitor.core.errors import InputError
from weld_monitor.messages.codec import encode
from weld_monitor.samples import Frame, Header


def test_other_readers_decode_a_bag_from_its_own_definitions(tmp_path):
    samples = {"/command": WeldCommand(cause="x"), "/image": Frame(Header(), np.ones((2, 3), "u1"))}
    with BagWriter(tmp_path / "w") as writer:
        for time_ns, (topic, sample) in enumerate(samples.items(), 5):
            type_name, data = encode(sample)
            writer.write(topic, type_name, time_ns, data)
    with AnyReader([tmp_path / "w"]) as reader:
        command, image = (reader.deserialize(data, c.msgtype) for c, _, data in reader.messages())
        assert (command.cause, image.width, reader.start_time) == ("x", 3, 5)
    with (tmp_path / "w/w_0.mcap").open("rb") as file:
        mcap = make_reader(file, validate_crcs=True)
        assert mcap.get_header().profile == "ros2"
        assert all(chunk.message_index_length for chunk in mcap.get_summary().chunk_indexes)


def test_the_index_finds_messages_across_chunks(tmp_path):
    contents = [bytes([number]) * 300_000 for number in range(12)]
    with BagWriter(tmp_path / "w") as writer:
        for number, content in enumerate(contents):
            writer.write(f"/t{number % 2}", "std_msgs/msg/String", 100 + number, content)
    data = (tmp_path / "w/w_0.mcap").read_bytes()
    mcap = make_reader(io.BytesIO(data))
    found = mcap.iter_messages(["/t1"])
    assert [message.data for _, _, message in found] == contents[1::2]
    summary = mcap.get_summary()
    assert (summary.statistics.message_count, summary.statistics.message_end_time) == (12, 111)
    # ros2 bag play jumps to each message by these offsets.
    for chunk in summary.chunk_indexes:
        start = chunk.chunk_start_offset + chunk.chunk_length - chunk.compressed_size
        for offset in chunk.message_index_offsets.values():
            index = MessageIndex.read(ReadDataStream(io.BytesIO(data[offset + 9 :])))
            for time_ns, at in index.records:
                head = struct.unpack_from("<B8xH4xQ", data, start + at)
                assert head == (Opcode.MESSAGE, index.channel_id, time_ns)


def test_an_existing_bag_is_never_overwritten(tmp_path):
    BagWriter(tmp_path).close()
    for taken in (tmp_path, tmp_path / "metadata.yaml"):
        with pytest.raises(InputError, match="already exists"):
            BagWriter(taken)
