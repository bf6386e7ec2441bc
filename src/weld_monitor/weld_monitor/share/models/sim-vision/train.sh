#!/bin/sh
# Rebuilds this model. Needs the `train` extra; benchmarks/simulated_vision.py scores it.
set -eu
here=$(dirname "$0")
stills=$(mktemp -d)
trap 'rm -r "$stills"' EXIT
python -m weld_monitor.sim.camera_sets vision "$stills" --welds 999 --stills 12
weld train vision "$stills" -o "${1:-$here}" --force \
    --architecture basic --size 80x80 --epochs 18 --patience 18 --augment 0.1 --no-flip \
    --imbalance none --simulated --licence Apache-2.0 \
    --about "Simulated MAG welds of set-up 0, seeds 0 to 998"
