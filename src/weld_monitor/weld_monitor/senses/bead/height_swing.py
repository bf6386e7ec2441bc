"""How much a bead's height rises and falls along the seam, long before that is humping."""

from collections import deque

_SPAN_MM, _STEP_MM = 5.0, 0.2
_FEWEST = 10


class HeightSwing:
    """Takes the heights of one bead in order, with their place."""

    def __init__(self) -> None:
        self._heights: deque[tuple[float, float]] = deque()

    def percent(self, height_mm: float, position_mm: float) -> float | None:
        """The range over the last few millimetres, without its ends, which may be spatter."""
        heights = self._heights
        if not heights or position_mm - heights[-1][0] >= _STEP_MM:
            heights.append((position_mm, height_mm))
        while position_mm - heights[0][0] > _SPAN_MM:
            heights.popleft()
        if len(heights) < _FEWEST:
            return None
        ordered = sorted(height for _, height in heights)
        end = len(ordered) // 7
        return 100 * (ordered[-1 - end] - ordered[end]) / ordered[len(ordered) // 2]
