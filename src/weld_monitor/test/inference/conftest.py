import pytest
from inference.small_models import install_gpu_double, small_model


@pytest.fixture
def model(tmp_path):
    return small_model(tmp_path / "small")


@pytest.fixture
def calibrated(tmp_path):
    return small_model(tmp_path / "calibrated", variants=True)


@pytest.fixture
def board(monkeypatch):
    return install_gpu_double(monkeypatch)
