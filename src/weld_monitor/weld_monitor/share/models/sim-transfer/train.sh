#!/bin/sh
# Rebuilds this model. Needs the `train` extra; benchmarks/simulated_vision.py scores it.
set -eu
here=$(dirname "$0")
stills=$(mktemp -d)
trap 'rm -r "$stills"' EXIT
python -m weld_monitor.sim.camera_sets transfer "$stills" --welds 400 --stills 8
weld train vision "$stills" -o "${1:-$here}" --force --recipe "$here/recipe.yaml" --region metal_transfer \
    --architecture basic --size 32x32 --epochs 14 --patience 14 --augment 0.3 --no-flip \
    --imbalance none --simulated --licence Apache-2.0 \
    --about "Simulated MAG welds of set-up 0, seeds 0 to 399"
