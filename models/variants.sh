#!/usr/bin/env bash
# Makes and scores the FP16 and INT8 variants of the shipped image models, or of those named.
# Run it after any train.sh, with `weld` on the path. tig-ss304 needs its frames in $WELD_DATA/ss304.
set -euo pipefail
cd "$(dirname "$0")"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

simulated() {
  python -m weld_monitor.sim.camera_sets "${1#sim-}" "$work/$1" --welds 48 --stills 5
  weld engine calibrate "$1" "$work/$1" "${@:2}"
}

[ $# -gt 0 ] || set -- sim-vision sim-transfer sim-humping sim-ring tig-ss304
for model; do
  case $model in
    sim-vision) simulated "$model" ;;
    sim-transfer) simulated "$model" --recipe "$model/recipe.yaml" --region metal_transfer ;;
    sim-humping) simulated "$model" --recipe "$model/recipe.yaml" --region bead ;;
    sim-ring)
      weld ring --simulate "$work/parts" --count 40 --seed 50000 \
        --labels good blowhole excess_material lack_of_material >/dev/null
      weld ring "$work/parts" --tiles "$work/tiles" >/dev/null
      weld engine calibrate "$model" "$work/tiles" --frames-per-run 8
      ;;
    tig-ss304) weld engine calibrate "$model" "${WELD_DATA:?set it to the data folder}/ss304" ;;
    *)
      echo "no calibration data for '$model': use 'weld engine calibrate'" >&2
      exit 2
      ;;
  esac
done
