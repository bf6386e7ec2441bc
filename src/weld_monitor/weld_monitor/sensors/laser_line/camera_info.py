"""Reads a camera's calibration as ROS stores it, or as `ros2 topic echo` prints a CameraInfo."""

from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, YAMLError

from weld_monitor.core.errors import InputError
from weld_monitor.sensors.laser_line.rig import MAX_FILE_BYTES, Lens

_MODELS = ("plumb_bob", "rational_polynomial")


def read_camera_info(path: Path) -> Lens:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise InputError(f"{path} is over {MAX_FILE_BYTES // 1000} kB: give one CameraInfo")
    try:
        document: Any = next(iter(YAML(typ="safe", pure=True).load_all(path.read_bytes())), {})
        info = {str(key).lower(): value for key, value in document.items()}
        model = info.get("distortion_model") or _MODELS[0]
        lens = _lens(info)
    except (YAMLError, AttributeError, KeyError, TypeError, ValueError, RecursionError):
        raise InputError(
            f"{path} is no calibrated CameraInfo: give the YAML file of camera_calibration, "
            "with the image's size, camera_matrix and distortion_coefficients"
        ) from None
    if model not in _MODELS:
        raise InputError(f"{path} has another distortion model: use {' or '.join(_MODELS)}")
    return lens


def _lens(info: dict[str, Any]) -> Lens:
    if "camera_matrix" in info:
        width, height = info["image_width"], info["image_height"]
        matrix, distortion = info["camera_matrix"]["data"], info["distortion_coefficients"]["data"]
    else:
        width, height, matrix, distortion = (info[key] for key in ("width", "height", "k", "d"))
    fx, _, cx, _, fy, cy, _, _, _ = matrix
    distortion = distortion or (0.0,) * 5
    return Lens(width=width, height=height, fx=fx, fy=fy, cx=cx, cy=cy, distortion=distortion)
