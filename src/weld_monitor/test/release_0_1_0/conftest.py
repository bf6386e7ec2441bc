import shutil
from pathlib import Path

import pytest


@pytest.fixture
def stored(tmp_path, monkeypatch):
    """A copy of what release 0.1.0 stored, as the working folder."""
    folder = shutil.copytree(Path(__file__).with_name("stored"), tmp_path / "stored")
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def recorded_bag(stored):
    (bag,) = (stored / "records" / "bags").iterdir()
    return bag
