"""The camera sense beside its peers, on one thread. Frames come from $WELD_DATA/ss304.

speed     CPU time of the whole stage, and of each architecture's graph (needs the `train` extra)
anomaly   AUROC from good frames alone, beside PatchCore (needs that and anomalib)
teach     a look taught on five SIMULATED welds, then judged with the camera as the only sense
"""

import argparse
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
from weld_monitor.core.evidence import Status  # noqa: E402
from weld_monitor.inference.preprocessing import Preprocessing  # noqa: E402
from weld_monitor.samples import Frame, Header, Moment  # noqa: E402
from weld_monitor.senses.vision.classifier import DefectClassifier  # noqa: E402
from weld_monitor.senses.vision.propose import propose_regions  # noqa: E402
from weld_monitor.senses.vision.splitter import RoiSplitter  # noqa: E402
from weld_monitor.senses.vision.teacher import VisionTeacher  # noqa: E402
from weld_monitor.sim.camera import SimCamera  # noqa: E402
from weld_monitor.sim.process import SetUp, WeldProcess  # noqa: E402
from weld_monitor.sim.scenarios import DEFECTS  # noqa: E402
from weld_monitor.supervisor.fusion import Fusion  # noqa: E402
from weld_monitor.training.evaluation.folds import folds_by_run  # noqa: E402
from weld_monitor.training.vision.examples import load_examples  # noqa: E402
from weld_monitor.training.vision.layouts import find_recordings  # noqa: E402
from weld_monitor.training.vision.plan import Plan  # noqa: E402

PERIOD_S, WELD_S, IGNITION_S = 0.04, 5.0, 0.5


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


def stage_ms(frames):
    splitter, classifier, moment = (
        RoiSplitter(Recipe().vision),
        DefectClassifier(Recipe().vision),
        Moment(0),
    )
    samples = [splitter.process(Frame(Header(), frame), moment)[0] for frame in frames]
    return cpu_ms(lambda sample: classifier.process(sample, moment), samples * 10)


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

        results["PatchCore"] = patchcore(frames, good, folds)
    return [
        {"method": name, "auroc": roc_auc_score(~good, values), "cpu_ms": ms}
        for name, (values, ms) in results.items()
    ]


def simulated_frames(scenario, seed, setup):
    process = WeldProcess(scenario, seed, WELD_S, SetUp.numbered(setup))
    camera = SimCamera(seed, process.setup)
    for _ in range(round(WELD_S / PERIOD_S)):
        truth = process.step(PERIOD_S)
        if truth.arc_age_s > IGNITION_S:
            yield truth, Frame(Header(), camera.render(truth))
        else:
            camera.pass_over(truth)


def teach(args):
    seeds = iter(range(args.seed, args.seed + 10**6))
    lessons = [list(simulated_frames("good", next(seeds), args.setup)) for _ in range(5)]
    start = Recipe(regions=propose_regions(frame for weld in lessons for _, frame in weld[::10]))
    splitter, teacher = RoiSplitter(start.vision), VisionTeacher(start.vision, start.context)
    for number, weld in enumerate(lessons):
        for truth, frame in weld:
            moment = Moment(truth.time_s)
            teacher.study(number, splitter.process(frame, moment)[0], moment)
    with tempfile.TemporaryDirectory() as folder:
        content = {"regions": start.regions, "vision": teacher.conclude(Path(folder)).settings}
        recipe = Recipe.model_validate(content, context={"folder": Path(folder)})
        classifier = DefectClassifier(recipe.vision, recipe.context)

    def trial(scenario):
        fusion, unjudged, levels = Fusion(recipe.supervisor), 0, []
        for truth, frame in simulated_frames(scenario, next(seeds), args.setup):
            moment = Moment(truth.time_s)
            evidence = classifier.process(splitter.process(frame, moment)[0], moment)[0]
            unjudged += evidence.status != Status.OK
            levels.append(evidence.measures.get("anomaly_score", np.nan))
            fusion.add("vision", evidence.defects, PERIOD_S, truth.position_mm)
            if fusion.alarms():
                return bool(truth.defect), not truth.defect, unjudged, np.nanmedian(levels)
        return False, False, unjudged, np.nanmedian(levels)

    for scenario, count in {"good": args.good, **dict.fromkeys(DEFECTS, args.defects)}.items():
        caught, false, unjudged, levels = zip(*(trial(scenario) for _ in range(count)), strict=True)
        yield {
            "scenario": scenario,
            "welds": count,
            "caught": sum(caught),
            "false_alarms": sum(false),
            "unjudged_frames": sum(unjudged),
            "highest_median_score": max(levels),
        }


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parts = {"speed": speed, "anomaly": anomaly, "teach": teach}
    parser.add_argument("part", choices=parts, nargs="?", default="speed")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--no-peer", action="store_true", help="skip PatchCore, which is slow")
    parser.add_argument("--setup", type=int, default=3)
    parser.add_argument("--good", type=int, default=100)
    parser.add_argument("--defects", type=int, default=5, help="welds with each defect")
    args = parser.parse_args()
    print_rows(parts[args.part](args), as_json=False)


if __name__ == "__main__":
    main()
