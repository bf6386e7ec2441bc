"""docker/monitor, with a script in Docker's place that notes what it is asked."""

import os
import shlex
import subprocess
from pathlib import Path

import pytest

MONITOR = Path(__file__).parents[4] / "docker" / "monitor"
DOCKER = """#!/bin/sh
echo "$WELD_PLATFORM|$*|$WELD_ARGUMENTS" >>"$0.log"
case "$*" in
  info*) echo "$RUNTIMES" ;;
  *doctor*) exit "$DOCTOR_STATUS" ;;
esac
"""
LOGINCTL = '#!/bin/sh\necho "$*" >"$0.log"\n'
JETPACK6 = "# R36 (release), REVISION: 4.3, GCID: 1, BOARD: generic"


@pytest.fixture
def start(tmp_path):
    scripts = {"docker": DOCKER, "systemctl": "#!/bin/sh\n", "loginctl": LOGINCTL}
    for name, script in scripts.items():
        (tmp_path / name).write_text(script)
        (tmp_path / name).chmod(0o755)

    def run(*words, release=JETPACK6, **changes):
        (tmp_path / "release").write_text(release)
        environment = {
            "PATH": f"{tmp_path}:{os.environ['PATH']}",
            "HOME": str(tmp_path),
            "WELD_RELEASE_FILE": str(tmp_path / "release"),
            "RUNTIMES": "map[nvidia runc]",
            "DOCTOR_STATUS": "0",
        }
        done = subprocess.run(
            [MONITOR, "start", *words], env=environment | changes, capture_output=True, text=True
        )
        return done, (tmp_path / "docker.log").read_text().splitlines()[-1].split("|")

    return run


@pytest.mark.parametrize(
    ("release", "expected"),
    [(JETPACK6, "jetpack6"), ("# R39 (release), REVISION: 2.1", "jetpack7")],
)
def test_starts_the_image_of_the_board(start, release, expected):
    words = ["recipe:=Tom's $job 1.yaml", "shadow:=true"]
    done, (platform, command, arguments) = start(*words, release=release)
    assert (done.returncode, platform) == (0, expected)
    assert "compose.jetson.yaml up" in command
    assert shlex.split(arguments) == words


def test_it_keeps_shared_memory_past_a_logout_and_checks_the_chosen_network(start, tmp_path):
    start("network:=subnet")
    assert "enable-linger" in (tmp_path / "loginctl.log").read_text()
    assert "--network subnet" in (tmp_path / "docker.log").read_text()


def test_a_failed_self_check_starts_nothing(start):
    done, (_, command, _) = start("recipe:=job.yaml", DOCTOR_STATUS="1")
    assert done.returncode == 1
    assert "doctor --recipe job.yaml" in command


@pytest.mark.parametrize(
    ("words", "changes", "remedy"),
    [
        ([], {"release": "# R36 (release), REVISION: 3.0"}, "flash JetPack"),
        ([], {"RUNTIMES": "map[runc]"}, "nvidia-ctk"),
        (["job.yaml"], {}, "recipe:=job.yaml"),
    ],
)
def test_refusals_name_the_remedy(start, words, changes, remedy):
    done, _ = start(*words, **changes)
    assert done.returncode == 2
    assert remedy in done.stderr
