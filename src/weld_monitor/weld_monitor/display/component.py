"""Publishes the seam and the status for RViz. The senses draw their own pictures."""

import importlib.util
import math

from weld_monitor.core import topics
from weld_monitor.core.bus import Bus, Component
from weld_monitor.core.decisions import Phase, WeldCommand, WeldSummary
from weld_monitor.core.topics import Message
from weld_monitor.core.torch_path import TorchPath
from weld_monitor.display.markers import FIXED_FRAME, SEAM_FRAME, scene, scene_on_robot
from weld_monitor.samples import CellState, Header


class Visualizer(Component):
    def __init__(self, bus: Bus) -> None:
        super().__init__(bus)
        self._command = WeldCommand()
        self._summary: WeldSummary | None = None
        self._due_s = -math.inf
        self._cell, self._path = CellState(), TorchPath()
        self.inputs = {
            bus.cell_topic: self._on_cell,
            topics.COMMAND: self._on_command,
            topics.SUMMARY: self._on_summary,
        }
        # The ROS wheels have neither tf2 nor an RViz that would need it.
        self._owes_transform = importlib.util.find_spec("tf2_msgs") is not None
        self.outputs = [topics.SEAM_VIEW, topics.PATH_VIEW]
        if self._owes_transform:
            self.outputs = [*self.outputs, topics.TRANSFORMS]

    def _on_cell(self, cell: CellState, now_s: float) -> None:
        self._cell = cell

    def _on_command(self, command: WeldCommand, now_s: float) -> None:
        if (command.sender, command.weld) != (self._command.sender, self._command.weld):
            self._path = TorchPath()
        if command.phase != Phase.IDLE:
            self._path.follow(command.position_mm, self._cell)
        self._command = command

    def _on_summary(self, summary: WeldSummary, now_s: float) -> None:
        self._summary = summary

    def tick(self, now_s: float) -> None:
        if now_s < self._due_s:
            return
        self._due_s = now_s + topics.VIEW_PERIOD_S
        if self._owes_transform:
            self._owes_transform = False
            self.bus.publish(topics.TRANSFORMS, transforms(self.bus.header(now_s)), now_s)
        if self.bus.is_watched(topics.SEAM_VIEW):
            markers = scene(self._command, self._summary, self._path)
            self.bus.publish(topics.SEAM_VIEW, Message(markers=markers), now_s)
        if self._summary and self._path.frame and self.bus.is_watched(topics.PATH_VIEW):
            markers = scene_on_robot(self._summary, self._path)
            self.bus.publish(topics.PATH_VIEW, Message(markers=markers), now_s)


def transforms(now: Header) -> Message:
    """A tree of its own, which cannot clash with the robot's."""
    identity = {
        "header": Header(now.stamp_ns, FIXED_FRAME),
        "child_frame_id": SEAM_FRAME,
        "transform": {"rotation": {"w": 1.0}},
    }
    return Message(transforms=[identity])
