from functools import partial

from rig import recipe

from weld_monitor.app.layout import Layout
from weld_monitor.app.plans import supervisor_plan
from weld_monitor.app.recipe_book import RecipeBook
from weld_monitor.core.bus import Bus
from weld_monitor.core.traits import NominalWall
from weld_monitor.supervisor.component import SupervisorComponent

WALL, NOMINAL = ("bead", "SN1", "wall"), NominalWall(layer_mm=1.5, tolerance_mm=0.4)


def test_a_restarted_supervisor_knows_the_walls_unless_their_file_is_damaged(tmp_path):
    book = RecipeBook(recipe())
    plans = book.map(partial(supervisor_plan, Layout(book)))

    def layer_after_a_start(height_mm):
        component = SupervisorComponent(Bus(), plans, (), False, False, tmp_path / "latch")
        layer = component.supervisor.walls.add(WALL, {0.0: height_mm}, NOMINAL)
        component.tick(0.0)
        return layer.measures.get("layer_height_mm")

    assert [layer_after_a_start(1.5), layer_after_a_start(3.0)] == [1.5, 1.5]
    (tmp_path / "latch.walls").write_text('{"walls": [[1, 2]]}')
    assert layer_after_a_start(4.5) is None
