# ruff: noqa: E402
import numpy as np
import pytest
from made_frames import class_folders, save, spot

torch = pytest.importorskip("torch")
torch.set_num_threads(1)

from weld_monitor.inference.preprocessing import Preprocessing
from weld_monitor.training.vision import trainer as trainers
from weld_monitor.training.vision.descent import Descent
from weld_monitor.training.vision.examples import Examples, load_examples
from weld_monitor.training.vision.export import synthetic_batch, to_onnx
from weld_monitor.training.vision.layouts import find_recordings
from weld_monitor.training.vision.networks import Backbone, Head, Network
from weld_monitor.training.vision.plan import Plan

QUICK = ("--architecture", "basic", "--size", "48x32", "--epochs", 4, "--augment", 0.3, "--json")


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return class_folders(tmp_path_factory.mktemp("data"))


@pytest.fixture(scope="module")
def timm():
    try:
        pytest.importorskip("torchvision")
    except RuntimeError:
        # Its compiled operators do not load beside a CPU build of torch. timm calls none of them.
        schema = "(Tensor boxes, Tensor scores, float threshold) -> Tensor"
        for name in ("nms", "qnms"):
            torch.library.define(f"torchvision::{name}", schema)
    return pytest.importorskip("timm")


@pytest.fixture
def random_stems(monkeypatch, timm):
    """No download: the same stems, with the weights that they start from."""
    create = timm.create_model
    monkeypatch.setattr(timm, "create_model", lambda n, **k: create(n, **k | {"pretrained": False}))


def test_a_trained_model_classifies_new_frames_and_is_kept(weld, data, tmp_path):
    model = tmp_path / "model"
    assert weld("train", "vision", data, "-o", model, *QUICK).rows[0]["accuracy"] == 1
    images = [save(tmp_path / f"{hole}.png", spot(hole, 99)) for hole in (0, 1)]
    good, bad = weld("classify", *images, "--model", model, "--json").rows
    assert good["probabilities"]["good"] > 0.8 > 0.2 > bad["probabilities"]["good"]
    assert bad["anomaly"] > max(1, good["anomaly"])
    graph = (model / "model.onnx").read_bytes()
    assert "--force" in weld("train", "vision", data, "-o", model, *QUICK).err
    assert weld("train", "vision", data, "-o", model, "--force", *QUICK).rows
    assert (model / "model.onnx").read_bytes() == graph


def test_evaluate_judges_every_frame_and_writes_a_page(weld, data, tmp_path):
    (row,) = weld("evaluate", data, "--folds", 2, "-o", tmp_path / "page.html", *QUICK).rows
    assert (row["samples"], row["runs"], row["forced_accuracy"]) == (24, 8, 1)
    page = (tmp_path / "page.html").read_text()
    assert "burn_through" in page
    assert f"<td>{row['forced_accuracy']:.1%}</td>" in page


def test_a_fit_learns_nothing_from_the_examples_left_out(data, random_stems):
    plan = Plan(size=(64, 32), views=1, epochs=1)
    examples = load_examples(find_recordings([data]), plan)
    left_out = np.char.endswith(examples.runs, "0")
    trainer, train, test = (
        trainers.Trainer(examples, plan),
        *map(np.flatnonzero, (~left_out, left_out)),
    )
    first = trainer.fit(train)
    examples.labels[test] = 1 - examples.labels[test]
    second = trainer.fit(train)
    assert set(first.validated) == set(train)
    assert first.thresholds == second.thresholds
    assert np.array_equal(trainer.predict(first, test)[0], trainer.predict(second, test)[0])


@pytest.mark.parametrize("imbalance", ["weights", "resample", "focal", "none"])
def test_imbalance_is_made_up_for(imbalance):
    """With nothing to go on, a classifier predicts the share that it was shown."""
    labels, bias = (np.arange(200) < 20).astype(np.int64), torch.nn.Embedding(1, 2)
    plan = Plan(imbalance=imbalance, epochs=12)
    descent = Descent(bias, lambda part, _: bias.weight.expand(len(part), 2), labels, plan, 0.1)
    descent.run(np.arange(200), np.arange(0), plan.epochs)
    share = bias.weight.softmax(dim=1)[0, 1].item()
    assert share == pytest.approx(0.1 if imbalance == "none" else 0.5, abs=0.08)


@pytest.mark.parametrize("architecture", ["hybrid", "resnet18"])
def test_the_exported_maps_are_grad_cam(architecture, random_stems):
    torch.manual_seed(0)
    preprocessing = Preprocessing(width=96, height=64, colour=True)
    backbone = Backbone(Plan(architecture), preprocessing)
    head = Head(backbone.top_shape, 3, architecture == "hybrid")
    read_outs = [head.linear, *(head.context or [])[1:]]
    for layer in read_outs:
        torch.nn.init.normal_(layer.weight)
    network, sample = Network(backbone, head).eval(), synthetic_batch(preprocessing)
    assert to_onnx(network, sample)

    last = []
    for layer in read_outs:
        layer.register_forward_pre_hook(
            lambda _, inputs: last.append(inputs[0].clone()) or last[-1]
        )
    maps = network(torch.from_numpy(sample[:1]))[0][..., 1]
    gradients = torch.autograd.grad(maps.mean(), last)
    cam = sum((g.sum(dim=(1, 2)) * f).sum(dim=-1) for g, f in zip(gradients, last, strict=True))
    assert torch.allclose(cam, maps, atol=1e-3)


def test_a_look_of_some_crops_knows_every_square(random_stems, monkeypatch):
    monkeypatch.setattr(trainers, "_MAX_LOOK_FRAMES", 24)
    rng = np.random.default_rng(0)
    squares = rng.integers(0, 250, (3, 32, 32), np.uint8)
    images = [squares[n % 3] + rng.integers(0, 5, (32, 32), np.uint8) for n in range(72)]
    runs, size = np.arange(72) // 18, Preprocessing(width=32, height=32)
    examples = Examples(["good", "humping"], images, np.zeros(72, int), runs, size)
    trainer = trainers.Trainer(examples, Plan("basic", "scratch", "global"))
    look = trainer.good_look(trainer.backbone, np.arange(72))
    maps = trainer.maps(trainer.backbone, trainer.backbone.names[-1], np.arange(72))
    assert np.median(look.scores(maps).reshape(-1, 3), axis=0).max() < 1
