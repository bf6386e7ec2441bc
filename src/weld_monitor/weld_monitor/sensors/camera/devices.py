"""Frames from V4L2 devices and RTSP streams, through FFmpeg."""

from collections.abc import Iterator

from weld_monitor.recordings.video import decode_frames
from weld_monitor.samples import Frame
from weld_monitor.sensors.camera.settings import CameraSettings

_OPEN_AND_READ_TIMEOUT_S = (5.0, 2.0)


def device_frames(settings: CameraSettings) -> Iterator[Frame]:
    wanted = {
        "video_size": settings.device_size,
        "input_format": settings.device_format,
        "framerate": settings.rate_hz,
    }
    options = {key: str(value) for key, value in wanted.items() if value}
    remedy = "check the cable, and camera.device_size and device_format"
    return decode_frames(settings.source, settings.source, remedy, format="v4l2", options=options)


def stream_frames(url: str) -> Iterator[Frame]:
    options = {"rtsp_transport": "tcp", "fflags": "nobuffer", "fpsprobesize": "0"}
    remedy = "check the camera's address and password"
    return decode_frames(url, url, remedy, options=options, timeout=_OPEN_AND_READ_TIMEOUT_S)
