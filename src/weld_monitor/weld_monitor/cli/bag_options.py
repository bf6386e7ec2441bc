"""The options of the commands that run recordings through a recipe."""

import argparse


def _mapping(text: str) -> tuple[str, str]:
    sensor, _, stream = text.replace(":=", "=").partition("=")
    if not (sensor and stream):
        raise argparse.ArgumentTypeError("give SENSOR=TOPIC, such as camera=/left/image_raw")
    return sensor.lower(), stream


def add_topic_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--topic",
        type=_mapping,
        action="append",
        default=[],
        metavar="SENSOR=TOPIC",
        help="the topic or file of camera, profiler, microphone, cell or a section, if in doubt",
    )
