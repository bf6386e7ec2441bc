"""Starts ROS for one context."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import rclpy
from rclpy.signals import SignalHandlerOptions

from weld_monitor.core.errors import InputError


def _can_write_logs() -> bool:
    home = os.environ.get("ROS_HOME") or "~/.ros"
    folder = Path(os.environ.get("ROS_LOG_DIR") or f"{home}/log").expanduser()
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return os.access(folder, os.W_OK | os.X_OK)


def start_context(arguments: Sequence[str] = ()) -> rclpy.Context:
    """Signals are left to the caller. With no folder for log files, it logs to the screen alone."""
    words, context = list(arguments), rclpy.Context()
    if not _can_write_logs():
        words += ["--ros-args", "--disable-external-lib-logs"]
    try:
        rclpy.init(args=words, context=context, signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:
        cause = " ".join(str(error).split(", at ")[0].split())
        raise InputError(f"{cause}; correct the arguments or the parameter file") from None
    return context
