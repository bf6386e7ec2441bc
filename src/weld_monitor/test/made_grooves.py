"""Open joints of each kind, in random sizes."""

import numpy as np

from weld_monitor.sim.grooves import Groove

# The ranges of the bevel, the depth and the gap; and whether there is a floor.
KINDS = {
    "closed V": ((25, 45), (4, 10), (0, 0), False),
    "open V": ((25, 45), (4, 9), (1, 4), False),
    "partly filled V": ((25, 45), (2, 6), (3, 8), True),
    "open square butt": ((0, 0), (3, 6), (0.6, 4), False),
    "backed square butt": ((0, 0), (3, 6), (2, 6), True),
    "narrow gap": ((2, 8), (10, 25), (6, 12), True),
}


def random_groove(kind: str, rng: np.random.Generator) -> Groove:
    *ranges, floor = KINDS[kind]
    bevel, depth, gap = (rng.uniform(*limits) for limits in ranges)
    return Groove(bevel, depth, gap, floor, rng.uniform(-0.8, 0.8), rng.uniform(-2, 2))
