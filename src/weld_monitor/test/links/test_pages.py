import re
from pathlib import Path

import pytest

from weld_monitor.app.recipe_file import load_recipe
from weld_monitor.links.opcua import model

DOCS = Path(__file__).parents[4] / "docs"


@pytest.mark.parametrize("page", ["modbus", "opcua", "mqtt", "cells"])
def test_each_recipe_on_a_page_loads(page, tmp_path):
    recipes = re.findall(r"```yaml\n(.*?)```", (DOCS / f"{page}.md").read_text(), re.DOTALL)
    assert recipes
    for text in recipes:
        (tmp_path / "job.yaml").write_text(text)
        assert load_recipe(str(tmp_path / "job.yaml")) != load_recipe("")


def test_the_opc_ua_page_names_the_whole_model():
    fields = [name for event in model.EVENT_FIELDS.values() for name in event]
    names = [*model.ORDERS, *model.FACTS, *model.INPUTS, *model.METHODS, *fields]
    page = (DOCS / "opcua.md").read_text()
    assert [name for name in names if f"`{name}`" not in page] == []
