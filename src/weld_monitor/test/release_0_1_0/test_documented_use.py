"""The Python and the recipes that the manual of release 0.1.0 shows still work."""

import runpy
import shutil
from pathlib import Path

import numpy as np
import pytest

from weld_monitor.bags.reader import Bag, is_bag
from weld_monitor.bags.writer import BagWriter
from weld_monitor.messages.codec import Decoder, decode, encode, encode_fields
from weld_monitor.samples import Frame, Header, Profile

MODELS = Path(__file__).parents[4] / "models"
RECIPES = sorted((Path(__file__).parent / "stored" / "snippets").glob("*.yaml"))
PIXELS = np.arange(6, dtype=np.uint8).reshape(2, 3)


def test_the_python_example_runs(stored, capsys):
    with BagWriter("weld") as writer:
        for seconds, topic, sample in [
            (7, "/right/image", Frame(Header(), PIXELS[::-1])),
            (8, "/profile", Profile(Header(), np.ones(3), np.ones(3))),
            (9, "/left/image", Frame(Header(), PIXELS)),
        ]:
            type_name, data = encode(sample)
            writer.write(topic, type_name, seconds * 10**8, data)
    Path("weld/weld_0.mcap").rename("weld.mcap")
    names = runpy.run_path("snippets/inputs-1.py.txt")
    assert names["seconds"] == pytest.approx(0.2)
    assert np.array_equal(names["sample"].pixels, PIXELS)
    assert capsys.readouterr().out == "Counter() {}\n"


def test_the_named_functions_work(recorded_bag):
    assert is_bag(recorded_bag) and not is_bag("laser.json")
    bag = Bag(recorded_bag)
    assert bag.topics["/profile"] == "sensor_msgs/msg/PointCloud2"
    _, type_name, _, data = next(bag.messages(["/profile"]))
    assert isinstance(Decoder().decode(type_name, data), Profile)
    fields = {"height": 2, "width": 3, "step": 3, "encoding": "mono8", "data": PIXELS.tobytes()}
    image = encode_fields("sensor_msgs/msg/Image", fields)
    assert np.array_equal(decode("sensor_msgs/msg/Image", image).pixels, PIXELS)


@pytest.mark.parametrize("snippet", RECIPES, ids=lambda path: path.stem)
def test_a_recipe_snippet_loads(weld, stored, recorded_bag, snippet):
    recipe = Path(shutil.copy(snippet, stored))
    # The regions and files that the snippets name.
    if snippet.stem == "vision-1":
        whole = "{x: 0, y: 0, width: 1, height: 1}"
        recipe.write_text(f"{snippet.read_text()}regions: {{wire: {whole}, arc: {whole}}}")
    Path("my-model").symlink_to(MODELS / "sim-vision")
    card = shutil.copytree(MODELS / "sim-transfer", stored / "my-transfer") / "card.json"
    card.write_text(
        card.read_text().replace('"good"', '"spray"').replace('"irregular_transfer"', '"globular"')
    )
    for job in ("bracket.yaml", "flange.yaml"):
        shutil.copy("recorded.yaml", job)
    outcome = weld("replay", recorded_bag, "--recipe", recipe, "--json")
    assert outcome.rows[0]["error"] is None
