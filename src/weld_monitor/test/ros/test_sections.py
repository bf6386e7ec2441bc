"""Named sections, overrides and diagnostics, on real nodes."""

from two_of_each import RECIPE, write_bag

from weld_monitor.app.graph import Process, ros_arguments
from weld_monitor.app.launcher import Runner
from weld_monitor.records.record import read_record


def test_two_cameras_and_two_profilers_in_processes_of_their_own(live, graph, tmp_path, weld_home):
    (tmp_path / "two.yaml").write_text(RECIPE)
    bag = write_bag(tmp_path / "bag", root_camera="burn_through")
    observer = graph.observe()
    runner = graph.run(recipe=str(tmp_path / "two.yaml"), bag=str(bag), composed=False)
    live.wait_for(lambda: runner.poll() == 0, "the end of the recording")
    runner.__exit__()
    assert observer.welds[0].findings[0].senses == ["root_view"]
    (record,) = map(read_record, (file.parent for file in weld_home.rglob("record.json")))
    assert set(record.means) == {"vision", "root_view", "bead", "cap"}
    assert any(frame.caption.startswith("root_view: on finding") for frame in record.frames)


def test_a_parameter_file_reaches_every_node(live, graph, tmp_path):
    (tmp_path / "params.yaml").write_text(
        "supervisor: {ros__parameters: {procedure: {max_heat_input_kj_mm: 0.3}}}"
    )
    observer = graph.observe()
    options = {"params_file": str(tmp_path / "params.yaml"), "scenarios": "good"}
    graph.run(sim=True, recipe=live.write_recipe(tmp_path), **options)
    assert "electrical" in observer.until(cause="heat_input").reason


def test_an_override_given_to_one_process_reaches_the_other(live, graph, tmp_path):
    from rcl_interfaces.srv import GetParameters

    shared = {"recipe": live.write_recipe(tmp_path)}
    nodes = [
        Process("supervisor", ros_arguments("", shared | {"bead.lag_mm": 25.0})),
        Process("senses", ros_arguments("", shared | {"vision.required": False})),
    ]
    observer = graph.observe()
    graph.enter_context(Runner(nodes))

    def lag_mm():
        answer = observer.call("bead_geometry/get_parameters", GetParameters, names=["bead.lag_mm"])
        return [value.double_value for value in answer.values]

    live.wait_for(lambda: lag_mm() == [25.0], "the supervisor's override")
    observer.until(reason="bead is silent, sound is silent, cell is silent")


def test_a_silent_required_sensor_is_an_error(live, graph, tmp_path):
    from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus

    observer = graph.observe()
    arrays = observer.listen(DiagnosticArray, "/diagnostics")
    graph.run(recipe=live.write_recipe(tmp_path, sound={"required": False}))
    levels = {}

    def all_heard():
        levels.update({each.name: each.level for array in arrays for each in array.status})
        return {"/supervisor", "/arc_audio"} <= levels.keys()

    live.wait_for(all_heard, "diagnostics")
    assert levels["/supervisor"] == levels["/defect_classifier"] == DiagnosticStatus.ERROR
    assert levels["/arc_audio"] == DiagnosticStatus.OK
