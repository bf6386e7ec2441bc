def test_a_taught_camera_stops_real_defects_and_passes_the_left_out_run(real_data, weld, tmp_path):
    *good, left_out = sorted(real_data.glob("ss304/*/160708*5mm*"), key=lambda run: run.name)
    bad = [next(real_data.glob(f"ss304/*/{run}*")) for run in ("160708-111106", "161215-0933")]
    weld("teach", *good, "-o", tmp_path / "job.yaml")
    rows = weld("replay", left_out, *bad, "--recipe", tmp_path / "job.yaml", "--json").rows
    outcomes = {row["bag"]: (row["result"], row["stop_s"] is not None) for row in rows}
    assert outcomes == {str(left_out): ("ok", False), **{str(run): ("not_ok", True) for run in bad}}


def test_the_shipped_classifier_doubts_another_rig(real_data, weld):
    rows = weld("classify", real_data / "al5083", "--json").rows
    assert [(row["label"], row["novelty"] > 1.2) for row in rows] == [("unknown", True)] * 5
