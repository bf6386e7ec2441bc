"""Where the torch was, in the robot's frame, at each place along one weld's seam."""

from array import array
from bisect import bisect_left

from weld_monitor.samples import CellState

UNNAMED_FRAME = "robot"
_SPACING_MM = 0.25


class TorchPath:
    """`frame` is empty until the cell has given a position."""

    def __init__(self) -> None:
        self.frame = ""
        self.places_mm = array("d")
        self.points_mm: list[tuple[float, ...]] = []

    def follow(self, place_mm: float, cell: CellState) -> None:
        has_moved = not self.places_mm or place_mm >= self.places_mm[-1] + _SPACING_MM
        if cell.has_position and has_moved:
            self.frame = cell.robot_frame or UNNAMED_FRAME
            self.places_mm.append(place_mm)
            self.points_mm.append((cell.x_mm, cell.y_mm, cell.z_mm))

    def index_at(self, place_mm: float) -> int:
        """Of the first point at or past the place, or else the last."""
        return min(bisect_left(self.places_mm, place_mm), len(self.places_mm) - 1)

    def point_at(self, place_mm: float) -> tuple[float, ...]:
        """Nothing if the cell gives no position."""
        if not self.points_mm:
            return ()
        return tuple(round(value, 2) for value in self.points_mm[self.index_at(place_mm)])
