import json
import sys
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from inference.small_models import install_gpu_double, small_model

from weld_monitor.app.recipe import Recipe
from weld_monitor.app.recipe_book import RecipeBook
from weld_monitor.doctor import machine
from weld_monitor.doctor.cell import check_cell
from weld_monitor.inference import gpu
from weld_monitor.records.settings import RecordSettings

MODES = """# < POWER_MODEL ID=9 NAME=MAXN_EXAMPLE >
< POWER_MODEL ID=0 NAME=15W >
CPU_ONLINE CORE_0 1
< POWER_MODEL ID=1 NAME=7W >
"""
SUPER = MODES + "< POWER_MODEL ID=2 NAME=MAXN_SUPER >\n"


@pytest.fixture
def doctor(weld, tmp_path):
    small_model(tmp_path / "small")
    (tmp_path / "job.yaml").write_text("vision: {model: small}")

    def run():
        outcome = weld("doctor", "--recipe", tmp_path / "job.yaml", "--seconds", 0, "--json")
        rows = [json.loads(line) for line in outcome.out.splitlines()]
        assert outcome.code == any(row["status"] == "fail" for row in rows)
        return {row["check"].removesuffix(f" {tmp_path / 'small'}"): row for row in rows}

    return run


@pytest.mark.parametrize(
    ("modes", "status", "remedy"),
    [
        (MODES, "pmode:0000 fmode:quiet", None),
        (MODES, "pmode:0001", "nvpmodel -m 0"),
        (SUPER, "pmode:0000", "nvpmodel -m 2"),
        (SUPER, "pmode:0002", None),
        (SUPER, "", "nvpmodel -q"),
    ],
)
def test_power_modes(monkeypatch, tmp_path, modes, status, remedy):
    for name, text in (("POWER_MODES", modes), ("POWER_STATUS", status)):
        (tmp_path / name).write_text(text)
        monkeypatch.setattr(machine, name, tmp_path / name)
    found = machine.check_power_mode()
    assert remedy in found.remedy if remedy else found.status == "ok"


def test_disks(tmp_path):
    (tmp_path / "file").touch()
    assert machine.check_disk("disk", tmp_path / "new" / "folder", 0).status == "ok"
    assert not (tmp_path / "new").exists()
    assert machine.check_disk("disk", tmp_path, 1e9).status == "warning"
    assert machine.check_disk("disk", tmp_path / "file" / "folder", 0).status == "fail"


def test_bags_that_are_stored_already_need_no_more_room(monkeypatch, tmp_path):
    records = RecordSettings(folder=str(tmp_path), bags=True, quota_gb=2, min_free_gb=1)
    monkeypatch.setattr(machine.shutil, "disk_usage", lambda _: SimpleNamespace(free=2.5e9))
    assert machine.check_disks(records)[1].status == "warning"
    bag = tmp_path / "bags" / "20270101T000000Z_weld0001"
    bag.mkdir(parents=True)
    with (bag / f"{bag.name}_0.mcap").open("wb") as sparse:
        sparse.truncate(10**9)
    assert machine.check_disks(records)[1].status == "ok"


def test_a_jetson_without_tensorrt(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "tensorrt", None)
    monkeypatch.setattr(gpu, "JETSON_RELEASE", tmp_path)
    statuses = [machine.check_gpu(each).status for each in ("onnxruntime", "auto", "tensorrt")]
    assert statuses == ["ok", "warning", "fail"]


def test_the_gpu_and_each_engine_are_named(doctor, monkeypatch):
    install_gpu_double(monkeypatch)
    rows = doctor()
    assert rows["gpu"]["detail"].startswith("TensorRT 10.3.0 on Orin")
    assert rows["model"]["detail"] == "passes on tensorrt fp32"


def test_a_model_that_fell_back_to_the_cpu_warns(doctor, monkeypatch):
    install_gpu_double(monkeypatch).unbuildable = {"fp32"}
    assert doctor()["model"]["status"] == "warning"


def test_a_cut_model_fails_with_its_remedy(doctor, tmp_path):
    (tmp_path / "small" / "model.onnx").write_bytes(b"cut")
    row = doctor()["model"]
    assert row["status"] == "fail"
    assert row["remedy"].startswith("copy the model's whole folder")


def test_devices_are_checked_without_ros(tmp_path):
    cv2.imwrite(str(tmp_path / "frame.png"), np.zeros((8, 8), np.uint8))
    recipe = Recipe(
        camera={"source": str(tmp_path), "loop": True},
        vision={"timeout_s": 60},
        sound={"source": str(tmp_path / "gone.wav"), "enabled": True, "required": True},
    )
    camera, microphone = check_cell(RecipeBook(recipe), None, 0.5)
    assert (camera.check, camera.status) == ("camera rate", "ok")
    assert microphone.status == "fail"
    assert "gone.wav" in microphone.detail


@pytest.mark.parametrize("seconds", ["-1", "nan", "1e9"])
def test_bad_seconds(weld, seconds):
    assert weld("doctor", "--seconds", seconds).code == 2
