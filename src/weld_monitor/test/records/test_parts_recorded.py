import csv
import json

from weld_monitor.cli.main import main
from weld_monitor.records.parts import part_files, read_part

RECIPE = """
seams: [1, B]
vision: {enabled: false}
bead: {enabled: false}
sound: {enabled: false}
electrical: {min_current_a: 150, max_current_a: 250}
"""
WELDS = [("007", "01", 200), ("007", "b", 100), ("007", "b", 200), ("<i>8", "01", 200)]


def test_a_replay_prints_records_and_reports_each_part(tmp_path, capsys):
    lines = ["time,current,voltage,arc,part,seam"]
    for step in range(200 * len(WELDS)):
        part, seam, current = WELDS[step // 200]
        on = 20 <= step % 200 < 160
        readings = f"{current + step % 3},{24 + step % 2 / 10},1" if on else "0,0,0"
        lines.append(f"{step / 50},{readings},{part},{seam}")
    (log := tmp_path / "log.csv").write_text("\n".join(lines))
    (recipe := tmp_path / "job.yaml").write_text(RECIPE)
    out = tmp_path / "out"

    def replay(*options):
        main(["replay", str(log), "--recipe", str(recipe), "--json", *options])
        return [json.loads(line) for line in capsys.readouterr().out.splitlines()]

    rows = replay("-o", str(out))
    assert [row["part_result"] for row in rows] == ["ok", "ok", "ok", "not_ok"]
    assert [row["repairs"] for row in rows] == [None, None, 2, None]
    assert [(row["part"], row["missing"]) for row in replay("--parts")] == [
        ("007", []),
        ("<i>8", ["seam B"]),
    ]
    first, _ = part_files(out)
    for weld in read_part(first).welds:
        assert (first.parents[1] / weld.record / "report.html").exists()
    with (out / "parts.csv").open() as file:
        assert [row["result"] for row in csv.DictReader(file)] == ["ok", "not_ok"]
    assert "&lt;i&gt;8" in (out / "index.html").read_text()
