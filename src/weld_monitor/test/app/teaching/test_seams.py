import json
from dataclasses import replace

import pytest
from made_logs import Bead, flat, write_log

from weld_monitor.app.recipe_book import RecipeBook
from weld_monitor.app.replay.task import Task, replay
from weld_monitor.app.teaching.teach import Request, teach
from weld_monitor.cli.main import main
from weld_monitor.core.errors import InputError

LOW, HIGH = flat("low", 131), flat("high", 270, crater_s=0.8)
RAMP = Bead("ramp", 6, ((0, 131), (6, 270)))
STEP = Bead("step", 4, ((2, 131), (2.01, 270)))
TACK = flat("tack", 180, 0.3)
STITCHES = flat("stitches", 200, 7, out_s=((1.6, 2.7), (4.3, 5.4)))
PART = [TACK, TACK, LOW, HIGH, RAMP, STEP]


class Cell:
    """Taught on five parts, a log each."""

    def __init__(self, folder, beads, without=(), start=""):
        self.folder, self.without, self.recipe = folder, without, folder / "job.yaml"
        logs = [write_log(folder / f"{n}.csv", {f"T{n}": beads}, n, without) for n in range(5)]
        self.account = teach(Request(logs, self.recipe, start, workers=1))
        self.book = RecipeBook.load(self.recipe)

    def judge(self, *parts, seed=50):
        named = {f"P{number}": beads for number, beads in enumerate(parts)}
        log = write_log(self.folder / "new.csv", named, seed, self.without)
        outcome = replay(Task(log, self.book))
        assert not outcome.error
        return [weld.summary for weld in outcome.welds], outcome.parts


@pytest.fixture(scope="module", params=[(), ("speed", "arc")], ids=["all", "no speed or signal"])
def cell(request, tmp_path_factory):
    return Cell(tmp_path_factory.mktemp("cell"), PART, request.param)


def test_good_parts_are_ok(cell):
    assert [weld.reason for weld in cell.account.good if weld.result != "ok"] == []
    _, parts = cell.judge(PART, PART[::-1], PART)
    assert [(part.result, part.reason) for part in parts] == [("ok", "")] * 3


def dented(start_s, factor):
    times_s = (0, start_s, start_s + 0.01, start_s + 1, start_s + 1.01, 7)
    factors = (1, 1, factor, factor, 1, 1)
    amps = [(t, f * (131 + 139 * t / 6)) for t, f in zip(times_s, factors, strict=True)]
    return replace(RAMP, amps=tuple(amps))


@pytest.mark.parametrize(
    ("bead", "reason"),
    [
        (replace(HIGH, seam="low"), "above"),
        (replace(LOW, seam="high"), "below"),
        (replace(RAMP, amps=((0, 270), (6, 131))), "above its limit"),
        (replace(STEP, amps=((0, 131),)), "below its limit"),
        (replace(RAMP, seconds=2.4), "of the recipe's"),
        (replace(LOW, seconds=5.7), "burned on past"),
        (replace(LOW, seconds=0.3), "were welded"),
        (replace(LOW, seam="other"), "no limits for seam 'other'"),
        (flat("tack", 120, 0.3), "below its limit"),
        (flat("tack", 180, 1.5), "tack takes"),
        *((dented(start_s, 0.9), "below its limit") for start_s in (0.3, 2.5, 5)),
        *((dented(start_s, 1.1), "above its limit") for start_s in (0.3, 2.5, 5)),
    ],
)
def test_a_wrong_weld_is_caught(cell, bead, reason):
    (weld,), _ = cell.judge([bead])
    assert weld.result != "ok" and reason in weld.reason


def test_a_step_may_come_a_little_early_or_late(cell):
    steps = [replace(STEP, amps=((at_s, 131), (at_s + 0.01, 270))) for at_s in (1.7, 2.3)]
    assert [weld.reason for weld in cell.judge(steps)[0]] == ["", ""]


def test_a_missing_tack_is_named(cell):
    _, (part,) = cell.judge(PART[1:])
    assert part.reason == "weld 2 of seam tack is missing"


def test_the_table_of_welds_comes_with_word_of_a_missing_seam(cell, weld, caplog):
    log = write_log(cell.folder / "short.csv", {"P7": PART[:-1]}, 50, cell.without)
    assert weld("replay", log, "--recipe", cell.recipe).code == 0
    assert "part P7 is not_ok: seam step is missing" in caplog.text


def test_the_seams_are_listed_and_plotted(cell, capsys):
    plot = cell.folder / "seams.png"
    assert main(["seams", str(cell.recipe), "--json", "--plot", str(plot)]) == 0
    rows = {row["seam"]: row for row in map(json.loads, capsys.readouterr().out.splitlines())}
    assert rows["seam ramp"]["length_mm"] == pytest.approx(60, abs=2)
    assert rows["seam tack"]["tack_s"] == pytest.approx(0.3, abs=0.1)
    assert plot.stat().st_size > 10_000


def test_unnamed_welds_in_clear_groups_are_refused(tmp_path):
    logs = [
        write_log(tmp_path / f"{n}.csv", {"": [flat("", 270 if n % 2 else 131)]}, n)
        for n in range(6)
    ]
    with pytest.raises(InputError, match=r"groups by their current.*3 at about 13.*3 at about 2"):
        teach(Request(logs, tmp_path / "job.yaml", workers=1))


def test_two_welds_beside_a_wide_group_are_no_group(tmp_path):
    levels = 170, 172, 196, 202, 210, 216
    logs = [write_log(tmp_path / f"{n}.csv", {"": [flat("", a)]}, n) for n, a in enumerate(levels)]
    assert len(teach(Request(logs, tmp_path / "job.yaml", workers=1)).good) == 6


@pytest.mark.parametrize("amps", [(105, 215, 265), (131, 165, 200, 235, 275)])
def test_welds_that_are_all_unlike_are_refused(tmp_path, amps):
    logs = [write_log(tmp_path / f"{a}.csv", {"": [flat("", a)]}, a) for a in amps]
    with pytest.raises(InputError, match=r"differ widely in their current.*--keep-all"):
        teach(Request(logs, tmp_path / "job.yaml", workers=1))


@pytest.mark.parametrize("without", [(), ("seam", "part")])
def test_layers_of_one_name_have_their_own_limits(tmp_path, without):
    layers = [flat("wall", amps, 2.5) for amps in (230, 200, 175)]
    welds, parts = Cell(tmp_path, layers, without).judge(layers, layers[::-1])
    assert [weld.result for weld in welds] == ["ok"] * 3 + ["not_ok", "ok", "not_ok"]
    assert "pass 1 of" in parts[1].reason


def test_a_part_may_take_a_job_for_each_seam(tmp_path):
    beads = [flat("", 131, 2.5, job=3), flat("", 270, 2.5, job=7)]
    _, parts = Cell(tmp_path, beads).judge(beads, beads[:1])
    assert [part.reason for part in parts] == ["", "the seam of job 7 is missing"]


def test_the_starting_recipe_lists_the_seams_and_keeps_their_keys(tmp_path):
    start = tmp_path / "start.yaml"
    start.write_text("seams: [low, {name: high, procedure: {process: Pulsed MAG}}]")
    book = Cell(tmp_path, [HIGH, LOW], start=start).book
    assert [book.of(0, entry).procedure.process for entry in (1, 2)] == ["mig_mag", "pulsed_mag"]
    assert book.of(0, 1).electrical.max_current_a < book.of(0, 2).electrical.max_current_a


@pytest.mark.parametrize("without", [(), ("speed",)])
def test_the_gaps_between_stitches_are_no_lost_arc_but_a_missing_stitch_is(tmp_path, without):
    missing, through = replace(STITCHES, out_s=((1.6, 5.4),)), replace(STITCHES, out_s=())
    welds, _ = Cell(tmp_path, [STITCHES], without).judge([STITCHES], [through], [missing])
    assert [weld.result == "ok" for weld in welds] == [True, False, False]
    assert "through the gap" in welds[1].reason
    assert ("the stitch from" if without else "arc_lost") in welds[2].reason


def test_one_ramp_is_learnt_without_any_names(tmp_path):
    cell = Cell(tmp_path, [RAMP], ("arc", "job", "part", "seam", "speed"))
    welds, _ = cell.judge([RAMP, dented(3, 0.9)])
    assert [weld.result for weld in welds] == ["ok", "not_ok"] and not cell.book.base.seams


def burning_throughout(path, bead, seed):
    write_log(path, {"": [bead]}, seed, ("arc", "job", "part", "seam", "speed"))
    header, *rows = path.read_text().splitlines()
    path.write_text("\n".join([header, *(row for row in rows if float(row.split(",")[1]))]))
    return path


def test_a_ramp_is_learnt_from_logs_that_begin_and_end_with_the_arc(tmp_path):
    logs = [burning_throughout(tmp_path / f"{n}.csv", RAMP, n) for n in range(5)]
    teach(Request(logs, tmp_path / "job.yaml", workers=1))
    book = RecipeBook.load(tmp_path / "job.yaml")
    results = []
    for bead in RAMP, replace(RAMP, amps=((0, 270), (6, 131))), replace(RAMP, seconds=2.4):
        (weld,) = replay(Task(burning_throughout(tmp_path / "new.csv", bead, 50), book)).welds
        results.append(weld.summary.result)
    assert results == ["ok", "not_ok", "not_decidable"]


def test_steady_logs_that_may_be_cut_teach_no_length_and_say_so(tmp_path):
    logs = [burning_throughout(tmp_path / f"{n}.csv", LOW, n) for n in range(3)]
    account = teach(Request(logs, tmp_path / "job.yaml", workers=1))
    assert not RecipeBook.load(tmp_path / "job.yaml").base.procedure.seam_length_mm
    assert any("a weld that ends early can be ok" in note for note in account.notes)


def test_real_clips_teach_no_length_and_stay_one_job(tmp_path, real_data):
    clips = sorted((real_data / "welds/labelled/good").glob("0[12]*/current.csv"))
    chosen = [clip for clip in clips if clip.parent.name in ("012-001", "017-001", "025-001")]
    teach(Request(chosen, tmp_path / "job.yaml", workers=1))
    recipe = RecipeBook.load(tmp_path / "job.yaml").base
    assert not (recipe.seams or recipe.along or recipe.procedure.seam_length_mm)


@pytest.mark.parametrize("scenario", ["tacks", "stitches", "weaving", "layers"])
def test_each_simulated_kind_of_weld_is_taught_and_ok(tmp_path, scenario):
    bags = [tmp_path / str(seed) for seed in range(4)]
    for bag in bags:
        main(["simulate", scenario, "--sensors", "cell", "--seed", bag.name, "-o", str(bag)])
    teach(Request(bags[:3], tmp_path / "job.yaml", workers=1))
    (part,) = replay(Task(bags[3], RecipeBook.load(tmp_path / "job.yaml"))).parts
    assert (part.result, part.reason) == ("ok", "")
