"""The cell's state, which every stage and the supervisor get."""

from weld_monitor.core.specs import Sensor
from weld_monitor.core.topics import CELL_STATE

CELL = Sensor("cell", CELL_STATE)
