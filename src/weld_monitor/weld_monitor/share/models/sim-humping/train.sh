#!/bin/sh
# Rebuilds this model. Needs the `train` extra; benchmarks/simulated_vision.py scores it.
set -eu
here=$(dirname "$0")
stills=$(mktemp -d)
trap 'rm -r "$stills"' EXIT
python -m weld_monitor.sim.camera_sets humping "$stills" --welds 330 --stills 3
weld train vision "$stills" -o "${1:-$here}" --force --recipe "$here/recipe.yaml" --region bead \
    --architecture basic --size 40x40 --epochs 6 --patience 6 --augment 0.3 --no-flip \
    --imbalance none --simulated --licence Apache-2.0 \
    --about "Simulated MAG welds of set-up 0, seeds 0 to 329"
