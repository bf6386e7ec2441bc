"""A taught camera, alone, on SIMULATED welds, by `weld teach` and `weld replay`."""

import contextlib
import io
import json
import tempfile
from pathlib import Path

from weld_monitor.core.libraries import limit_libraries

limit_libraries()

from accuracy_frames import RATE_HZ, save_video  # noqa: E402

from weld_monitor.cli.main import main as weld_main  # noqa: E402
from weld_monitor.cli.output import print_rows  # noqa: E402
from weld_monitor.sim.camera import SimCamera  # noqa: E402
from weld_monitor.sim.process import SetUp, WeldProcess  # noqa: E402
from weld_monitor.sim.scenarios import DEFECTS  # noqa: E402

SIMULATED_S = 5


def weld(*arguments):
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        weld_main([*map(str, arguments), "--json"])
    return [json.loads(line) for line in printed.getvalue().splitlines()]


def replayed(taught_on, tried, folder):
    weld("teach", *taught_on, "-o", folder / "job.yaml")
    rows = {row["bag"]: row for row in weld("replay", *tried, "--recipe", folder / "job.yaml")}
    return [rows[str(path)] for path in tried]


def simulated_video(folder, scenario, seed):
    process = WeldProcess(scenario, seed, SIMULATED_S, SetUp.numbered(3))
    camera = SimCamera(seed, process.setup)
    frames = [camera.render(process.step(1 / RATE_HZ)) for _ in range(SIMULATED_S * RATE_HZ)]
    return save_video(folder / f"{scenario}{seed}.avi", frames)


def simulated(scratch):
    scenarios = ["good"] * 35 + [defect for defect in DEFECTS for _ in range(3)]
    files = [simulated_video(scratch, name, seed) for seed, name in enumerate(scenarios, 1000)]
    rows = list(zip(scenarios[5:], replayed(files[:5], files[5:], scratch), strict=True))
    for scenario in dict.fromkeys(scenarios):
        own = [row for name, row in rows if name == scenario]
        yield {
            "scenario": scenario,
            "welds": len(own),
            "ok": sum(row["result"] == "ok" for row in own),
            "stopped": sum(row["stop_s"] is not None for row in own),
        }


def main():
    with tempfile.TemporaryDirectory() as scratch:
        print_rows(simulated(Path(scratch)), as_json=False)


if __name__ == "__main__":
    main()
