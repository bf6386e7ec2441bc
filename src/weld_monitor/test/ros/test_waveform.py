"""The waveform through the live nodes."""

OFF = {"enabled": False}


def test_a_played_waveform_is_judged(live, graph, weld, tmp_path):
    options = "--seconds", 4, "--sensors", "cell", "--waveform", "pulsed"
    assert weld("simulate", "good", "-o", tmp_path / "weld", "--files", *options).code == 0
    recipe = live.write_recipe(
        tmp_path,
        base=None,
        vision=OFF,
        bead=OFF,
        sound=OFF,
        electrical={"signature": {"roughness_percent": [0, 50], "pulse_hz": [290, 310]}},
    )
    controller = graph.observe()
    graph.run(recipe=recipe, bag=str(tmp_path / "weld"))
    (summary,) = live.wait_for(lambda: controller.welds, "the weld's summary")
    assert summary.result == "not_ok"
    assert "pulses at 140 Hz" in summary.reason
