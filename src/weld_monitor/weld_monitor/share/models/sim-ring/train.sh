#!/bin/sh
# Rebuilds this model from simulated parts. Needs the `train` extra. Seeds from 100000 are for tests.
set -eu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

weld ring --simulate "$work/parts" --count 1200 --seed 0 \
    --labels good blowhole excess_material lack_of_material
weld ring "$work/parts" --tiles "$work/tiles"
weld train vision "$work/tiles" -o "$(dirname "$0")" --force --simulated --licence Apache-2.0 \
    --about "tiles of the unwrapped seams of simulated, stained round parts" \
    --architecture basic --size 32 --augment 0.3 --imbalance none --epochs 20 --patience 20
