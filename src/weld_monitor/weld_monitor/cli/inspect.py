"""weld inspect: counts each topic's messages by reading them, and says which can be used."""

import argparse
from collections import Counter
from pathlib import Path

from weld_monitor.bags.reader import Bag
from weld_monitor.bags.samples import TopicDecoder
from weld_monitor.cli.output import print_rows
from weld_monitor.core.progress import progress
from weld_monitor.messages import codec
from weld_monitor.samples import CellState, Frame, Profile, Sound

_USES = {Frame: "camera", Profile: "profiler", Sound: "microphone", CellState: "cell"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("bag", type=Path, help="a rosbag2 folder, or a .mcap, .db3 or .bag file")


def run(args: argparse.Namespace) -> None:
    bag = Bag(args.bag)
    kinds = {t: kind for t, name in bag.topics.items() if (kind := codec.kind_of(name)) in _USES}
    decoder = TopicDecoder(bag, kinds)
    counts: Counter[str] = Counter()
    first_ns: dict[str, int] = {}
    last_ns: dict[str, int] = {}
    for message in progress(bag.messages(), "Reading"):
        counts[message.topic] += 1
        first_ns.setdefault(message.topic, message.time_ns)
        last_ns[message.topic] = message.time_ns
        decoder.decode(message)

    def row(topic: str) -> dict[str, object]:
        span_s = (last_ns[topic] - first_ns[topic]) / 1e9 if counts[topic] else 0
        is_input = topic in kinds
        return {
            "topic": topic,
            "type": bag.topics[topic],
            "messages": counts[topic],
            "rate_hz": (counts[topic] - 1) / span_s if span_s else None,
            "use": _USES[kinds[topic]] if is_input else None,
            "usable": counts[topic] - decoder.dropped[topic] if is_input else None,
            "reason": decoder.reasons.get(topic)
            or (None if topic in decoder.needed else "not a sensor message that the monitor reads"),
        }

    print_rows(map(row, sorted(bag.topics)), args.json)
