"""The parts of benchmarks/sound.py that use the real welds of $WELD_DATA/welds/labelled."""

import json
import os
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import made_sounds as made
import numpy as np
import soundfile

from weld_monitor.core.evidence import GOOD
from weld_monitor.recordings.labels import Span
from weld_monitor.senses.sound import descriptor, paper
from weld_monitor.senses.sound.recording import load_recording

# Model-labelled from plots of the current. The others are faulty from their start.
ONSETS_S = {"007-001": 4.1, "024-001": 18.6, "224-001": 4.3}
SAME_RUN = {"208": "008", "224": "024"}
TAUGHT_RUNS = (("012", "017"), ("012", "025"), ("017", "025"), ("012",), ("025",))


def welds():
    sounds = Path(os.environ["WELD_DATA"]).glob("welds/labelled/*/*/sound.flac")
    return sorted(sound.parent for sound in sounds)


def run_of(weld):
    return SAME_RUN.get(weld.name[:3], weld.name[:3])


def command(*words):
    words = [sys.executable, "-m", "weld_monitor", *map(str, words), "--json"]
    out = subprocess.run(words, check=True, capture_output=True, text=True).stdout
    return [json.loads(line) for line in out.splitlines()]


def labelled():
    """Sound alone, taught and replayed as a user does it. A column for each set of taught runs."""
    rows = {weld: {"weld": f"{weld.parent.name}/{weld.name}"} for weld in welds()}
    for runs in TAUGHT_RUNS:
        taught, column = [weld for weld in rows if run_of(weld) in runs], "+".join(runs)
        with tempfile.TemporaryDirectory() as folder:
            start, job = Path(folder, "start.yaml"), Path(folder, "job.yaml")
            start.write_text("electrical: {enabled: false}")
            command("teach", *taught, "--recipe", start, "-o", job)
            others = [weld for weld in rows if weld not in taught]
            replayed = command("replay", *others, "--recipe", job, "--workers", 1)
        for weld, row in rows.items():
            own = [each for each in replayed if Path(each["bag"]) == weld]
            stops_s = [each["stop_s"] for each in own if each["stop_s"] is not None]
            results = ", ".join(each["result"] for each in own) or "taught"
            row[column] = (
                f"stop {stops_s[0] - ONSETS_S.get(weld.name, 0):.2f}" if stops_s else results
            )
    yield from rows.values()


def arc_starts():
    """Twenty clips of 2 s from each weld, which all begin with the arc burning."""
    for label in sorted({weld.parent.name for weld in welds()}):
        found_s, lost = [], 0
        for weld in (weld for weld in welds() if weld.parent.name == label):
            samples, rate_hz = soundfile.read(weld / "sound.flac", dtype="float32")
            for start in np.linspace(0, len(samples) - 3 * rate_hz, 20).astype(int):
                windows = made.hear(samples[start : start + 2 * rate_hz], rate_hz)
                ends_s = [heard.end_s for _, heard in windows if heard.arc_on]
                found_s.append(ends_s[0] if ends_s else np.inf)
                lost += any(h.end_s > found_s[-1] and not h.arc_on for _, h in windows)
        in_time = sum(each <= 0.3 for each in found_s)
        yield {
            "label": label,
            "clips": len(found_s),
            "within_0.3_s": in_time,
            "latest_s": max(found_s),
            "lost_again": lost,
        }


def real_classifiers():
    """Good against faulty, with one run left out at a time: most defects have a single run."""
    from weld_monitor.training.audio.classifiers import NETWORK, PAPER_CLASSIFIERS
    from weld_monitor.training.audio.examples import Examples, recording_examples, window_examples
    from weld_monitor.training.audio.search import Search
    from weld_monitor.training.evaluation.scores import score

    windows, wholes = [], []
    for seed, weld in enumerate(welds()):
        recording, label = load_recording(weld), GOOD if weld.parent.name == GOOD else "faulty"
        spans = [Span(weld, label, ONSETS_S.get(weld.name, 0.0))]
        windows += (replace(e, run=run_of(weld)) for e in window_examples(recording, spans, seed))
        wholes += (replace(e, run=run_of(weld)) for e in recording_examples(recording, spans))
    contenders = (
        (windows, descriptor.ASPECTS, [NETWORK], 2),
        (wholes, paper.ASPECTS, ["svc"], 30),
        (wholes, paper.ASPECTS, [name for name in PAPER_CLASSIFIERS if name != "svc"], 0),
    )
    for found, aspects, names, trials in contenders:
        search = Search(Examples.gather(found), aspects, trials)
        predictions = search.cross_validate(names, folds=len(found))
        for name in names:
            scores, own = score(predictions[name]), predictions[name]
            figures = ("samples", "runs", "accuracy", "balanced_accuracy", "auc", "unknown_rate")
            called = own.probabilities.argmax(axis=1)
            yield {
                "classifier": name,
                **{key: scores[key] for key in figures},
                "good_called_faulty": float(np.mean(called[search.examples.labels == 0] != 0)),
                "faulty_called_good": float(np.mean(called[search.examples.labels != 0] == 0)),
            }


PARTS = (labelled, arc_starts, real_classifiers)
