import pytest

from weld_monitor.app.recipe import Recipe
from weld_monitor.app.recipe_book import RecipeBook
from weld_monitor.app.recipe_file import load_recipe, shipped_recipes
from weld_monitor.core.errors import InputError
from weld_monitor.core.schema import keys

CLEAN = "procedure:\n  process: tig\nbead:\n  lag_mm: 12.5\n"


@pytest.fixture
def load(tmp_path):
    def write_and_load(text, encoding="utf-8", name="job.yaml"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return load_recipe(tmp_path / name)

    return write_and_load


@pytest.mark.parametrize("name", shipped_recipes())
def test_shipped_recipes_load(name):
    assert load_recipe(name).format_version == 1


def test_every_key_is_described():
    assert [name for name, _, description in keys(Recipe()) if not description] == []


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN.replace("\n", "\r\n"), "utf-8-sig"),
        (CLEAN, "utf-16"),
        (CLEAN.upper(), "utf-8"),
        (CLEAN.replace("12.5", "12,5"), "utf-8"),
        (CLEAN.replace("12.5", '"12.5"'), "utf-8"),
        (f"# Träger 7\n\n---\n{CLEAN}\nsound:\n  # model: none yet\nregions:\n", "utf-8"),
    ],
)
def test_a_recipe_as_people_save_it(load, text, encoding):
    assert load(text, encoding) == load(CLEAN)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("bead:\n  joint: butt\n  lag_m: 0.03\n", r":3: bead.lag_m is not a key.*'lag_mm'"),
        ("superviser: {hold_s: 1}\n", r":1: superviser is not a key.*'supervisor'"),
        ("regions:\n  pool:\n    widht: 0.5\n", r":3: regions.pool.widht .*'width'"),
        ("bead:\n  lag_mm: 3 cm\n", r":2: bead.lag_mm is '3 cm': give a bare number"),
        ("bead:\n  lag_mm: 1,250\n", r":2: bead.lag_mm is '1,250'"),
        ("vision:\n  timeout_s: 200\n", r":2: vision.timeout_s is '200'.*60"),
        ("bead:\n  lag_mm: .nan\n", r":2: bead.lag_mm"),
        ("bead:\n  lag_mm: yes\n", r":2: bead.lag_mm"),
        ("bead:\n  lag_mm: 1\n  lag_mm: 2\n", r":3: .*duplicate"),
        ("bead:\n  lag_mm: 1\n  LAG_MM: 2\n", r"lag_mm.* twice"),
        ("bead:\n\tlag_mm: 1\n", r":2: .*spaces"),
        ("supervisor: {reactions: {humping: adjust}}\n", r"trims.remedies"),
        ("supervisor: {reactions: {burnthrough: stop}}\n", r"'burn_through'"),
        ("format_version: 2\n", r"upgrade"),
        ("", r"no 'key: value'"),
        ("a: &a [1]\nb: *a\n", r":2: .*alias"),
        ("a: " + "[" * 5000, r"nesting"),
        ("#" * 300_000, r"over 256 kB"),
    ],
    ids=lambda value: value[:30],
)
def test_a_wrong_recipe_is_refused_with_the_place(load, text, words):
    with pytest.raises(InputError, match=words):
        load(text)


def test_a_defect_is_named_as_people_type_it(load):
    recipe = load("supervisor:\n  reactions:\n    Lack of fusion: Warn\n")
    assert recipe.supervisor.reaction("lack_of_fusion") == "warn"


def test_jobs_are_found_beside_their_table_and_checked_at_once(load, tmp_path):
    load(CLEAN, name="seven.yaml")
    load("jobs: {7: seven.yaml}\n", name="cell.yaml")
    assert RecipeBook.load(tmp_path / "cell.yaml").of(7).bead.lag_mm == 12.5
    load("jobs: {7: seven.yaml, 8: eight.yaml}\n", name="cell.yaml")
    with pytest.raises(InputError, match=r"eight\.yaml"):
        RecipeBook.load(tmp_path / "cell.yaml")
