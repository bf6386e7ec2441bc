import pytest

from weld_monitor.app.recipe_book import RecipeBook
from weld_monitor.app.replay.offline import OfflineMonitor
from weld_monitor.app.run_settings import RunSettings
from weld_monitor.core.decisions import Verdict
from weld_monitor.core.topics import INSPECT_SERVICE
from weld_monitor.samples import Frame, Header
from weld_monitor.sim.ring import simulate_part


def inspect(monitor, now_s):
    (ring,) = (each for each in monitor.bus.components.values() if INSPECT_SERVICE in each.services)
    ring.services[INSPECT_SERVICE](now_s)


def test_each_part_is_judged_on_a_picture_of_its_own():
    monitor, verdicts = OfflineMonitor(RunSettings(RecipeBook.load("ring"))), []
    good, holed = (simulate_part(9001, defect).pixels for defect in ("good", "blowhole"))
    for second, pixels in enumerate((good, good, holed)):
        monitor.feed_alike(second, Frame(Header(), pixels))
        inspect(monitor, second)
        monitor.advance(second + 0.1)
        verdicts.append(monitor.command.verdict)
    assert verdicts == [Verdict.OK, Verdict.NOT_DECIDABLE, Verdict.NOT_OK]


@pytest.mark.parametrize(
    ("reaction", "verdict"), [("record", Verdict.NOT_DECIDABLE), ("stop", Verdict.NOT_OK)]
)
def test_a_defect_does_not_hide_that_the_surface_was_not_judged(reaction, verdict):
    overrides = {"ring.model": "", "supervisor.default_reaction": reaction}
    monitor = OfflineMonitor(RunSettings(RecipeBook.load("ring", overrides)))
    monitor.feed_alike(0, Frame(Header(), simulate_part(100_002, "misalignment").pixels))
    inspect(monitor, 0)
    monitor.advance(0.1)
    assert monitor.command.verdict == verdict
