"""The camera sense beside its peers, on one thread. Frames come from $WELD_DATA/ss304.

speed     CPU time of the whole stage, and of each architecture's graph (needs the `train` extra)
anomaly   AUROC from good frames alone, beside PatchCore (needs that and anomalib)
look      CPU time of a taught look, and of teaching it
"""

import argparse
import itertools
import os
import tempfile
import time
from pathlib import Path

from weld_monitor.core.libraries import limit_libraries

limit_libraries()
os.environ["OMP_NUM_THREADS"] = "1"

import cv2  # noqa: E402
import numpy as np  # noqa: E402

from weld_monitor.app.recipe import Recipe  # noqa: E402
from weld_monitor.cli.output import print_rows  # noqa: E402
from weld_monitor.core.frozen import LOOPED  # noqa: E402
from weld_monitor.inference.preprocessing import Preprocessing  # noqa: E402
from weld_monitor.samples import Frame, Header, Moment  # noqa: E402
from weld_monitor.senses.vision.classifier import DefectClassifier  # noqa: E402
from weld_monitor.senses.vision.splitter import RoiSplitter  # noqa: E402
from weld_monitor.senses.vision.teacher import VisionTeacher  # noqa: E402
from weld_monitor.training.evaluation.folds import folds_by_run  # noqa: E402
from weld_monitor.training.vision.examples import load_examples  # noqa: E402
from weld_monitor.training.vision.layouts import find_recordings  # noqa: E402
from weld_monitor.training.vision.plan import Plan  # noqa: E402


def real_recordings():
    return find_recordings([Path(os.environ["WELD_DATA"], "ss304")])


def pixels_of(recordings):
    return [frame.pixels for recording in recordings for _, frame in recording.frames(None)]


def cpu_ms(work, inputs):
    times = []
    for item in inputs:
        start = time.thread_time()
        work(item)
        times.append(time.thread_time() - start)
    return 1e3 * float(np.median(times))


def stage_ms(frames, vision=None):
    vision = vision or Recipe().vision
    splitter, classifier, moment = RoiSplitter(vision), DefectClassifier(vision), Moment(0)
    # Frames that come round again must not pass for a frozen camera, which is not judged.
    samples = [Frame(Header(0, LOOPED), frame) for frame in frames] * 10
    return cpu_ms(lambda one: classifier.process(*splitter.process(one, moment), moment), samples)


def taught(frames):
    """CPU time of a taught look's stages, and of learning it from five welds of 30 s at 50 fps."""
    frames = [cv2.resize(frame, (1280, 1024)) for frame in frames]
    start, rng = Recipe().vision, np.random.default_rng(0)
    splitter, teacher, began_s = RoiSplitter(start), VisionTeacher(start), time.thread_time()
    for weld, number in itertools.product(range(5), range(1500)):
        frame, moment = (
            Frame(Header(0, LOOPED), frames[rng.integers(len(frames))]),
            Moment(number / 50),
        )
        teacher.study(weld, *splitter.process(frame, moment), moment)
    with tempfile.TemporaryDirectory() as folder:
        content = {"vision": teacher.conclude(Path(folder)).settings}
        teaching_ms = 1e3 * (time.thread_time() - began_s)
        vision = Recipe.model_validate(content, context={"folder": Path(folder)}).vision
        return stage_ms(frames, vision), teaching_ms


def look(_):
    frame_ms, teaching_ms = taught(pixels_of(real_recordings()[::6]))
    yield {"what": "taught look, splitter and classifier, 1280x1024", "cpu_ms": frame_ms}
    yield {"what": "its teacher, five welds of 30 s, without decoding", "cpu_ms": teaching_ms}


def speed(_):
    import timm
    import torch

    from weld_monitor.inference.onnx_runtime import OnnxRuntimeEngine
    from weld_monitor.training.vision.export import synthetic_batch, to_onnx
    from weld_monitor.training.vision.networks import Backbone, Head, Network

    frames, times = pixels_of(real_recordings()[::6]), {}
    for size in ((1280, 1024), (320, 256), (4096, 3000)):
        scaled = [cv2.resize(frame, size) for frame in frames]
        times["tig-ss304, whole stage, {}x{}".format(*size)] = stage_ms(scaled)
    for name in ("hybrid", "basic", "resnet50", "densenet121", "vgg16"):
        plan = Plan(name, "scratch", "local" if name == "hybrid" else "global")
        width, height = plan.input_size(*frames[0].shape[::-1])
        backbone = Backbone(plan, preprocessing := Preprocessing(width=width, height=height))
        network = Network(backbone, Head(backbone.top_shape, 6, name == "hybrid")).eval()
        sample = synthetic_batch(preprocessing)[:1]
        engine = OnnxRuntimeEngine(to_onnx(network, sample))
        times[f"{name}, graph, {width}x{height}"] = cpu_ms(engine.run, [sample] * 7)
    with torch.no_grad():
        peer = cpu_ms(timm.create_model("resnet50").eval(), torch.rand(7, 1, 3, 224, 224))
    times["resnet50, torch, 224x224"] = peer
    return [{"what": what, "cpu_ms": ms, "times_faster": peer / ms} for what, ms in times.items()]


def anomaly(args):
    from sklearn.metrics import roc_auc_score

    from weld_monitor.training.vision.trainer import Trainer

    recordings, plan = real_recordings(), Plan()
    labels, runs = zip(*((one.label, one.run) for one in recordings), strict=True)
    frames, good = pixels_of(recordings), np.array(labels) == "good"
    folds = folds_by_run(labels, runs, 5, args.seed)
    examples = load_examples(recordings, plan)
    assert list(examples.runs) == list(runs)
    trainer, scores = Trainer(examples, plan), np.empty(len(frames))
    for train, test in folds:
        look = trainer.good_look(trainer.backbone, train)
        scores[test] = look.scores(trainer.maps(trainer.backbone, "texture", test)) * look.limit
    results = {"hybrid": (scores, stage_ms(frames[::6]))}
    if not args.no_peer:
        from vision_patchcore import patchcore

        by_fold, ms = patchcore(frames, [(train[good[train]], test) for train, test in folds])
        order = np.argsort(np.concatenate([test for _, test in folds]))
        results["PatchCore"] = np.concatenate(by_fold)[order], ms
    return [
        {"method": name, "auroc": roc_auc_score(~good, values), "cpu_ms": ms}
        for name, (values, ms) in results.items()
    ]


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parts = {"speed": speed, "anomaly": anomaly, "look": look}
    parser.add_argument("part", choices=parts, nargs="?", default="speed")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--no-peer", action="store_true", help="skip PatchCore, which is slow")
    args = parser.parse_args()
    print_rows(parts[args.part](args), as_json=False)


if __name__ == "__main__":
    main()
