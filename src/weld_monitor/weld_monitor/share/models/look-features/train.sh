#!/bin/sh
# Rebuilds this model. Needs the `train` extra. Taught looks hold its hash, so a model that
# differs must get a new name.
set -eu
python -m weld_monitor.training.vision.look_features "$(dirname "$0")"
