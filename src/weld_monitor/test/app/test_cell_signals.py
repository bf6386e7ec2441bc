"""The node's logic on /tf, whose message type the ROS wheels lack."""

import numpy as np
import pytest
from foreign_cell import messages

from weld_monitor.app.cell_signals import CellSignals
from weld_monitor.core.bus import Bus, Component
from weld_monitor.core.topics import MERGED_STATE, AnyMessage, Publishers, signal_topic
from weld_monitor.messages import cdr
from weld_monitor.sensors.cell.settings import CellSettings


def test_a_frame_is_placed_once_its_whole_chain_has_come():
    bus, states = Bus(), []
    bus.cell_topic = MERGED_STATE
    signals = {"position": {"frame": "world", "relative_to": "torch_tip"}}
    node, listener = CellSignals(bus, CellSettings(signals=signals)), Component(bus)
    listener.inputs[MERGED_STATE] = lambda state, _: states.append(state)
    bus.add("cell_signals", node)
    bus.add("listener", listener)
    static, moving, *_ = (each for each in messages() if each[1].startswith("/tf"))

    def send(now_s, topic, type_name, fields):
        bus.publish(signal_topic(topic), AnyMessage(cdr.build(type_name, fields)), now_s)
        bus.tick(now_s)

    bus.publish(signal_topic("/tf"), Publishers("", cdr.build(moving[2], {})), 0.0)
    send(0.0, *moving[1:])
    assert (states, "no way from 'torch_tip' to 'world'" in node.describe()["error"]) == ([], True)
    send(0.1, *static[1:])
    (state,) = states
    # The tip is at (1150, 600, 120) in the world, and turned by half a turn.
    assert np.array([state.x_mm, state.y_mm, state.z_mm]) == pytest.approx([1150, 600, -120], abs=1)
