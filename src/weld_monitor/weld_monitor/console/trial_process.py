"""Answers each line that names a recipe and a weld with a verdict. It ends with its input."""

import json
import os
import signal
import sys

from weld_monitor.console.rejudging import BaggedWeld, rejudge, result_of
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
    from weld_monitor.app.replay.task import Outcome

    for recipe, weld in map(json.loads, sys.stdin):
        try:
            outcome = rejudge(BaggedWeld(**weld), RecipeBook.load(recipe, _ON_ONE_CORE))
        except InputError as error:
            outcome = Outcome(error=str(error))
        print(result_of(outcome).model_dump_json(), flush=True)


if __name__ == "__main__":
    os.nice(19)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the console, which then ends it
    limit_libraries()
    main()
