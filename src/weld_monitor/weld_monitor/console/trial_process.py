"""Answers each line that names a recipe and a bag with a verdict. It ends with its input."""

import json
import os
import signal
import sys
from pathlib import Path

from weld_monitor.console.lesson_process import verdict_of
from weld_monitor.core.errors import InputError
from weld_monitor.core.libraries import limit_libraries

# A low priority counts only on the CPU. On the GPU, a replay would hold up the guarding camera.
_ON_ONE_CORE = {
    "inference.backend": "onnxruntime",
    "inference.precision": "auto",
    "inference.threads": 1,
}


def main() -> None:
    from weld_monitor.app.recipe_book import RecipeBook
    from weld_monitor.app.replay.task import Outcome, Task, replay

    for recipe, bag in map(json.loads, sys.stdin):
        try:
            outcome = replay(Task(Path(bag), RecipeBook.load(recipe, _ON_ONE_CORE)))
        except InputError as error:
            outcome = Outcome(error=str(error))
        print(json.dumps(verdict_of(outcome)), flush=True)


if __name__ == "__main__":
    os.nice(19)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the console, which then ends it
    limit_libraries()
    main()
