import pytest
from two_of_each import RECIPE, write_bag


@pytest.fixture(scope="module")
def cell(tmp_path_factory):
    """A bag in which only the second camera and the second profiler see a fault, and its recipe."""
    folder = tmp_path_factory.mktemp("two")
    (folder / "two.yaml").write_text(RECIPE)
    bag = write_bag(folder / "bag", root_camera="burn_through", cap="humping")
    return bag, "--recipe", folder / "two.yaml", "--json"


def test_a_named_view_is_classified_on_its_own_camera(weld, cell):
    labels = {row["label"] for row in weld("classify", *cell, "--sense", "root_view").rows}
    assert "burn_through" in labels
    usual = {row["label"] for row in weld("classify", *cell, "--sense", "vision").rows}
    assert "good" in usual and "burn_through" not in usual


def test_a_named_view_is_previewed(weld, cell, tmp_path):
    assert weld("preview", *cell, "--sense", "root_view", "-o", tmp_path / "a.png").code == 0
    assert (tmp_path / "a.png").exists()


def test_a_named_profiler_is_measured(weld, cell):
    rows = weld("measure", *cell, "--sense", "cap", "--seam").rows
    assert "humping" in {row.get("finding") for row in rows}


def test_a_section_of_another_kind_is_refused(weld, cell):
    assert "use bead, cap" in weld("measure", *cell, "--sense", "root_view").err
    assert "--recipe" in weld("listen", cell[0], "--sense", "far").err
