"""The options of the commands that take bags of sensor data."""

import argparse

from weld_monitor.app.replay.sensors import SENSOR_KINDS

_SENSORS = ", ".join(SENSOR_KINDS)


def _mapping(text: str) -> tuple[str, str]:
    sensor, _, topic = text.replace(":=", "=").partition("=")
    if sensor.lower() not in SENSOR_KINDS or not topic:
        raise argparse.ArgumentTypeError(f"give SENSOR=TOPIC, with one of {_SENSORS}")
    return sensor.lower(), topic


def add_topic_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--topic",
        type=_mapping,
        action="append",
        default=[],
        metavar="SENSOR=TOPIC",
        help=f"where a bag has one of {_SENSORS}, if that is in doubt",
    )
