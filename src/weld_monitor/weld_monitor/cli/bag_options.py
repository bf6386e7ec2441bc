"""The options of the commands that take bags of sensor data."""

import argparse

SENSORS = ("camera", "profiler", "microphone", "cell")


def _mapping(text: str) -> tuple[str, str]:
    sensor, _, topic = text.replace(":=", "=").partition("=")
    if sensor.lower() not in SENSORS or not topic:
        raise argparse.ArgumentTypeError(f"give SENSOR=TOPIC, with one of {', '.join(SENSORS)}")
    return sensor.lower(), topic


def add_topic_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--topic",
        type=_mapping,
        action="append",
        default=[],
        metavar="SENSOR=TOPIC",
        help=f"where a bag has one of {', '.join(SENSORS)}, if that is in doubt",
    )
