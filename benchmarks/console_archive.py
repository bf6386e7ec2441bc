"""A cell's SIMULATED records, reviews, teach-in and trial, for the console's benchmark."""

import gzip
import random
import shutil
import sys
from datetime import timedelta
from pathlib import Path

from weld_monitor.app.recipe_book import RecipeBook
from weld_monitor.app.replay.task import Task, replay
from weld_monitor.console.lesson import Compared, Lesson, Order
from weld_monitor.console.rejudging import Result
from weld_monitor.console.trials import Tried, begin_trial
from weld_monitor.core.paths import write_atomically
from weld_monitor.records.parts import PartRecord, RecordedWeld
from weld_monitor.records.record import RECORD_FILE, TRACES_FILE, read_record, read_steps
from weld_monitor.records.reviews import Review
from weld_monitor.sim.bag import write_bag
from weld_monitor.sim.cell import SimulatedCell
from weld_monitor.sim.process import WeldProcess

sys.path.append(str(Path(__file__).parents[1] / "src" / "weld_monitor" / "test"))
from made_records import FIRST, write_record

WELDS_A_PART = 5


def write_shown_weld(root, laps):
    """A replayed weld of 8 s whose traces go round `laps` times. Returns its record's folder."""
    bag = root / "bags" / "shown"
    write_bag(SimulatedCell(WeldProcess("bead_drift", 61), 61), bag)
    replay(Task(bag, RecipeBook.load("sim"), records_folder=root / "shown"))
    (file,) = root.glob(f"shown/*/{RECORD_FILE}")
    record, steps = read_record(file.parent), list(read_steps(file.parent))
    with gzip.open(file.with_name(TRACES_FILE), "wt") as traces:
        for lap in range(laps):
            for step in steps:
                time_s = step.time_s + lap * record.duration_s
                position_mm = step.position_mm + lap * record.length_mm
                later = step.model_copy(update={"time_s": time_s, "position_mm": position_mm})
                print(later.model_dump_json(exclude_defaults=True), file=traces)
    changes = {"duration_s": laps * record.duration_s, "length_mm": laps * record.length_mm}
    changes |= {"bag": "bags/shown", "result": "ok", "stop_s": None, "stop_mm": None}
    file.write_text(record.model_copy(update=changes).model_dump_json())
    return file.parent


def write_archive(root, count, means):
    """A weld a minute. One in twenty is stopped, and one in five of those is reviewed."""
    rng, folders = random.Random(0), []
    (root / "parts").mkdir()
    for number in range(count):
        cause = rng.choice(["porosity", "burn_through"]) if number % 20 == 0 else ""
        scattered = {
            sense: {name: round(rng.gauss(value, 0.01), 4) for name, value in own.items()}
            for sense, own in means.items()
        }
        fields = {"part": f"P-{number // WELDS_A_PART:06d}", "seam": str(number % WELDS_A_PART)}
        fields |= {"means": scattered, "bag": f"bags/{number}" if number % 50 < 10 else None}
        started = FIRST + timedelta(minutes=number)
        folders.append(write_record(root, number, started, cause, **fields))
        if number % 100 == 0:
            _review(folders[-1], root / fields["bag"], cause)
        if number % WELDS_A_PART == 0:
            _write_part(root, number, started, fields["part"])
    return folders


def _review(folder, bag, label):
    (folder / "review-1.json").write_text(Review(by="Eva", label=label).model_dump_json())
    bag.mkdir()
    shutil.copy(bag.with_name("shown") / "metadata.yaml", bag)
    (bag / "shown_0.mcap").hardlink_to(next(bag.with_name("shown").glob("*.mcap")))
    (bag / "labels.csv").write_text(f"label,start_s,end_s,reviewed_by\n{label},2,3,Eva\n")


def _write_part(root, number, started, serial):
    verdict = {"result": "ok", "reason": ""}
    weld = RecordedWeld(weld=number, seam="0", repairs=0, record=None, **verdict)
    state = {"job": 7, "shadow": False, "finished": True, "missing": (), "repeated": ()}
    part = PartRecord(updated=started, part=serial, welds=[weld], **state, **verdict)
    name = f"{started:%Y%m%dT%H%M%S}Z_weld{number:04d}_{serial}.part.json"
    (root / "parts" / name).write_text(part.model_dump_json())


def write_lesson_and_trial(root, names):
    """A finished teach-in, compared on a tenth of the named records and tried on all of them."""
    lesson, ok = Lesson("second"), Result(result="ok")
    reviewed = [Compared(record=name, started=0, bag=root, label="good") for name in names[::10]]
    order = Order(by="Eva", job=7, good=[], reviewed=reviewed)
    write_atomically(lesson.folder / "order.json", order.model_dump_json().encode())
    score = dict.fromkeys(("detected", "faulty", "faulty_ok", "false_stops", "good"), 0)
    results = {"score": score, "welds": [ok.model_dump()] * len(reviewed)}
    account = {"sensitivities": {}, "good": [], "notes": []}
    lesson.note({"account": account, "compared": {"current": results, "new": results}})
    trial = begin_trial(lesson, root, "Eva")
    for name in names:
        trial.note(Tried(record=name, started=0, part="P", current=ok, new=ok))
    trial.end("Eva")
