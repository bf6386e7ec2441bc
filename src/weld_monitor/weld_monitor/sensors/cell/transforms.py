"""Follows one frame through the tree of /tf, with the newest transform of each link."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from weld_monitor.core.errors import InputError

_MOST_FRAMES = 2000
_MOST_LISTED = 30


class TransformTree:
    def __init__(self) -> None:
        self._links: dict[str, tuple[str, Any]] = {}  # the parent and transform of each frame

    def update(self, transforms: Iterable[Any]) -> set[str]:
        """Takes geometry_msgs/TransformStamped messages, and names the frames that they move."""
        moved = set()
        for each in transforms:
            child = each.child_frame_id.lstrip("/")
            if child not in self._links and len(self._links) >= _MOST_FRAMES:
                raise InputError(f"it has over {_MOST_FRAMES} frames: map a pose topic instead")
            self._links[child] = each.header.frame_id.lstrip("/"), each.transform
            moved.add(child)
        return moved

    @property
    def frames(self) -> list[str]:
        return sorted({*self._links, *(parent for parent, _ in self._links.values())})

    def ancestry(self, frame: str) -> list[str]:
        """The frame, its parent and so on, up to the root."""
        line = [frame]
        while line[-1] in self._links and self._links[line[-1]][0] not in line:
            line.append(self._links[line[-1]][0])
        return line

    def chains(self, frame: str, base: str) -> tuple[list[str], list[str]]:
        """The links from each of the two frames up to the nearest frame that they share."""
        up, down = self.ancestry(frame), self.ancestry(base)
        shared = next((each for each in up if each in down), None)
        if shared is None or frame == base:
            known = ", ".join(self.frames[:_MOST_LISTED]) or "none"
            wanted = f"frame '{frame}'" if frame == base else f"way from '{base}' to '{frame}'"
            raise InputError(f"it has no {wanted}: its frames are {known}")
        return up[: up.index(shared)], down[: down.index(shared)]

    def origin(self, up: list[str], down: list[str]) -> np.ndarray:
        """Where the first frame of `up` lies in the first of `down`, in metres."""
        point = np.zeros(3)
        for frame in up:
            rotation, shift = _motion(self._links[frame][1])
            point = rotation @ point + shift
        for frame in reversed(down):
            rotation, shift = _motion(self._links[frame][1])
            point = rotation.T @ (point - shift)
        return point


def _motion(transform: Any) -> tuple[np.ndarray, np.ndarray]:
    turn, shift = transform.rotation, transform.translation
    x, y, z, w = turn.x, turn.y, turn.z, turn.w
    scale = 2 / ((x * x + y * y + z * z + w * w) or 1.0)
    cross = np.array([[0.0, -z, y], [z, 0.0, -x], [-y, x, 0.0]])
    return np.eye(3) + scale * (w * cross + cross @ cross), np.array([shift.x, shift.y, shift.z])
