from weld_monitor.app.recipe_book import RecipeBook
from weld_monitor.app.replay.offline import OfflineMonitor
from weld_monitor.app.run_settings import RunSettings
from weld_monitor.core.decisions import Verdict
from weld_monitor.core.topics import INSPECT_SERVICE
from weld_monitor.samples import Frame, Header
from weld_monitor.sim.ring import simulate_part


def test_each_part_is_judged_on_a_picture_of_its_own():
    monitor, verdicts = OfflineMonitor(RunSettings(RecipeBook.load("ring"))), []
    good, holed = (simulate_part(9001, defect).pixels for defect in ("good", "blowhole"))
    for second, pixels in enumerate((good, good, holed)):
        monitor.feed_alike(second, Frame(Header(), pixels))
        monitor.call(INSPECT_SERVICE)
        monitor.advance(second + 0.1)
        verdicts.append(monitor.command.verdict)
    assert verdicts == [Verdict.OK, Verdict.NOT_DECIDABLE, Verdict.NOT_OK]
