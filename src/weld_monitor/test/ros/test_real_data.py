"""The live graph on real frames, profiles and sound. They come from three different welds.

WELD_HELD_OUT_MODEL names a model that was trained without these two runs. The shipped model has
seen them, so with that one this tests the graph alone.
"""

import os
from itertools import cycle

import pytest

from weld_monitor.core.decisions import Phase
from weld_monitor.messages.codec import encode
from weld_monitor.recordings.reading import read_scans

GOOD_RUN = "valid/160708-100507-50mmLens 235A w.s.16cm.m try joinning 5mmPlate"
BURN_THROUGH_RUN = "valid/161215-093333-run9"


@pytest.mark.parametrize(("run", "stop"), [(GOOD_RUN, ""), (BURN_THROUGH_RUN, "burn_through")])
def test_a_burn_through_stops_and_a_good_run_does_not(live, graph, real_data, tmp_path, run, stop):
    from sensor_msgs.msg import PointCloud2
    from weld_msgs.msg import ArcSound, BeadGeometry

    recipe = live.write_recipe(
        tmp_path,
        base=None,
        camera={"source": str(real_data / "ss304" / run), "loop": True},
        vision={"model": os.environ.get("WELD_HELD_OUT_MODEL", "tig-ss304")},
        # The scan runs past both ends of the wall, again and again.
        bead={"joint": "wall", "window_min_mm": 0, "window_max_mm": 25, "required": False},
        sound={"source": str(real_data / "audio/waam/layer.wav")},
        electrical={"enabled": False},
        supervisor={"reactions": {"humping": "record", "necking": "record"}},
    )
    controller = graph.observe()
    beads = controller.listen(BeadGeometry, "weld/bead")
    sounds = controller.listen(ArcSound, "weld/arc_sound")
    scans = read_scans(real_data / "profiles/wall-scan4.csv")
    clouds = cycle([bytes(encode(scan.profile)[1]) for scan in scans])
    profiler = controller.node.create_publisher(PointCloud2, "profile", 10)
    controller.node.create_timer(0.02, lambda: profiler.publish(next(clouds)))
    graph.run(recipe=recipe)
    live.wait_for(lambda: sum(sound.arc_on for sound in sounds) > 30, "3 s of audible arc")

    command = controller.commands[-1]
    assert (command.phase, command.permit) == (Phase.MAIN, not stop), command.reason
    assert {c.cause for c in controller.commands if c.latched} == ({stop} - {""})
    heights = sorted(bead.height_mm for bead in beads if bead.valid)
    assert heights[len(heights) // 2] == pytest.approx(5.61, abs=0.15)
