import numpy as np
import pytest
import soundfile
from made_sounds import RATE_HZ, weld_sound

from weld_monitor.inference.onnx_runtime import OnnxRuntimeEngine
from weld_monitor.senses.sound.novelty import Aspects

pytest.importorskip("sklearn")
pytest.importorskip("optuna")
pytest.importorskip("skl2onnx")

from weld_monitor.training.audio.classifiers import NETWORK, PAPER_CLASSIFIERS
from weld_monitor.training.audio.examples import Example, Examples
from weld_monitor.training.audio.export import to_graph
from weld_monitor.training.audio.search import Search
from weld_monitor.training.audio.spans import find_spans
from weld_monitor.training.audio.statistics import pitch_tables

QUICK = ("--folds", 3, "--trials", 1, "--good", "Accepted", "--json")


def write_weld(path, scenario, seed):
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, weld_sound(scenario, seed, 5)[0][115_000:205_000], RATE_HZ)
    return path


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sound")
    for seed in range(6):
        write_weld(folder / "Accepted" / f"{seed}.wav", "good", seed)
        write_weld(folder / "Burn-through" / f"{seed}.flac", "burn_through", 10 + seed)
    return folder


def labels(weld, path, model):
    return [row["label"] for row in weld("listen", path, "--model", model, "--json").rows]


@pytest.mark.parametrize("method", ["window", "paper"])
def test_a_model_is_trained_scored_and_used(weld, data, tmp_path, method):
    model = tmp_path / "model"
    (row,) = weld("train", "audio", data, "-o", model, "--method", method, *QUICK).rows
    assert row["runs"] == 12
    assert row["auc"] > 0.9
    assert "Kruskal" in (model / "evaluation.html").read_text()
    assert labels(weld, write_weld(tmp_path / "a.wav", "good", 50), model)[-1] == "good"
    assert labels(weld, data / "Burn-through/1.flac", model)[-1] == "burn_through"
    assert "--force" in weld("train", "audio", data, "-o", model).err


def test_good_recordings_alone_teach_an_anomaly_model(weld, data, tmp_path):
    rows = weld("train", "audio", data / "Accepted", "-o", tmp_path, "--json").rows
    assert [row["used"] for row in rows] == [True] * 6
    assert labels(weld, data / "Burn-through/1.flac", tmp_path)[-1] == "anomaly"


def test_bags_are_labelled_by_their_spans(weld, tmp_path):
    for seed in range(3):
        bag = tmp_path / "bags" / str(seed)
        weld("simulate", "gas_loss", "-o", bag, "--seed", seed, "--sensors", "microphone")
    (row,) = weld("train", "audio", tmp_path / "bags", "-o", tmp_path / "model", *QUICK).rows
    assert row["runs"] == 3
    assert row["auc"] > 0.9


def test_unreviewed_and_deleted_bags_are_left_out(weld, tmp_path, caplog):
    reviewed, unreviewed, deleted = (tmp_path / "bags" / name for name in "abc")
    for bag in (reviewed, unreviewed):
        weld("simulate", "good", "-o", bag, "--seconds", 2, "--sensors", "microphone")
    (unreviewed / "labels.csv").unlink(missing_ok=True)
    for bag in (reviewed, deleted):
        bag.mkdir(exist_ok=True)
        (bag / "labels.csv").write_text("label\nporosity\n")
    for folder in (tmp_path, tmp_path / "bags"):
        assert list(find_spans([folder])) == [reviewed]
    assert "leaving out 1 of 3 recordings" in caplog.text and "is gone" in caplog.text


def test_the_pieces_of_a_run_stay_together(weld, tmp_path):
    names = ["good/a/1.wav", "good/a/2.wav", "bad/a/1.wav", "bad/012-001.wav", "bad/012-002.wav"]
    paths = [tmp_path / "data" / name for name in [*names, "bad/weld_1.wav", "bad/weld_2.wav"]]
    for seed, path in enumerate(paths):
        write_weld(path, "good", seed)
    found = find_spans([tmp_path / "data"])
    assert [found[path].run for path in paths] == [*"aaa", "012", "012", *map(str, paths[5:])]
    words = ("train", "audio", tmp_path / "data", "-o", tmp_path / "model")
    assert "'good' has 1 welds" in weld(*words).err
    assert "'good' has 2 welds" in weld(*words, "--independent").err


def test_data_that_cannot_be_scored_is_refused(weld, data, tmp_path):
    def refusal(*paths):
        return weld("train", "audio", *paths, "-o", tmp_path / "model").err

    assert "--good" in refusal(data)
    assert "has no label" in refusal(data, data / "Accepted/0.wav")
    assert "no sound in" in refusal(tmp_path)
    write_weld(tmp_path / "more/good/0.wav", "good", 0)
    assert "'good' has 1 welds" in refusal(data, tmp_path / "more")


def examples(shift):
    """Welds that each have their own offset, and whose classes differ by `shift`."""
    rng = np.random.default_rng(0)
    found = []
    for run in range(24):
        centre, label = rng.normal(shift * (run % 2), 1, 6), ("good", "spatter")[run % 2]
        for one in rng.normal(centre, 0.05, (4, 6)):
            found.append(Example(label, str(run), one, None, 100 + one[0], rng.normal()))
    return Examples.gather(found)


ASPECTS = Aspects([np.arange(2), np.arange(6)], [1.2, 1.2], np.full(6, 0.1))


@pytest.mark.parametrize("name", [NETWORK, *PAPER_CLASSIFIERS])
def test_each_classifier_exports_to_an_equal_graph(name):
    made = examples(2)
    fitted = Search(made, ASPECTS, trials=0).fit(name, np.arange(96))
    probe = made.clean + np.float32(0.3)
    outputs = OnnxRuntimeEngine(to_graph(fitted).to_bytes()).run(probe)
    assert outputs["probabilities"] == pytest.approx(fitted.pipeline.predict_proba(probe), abs=2e-3)
    scores = fitted.gaussians.scores(probe, fitted.limits)
    assert outputs["anomaly_score"][:, 0] == pytest.approx(scores, rel=1e-3)


def test_recognising_the_weld_earns_no_score():
    made = examples(0)
    predictions = Search(made, ASPECTS, trials=2).cross_validate(["knn", "nb"], 3)["chosen"]
    assert np.mean(predictions.probabilities.argmax(axis=1) == made.labels) < 0.75


def test_the_pitch_tests_find_only_the_real_difference():
    rows = pitch_tables(examples(3))["Do F0 and HNR differ between classes?"]
    assert [row["Differ at 5%"].split(",")[0] for row in rows] == ["yes", "no"]
