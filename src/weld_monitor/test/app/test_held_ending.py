"""A power source that ends its arc and holds its values, while the cell's signal stays on."""

import numpy as np
import pytest


def held_log(path, held_from_s, halt_s, end_s):
    rng, lines = np.random.default_rng(0), ["time,current,voltage,arc,speed"]
    current_a = voltage_v = 0.0
    for time_s in np.arange(-10, 10 * end_s + 10) / 10:
        is_on = 0 <= time_s < end_s
        if 0 <= time_s < held_from_s:
            current_a, voltage_v = rng.normal((200, 24), (2, 0.2))
        readings = f"{current_a:.1f},{voltage_v:.2f}" if is_on else "0,0"
        lines.append(f"{time_s + 1:.1f},{readings},{is_on:d},{10 if 0 <= time_s < halt_s else 0}")
    path.write_text("\n".join(lines) + "\n")
    return path


@pytest.mark.parametrize(
    ("held_from_s", "halt_s", "end_s", "reason"),
    [
        (5, 5, 7, ""),
        (5, 6.8, 6.8, "judged only"),
        (3.5, 5, 5.2, "judged only"),
        (5, 5, 9, "holds its last values"),
        (0.05, 5, 7, "no sense could judge any"),
    ],
)
def test_held_values_are_excused_only_in_the_last_halt(
    weld, tmp_path, held_from_s, halt_s, end_s, reason
):
    recipe = tmp_path / "job.yaml"
    others = "".join(f"{name}: {{enabled: false}}\n" for name in ("vision", "bead", "sound"))
    recipe.write_text(others + "electrical: {min_current_a: 150, max_current_a: 250}")
    log = held_log(tmp_path / "log.csv", held_from_s, halt_s, end_s)
    (row,) = weld("replay", log, "--recipe", recipe, "--json").rows
    assert reason in row["reason"]
    assert row["result"] == ("not_decidable" if reason else "ok")
