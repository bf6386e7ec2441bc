"""A part of three passes through the real nodes, with the seam named only while it burns."""

from weld_monitor.core.decisions import Verdict

RECIPE = """
vision: {enabled: false}
bead: {enabled: false}
sound: {enabled: false}
electrical: {timeout_s: 1.5}
cell: {timeout_s: 1.5}
seams:
  - {name: wall, electrical: {min_current_a: 213, max_current_a: 250}}
  - {name: wall, along: {electrical: {current_a: [[0, 180, 195, 212]]}}}
  - {name: wall, electrical: {min_current_a: 180, max_current_a: 212}}
"""


def test_each_pass_meets_its_own_limits_and_the_part_gets_a_verdict(live, graph, tmp_path):
    from weld_msgs.msg import PartSummary

    (recipe := tmp_path / "job.yaml").write_text(RECIPE)
    controller = graph.observe()
    parts = controller.listen(PartSummary, "weld/part")
    graph.run(sim=True, scenarios="layers", recipe=str(recipe))
    (part, *_) = live.wait_for(lambda: [part for part in parts if part.finished], "the verdict")
    assert [weld.result == "not_ok" for weld in part.welds] == [False, False, True]
    assert part.reason.startswith("pass 3 of seam wall is not ok: current")
    assert controller.until(last_part_verdict=Verdict.NOT_OK).last_part == part.part
