"""Times each `weld` command on a SIMULATED input of the usual size, and on ten times as much.

The times include start-up. CPU time holds on a busy machine, and wall time does not.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import command_inputs as inputs

from weld_monitor.app.graph import Options, loopback_environment, processes
from weld_monitor.app.launcher import Runner
from weld_monitor.cli.output import print_rows

# A small process between us and the command, or its peak memory would include ours.
METER = """
import json, resource, subprocess, sys, time
started_s = time.perf_counter()
code = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL).returncode
wall_s, used = time.perf_counter() - started_s, resource.getrusage(resource.RUSAGE_CHILDREN)
print(json.dumps([code, wall_s, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024]))
"""
# The command, its usual input, that input's size, and the command's other words for any size.
CASES = (
    ("inspect", "a weld folder of {} s", 6, lambda n: [inputs.weld_folder(n)]),
    ("replay", "a weld folder of {} s", 6, lambda n: [inputs.weld_folder(n), "--recipe", "sim"]),
    ("classify", "a video of {} s", 6, lambda n: [inputs.weld_folder(n) / "camera.avi"]),
    ("measure", "a weld folder of {} s", 6, lambda n: [inputs.weld_folder(n)]),
    ("measure --joint groove", "{} profiles as CSV", 200, lambda n: [inputs.groove_table(n)]),
    (
        "measure --laser",
        "{} frames of 1280x1024",
        100,
        lambda n: [inputs.laser_calibration(), inputs.laser_video(n)],
    ),
    (
        "laser calibrate",
        "{} frames of 1280x1024",
        6,
        lambda n: [inputs.board_pictures(n), "--board=7x6", "--square=3", "--force", "-o=l.json"],
    ),
    ("listen", "{} s of FLAC", 30, lambda n: [inputs.sound_file(n), "--model", "sim-sound"]),
    ("electrical", "{} s at 10 kHz", 20, lambda n: [inputs.waveform_log(n)]),
    ("electrical", "{} minutes at 10 Hz, with dates", 5, lambda n: [inputs.shift_log(n)]),
    ("ring", "{} pictures", 5, lambda n: [inputs.ring_pictures(n)]),
    (
        "teach",
        "sound and log of five welds of {} s",
        6,
        lambda n: [inputs.good_welds(n), "-o", inputs.new_recipe()],
    ),
    ("seams", "{} seams", 10, lambda n: [inputs.seams_recipe(n)]),
    (
        "seams --plot",
        "{} seams",
        2,
        lambda n: ["seams.png", "--force", inputs.seams_recipe(n)],
    ),
    ("report", "{} welds", 50, lambda n: [inputs.unreported_records(n)]),
    (
        "doctor",
        "{} jobs, no sensors",
        2,
        lambda n: ["--seconds=0", "--recipe", inputs.jobs_recipe(n)],
    ),
)
LIVE_COMMANDS = ("status", "acknowledge")


def measured(words, codes=(0,)):
    """The wall and CPU seconds of one command, and its peak memory in MB."""
    command = [sys.executable, "-m", "weld_monitor", *map(str, words)]
    done = subprocess.run([sys.executable, "-c", METER, *command], capture_output=True, text=True)
    code, wall_s, cpu_s, megabytes = json.loads(done.stdout)
    if code not in codes:
        sys.exit(f"{command} failed: {done.stderr}")
    return f"{wall_s:.2f}", f"{cpu_s:.2f}", round(megabytes)


def row(command, described, usual, tenfold=(None, None, None)):
    found = {"command": command, "usual input": described}
    for name, once, ten_times in zip(("s", "CPU s", "MB"), usual, tenfold, strict=True):
        found |= {name: once, f"{name} at 10x": ten_times}
    return found


@contextmanager
def idle_monitor():
    with Path("nodes.log").open("wb") as log, Runner(processes(Options("sim")), log=log):
        measured(["status", "--timeout", 60])
        yield


def rows(chosen):
    yield row("--help", None, measured(["--help"]))
    for command, described, size, other_words in CASES:
        if command.split()[0] in chosen:
            sizes = (measured([*command.split(), *other_words(n)]) for n in (size, 10 * size))
            yield row(command, described.format(size), *sizes)
    if live := [command for command in LIVE_COMMANDS if command in chosen]:
        with idle_monitor():
            for command in live:  # an acknowledgement that is refused exits with 1
                yield row(command, "a running monitor", measured([command], codes=(0, 1)))


def main():
    names = [*dict.fromkeys(case[0].split()[0] for case in CASES), *LIVE_COMMANDS]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=names, default=names)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep the inputs for another run")
    parser.add_argument("--json", action="store_true")
    args = parser.parse_args()
    # An installed package has its bytecode.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(loopback_environment(int(os.environ.get("ROS_DOMAIN_ID") or 49)))
        os.environ.update(WELD_HOME=scratch, ROS_LOG_DIR=scratch)
        if args.keep:
            args.keep.mkdir(parents=True, exist_ok=True)
        os.chdir(args.keep or scratch)
        # The first use of the bead gauge compiles it.
        measured(["replay", inputs.weld_folder(6), "--recipe", "sim"])
        print_rows(rows(args.only), args.json)


if __name__ == "__main__":
    main()
