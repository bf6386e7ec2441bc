#!/bin/sh
# Rebuilds this model from simulated welds, in about two minutes. Needs weld-monitor[fit].
set -eu
bags=$(mktemp -d)
trap 'rm -r "$bags"' EXIT
seed=0
for _ in $(seq 30); do
    for scenario in good good good burn_through contamination gas_loss; do
        weld simulate $scenario -o "$bags/$seed" --seed $seed --seconds 6 --sensors microphone
        seed=$((seed + 1))
    done
done
model=$(dirname "$0")
weld train audio "$bags" -o "$model" --force --folds 3 --trials 2 --simulated \
    --about "Simulated short-circuit MAG welds of set-up 0, seeds 0 to 179" --licence Apache-2.0
rm "$model/evaluation.html"
