import pytest

from weld_monitor.core.errors import InputError
from weld_monitor.inference.model import load_model


def test_a_card_saved_by_notepad(model):
    path = model.folder / "card.json"
    path.write_text(path.read_text(), "utf-8-sig", newline="\r\n")
    assert load_model(model.graph).sha256() == model.sha256()


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [('"name"', '"title"', "name: Field required"), ("{", "", "card.json: Invalid JSON")],
)
def test_a_broken_card_names_the_place(model, old, new, cause):
    path = model.folder / "card.json"
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(InputError, match=cause):
        load_model(model.folder)


def test_a_model_of_another_task_is_refused(model):
    with pytest.raises(InputError, match="give a vision model"):
        load_model(model.folder, "vision")


def test_the_hash_covers_the_stored_looks_but_not_the_references(model):
    before = model.sha256()
    (model.folder / "reference.fp16.npz").write_bytes(b"outputs")
    assert model.sha256() == before
    (model.folder / "good.npz").write_bytes(b"a look")
    assert model.sha256() != before


@pytest.mark.parametrize(
    "taught_with",
    [
        "0af46dff91fad9abd9abac4cc8adc6439c56b7cd0e10ffbd1a16a6f633a9a903",
        "dec8caa79891e2d28a94ab1a5946aba8b413f2c52b85345c5ce68a8d5b21f383",
    ],
)
def test_a_look_outlives_a_change_of_the_shipped_card(taught_with):
    assert load_model("tig-ss304").has_features_of(taught_with)
    assert not load_model("sim-vision").has_features_of(taught_with)
