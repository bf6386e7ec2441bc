"""Today's product and release 0.1.0, through their commands as a user calls them."""

import hashlib
import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

RELEASE_COMMIT = "8eba0af"
_HERE = Path(__file__).resolve().parent


class Unavailable(Exception):
    """Why a method cannot be scored."""


@dataclass(frozen=True)
class Outcome:
    """Of a whole clip. `stop_s` is its first stop; `caught` says that this was for a defect."""

    is_ok: bool
    stop_s: float | None = None
    caught: bool = False
    reason: str = ""


class Product:
    name = "0.2.0"
    lead_in_s = 0.0

    def __init__(self, scratch):
        self._scratch, self._taught = scratch, 0
        self._environment = dict(os.environ)
        self.recipe = None

    def python(self, *words):
        words = [sys.executable, *map(str, words)]
        done = subprocess.run(words, capture_output=True, text=True, env=self._environment)
        if done.returncode:
            raise Unavailable(done.stderr.strip().splitlines()[-1])
        return done.stdout

    def weld(self, *words):
        lines = self.python("-m", "weld_monitor", *words, "--json").splitlines()
        return [json.loads(line) for line in lines]

    def given(self, paths):
        """The recordings, in a form that it reads."""
        return paths

    def outcomes(self, split):
        self._taught += 1
        self.recipe = self._scratch / f"{self.name}-{self._taught}" / "job.yaml"
        self.recipe.parent.mkdir()
        self.weld("teach", *self.given(split.taught), "-o", self.recipe)
        tried = self.given([clip.path for clip in split.tried])
        rows = self.weld("replay", *tried, "--recipe", self.recipe)
        return [self._outcome([row for row in rows if row["bag"] == str(path)]) for path in tried]

    def _outcome(self, rows):
        """A clip in which the arc goes out may be taken for several welds."""
        for row in rows:
            if row["stop_s"] is not None:
                caught = row["result"] == "not_ok" and "sensor_fault" not in row["reason"]
                return Outcome(False, row["stop_s"] - self.lead_in_s, caught, row["reason"])
        reasons = [row["reason"] for row in rows if row["result"] != "ok"]
        return Outcome(not reasons, reason="; ".join(reasons))


class Release(Product):
    """It reads only bags, so accuracy_old_bags.py makes them with the release's own code."""

    name = "0.1.0"
    lead_in_s = 0.5

    def __init__(self, scratch):
        super().__init__(scratch)
        self.root = root = scratch / "release"
        root.mkdir()
        export = ["git", "-C", _HERE.parent, "archive", RELEASE_COMMIT]
        archive = subprocess.run(export, capture_output=True)
        if archive.returncode:
            raise Unavailable(f"this checkout lacks the commit {RELEASE_COMMIT}")
        subprocess.run(["tar", "-x", "-C", root], input=archive.stdout, check=True)
        self._environment["PYTHONPATH"] = str(root / "src/weld_monitor")

    def given(self, paths):
        bags = [self._scratch / "bags" / hashlib.sha256(bytes(p)).hexdigest()[:12] for p in paths]
        new = [pair for pair in zip(paths, bags, strict=True) if not pair[1].exists()]
        if new:
            pairs = (path for pair in new for path in pair)
            self.python(_HERE / "accuracy_old_bags.py", self.lead_in_s, *pairs)
        return bags
