import numpy as np
import pytest

from weld_monitor.app.recipe_book import RecipeBook
from weld_monitor.console.live import LiveCell
from weld_monitor.core.bus import Bus
from weld_monitor.core.decisions import Finding, Phase, ScanPass, WeldCommand, WeldSummary
from weld_monitor.core.evidence import SCANNED, Evidence, Status
from weld_monitor.samples import Header, Profile


@pytest.mark.parametrize(
    ("direction", "start_mm", "scanned_mm"), [("forward", 10, 32), ("backward", 290, 268)]
)
def test_a_scans_stop_shows_the_profile_at_its_finding(direction, start_mm, scanned_mm):
    panel = LiveCell(Bus(), RecipeBook.load("sim_wall"), None).panels["bead"]
    for offset_mm in (1000, 0):  # the layer before, and this one
        for mm in np.arange(0, 300, 0.25).tolist():
            panel.take(Profile(Header(), np.arange(3.0), np.full(3, -mm - offset_mm)), 0.0)
            measures = {SCANNED: mm, "height_mm": mm + offset_mm}
            panel.hear(Evidence(Header(), "bead", Status.OK, measures=measures), WeldCommand(), 0.0)
    panel.is_held = True
    dip = Finding("uneven_layer", False, ("bead",), "stop", 20.0, 24.0, 1.0, "seen")
    told = {"findings": (dip,), "scans": (ScanPass("bead", direction, 280, start_mm, {}),)}
    weld = WeldSummary(Header(), 1, 1, "P", "", True, False, "not_ok", "", 3, 280, **told)
    state = panel.state(Phase.IDLE, 0.0, weld)
    assert state["profile"][0][1] == pytest.approx(scanned_mm, abs=1.5)
    assert state["profile"][0][1] in [gauge["value"] for gauge in state["gauges"]]
