import cv2
import numpy as np
import pytest


def test_force_never_replaces_the_input(weld, tmp_path):
    frame = tmp_path / "frame.png"
    cv2.imwrite(str(frame), np.full((64, 64), 90, np.uint8))
    before = frame.read_bytes()
    assert "is the input" in weld("preview", frame, "-o", frame, "--force").err
    assert frame.read_bytes() == before


@pytest.mark.parametrize("kind", ["vision", "audio", "geometry"])
def test_training_leaves_a_lone_graph_alone(weld, tmp_path, kind):
    (tmp_path / "model.onnx").write_text("mine")
    assert "holds a model" in weld("train", kind, tmp_path / "data", "-o", tmp_path).err
