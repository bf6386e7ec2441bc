#!/usr/bin/env bash
# Makes and scores the FP16 and INT8 variants of the named image models. With no name it does all
# of them.
# Run it after any train.sh, with `weld` on the path. tig-ss304 needs its frames in $WELD_DATA/ss304.
set -euo pipefail
cd "$(dirname "$0")"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

simulated() {
  python -m weld_monitor.sim.camera_sets "${1#sim-}" "$work/$1" --welds 48 --stills 5
  weld engine calibrate "$1" "$work/$1" "${@:2}"
}

calibrate() {
  case $1 in
    sim-vision) simulated "$1" ;;
    sim-transfer) simulated "$1" --recipe "$1/recipe.yaml" --region metal_transfer ;;
    sim-humping) simulated "$1" --recipe "$1/recipe.yaml" --region bead ;;
    sim-ring)
      weld ring --simulate "$work/parts" --count 40 --seed 50000 \
        --labels good blowhole excess_material lack_of_material >/dev/null
      weld ring "$work/parts" --tiles "$work/tiles" >/dev/null
      weld engine calibrate "$1" "$work/tiles" --frames-per-run 8
      ;;
    tig-ss304) weld engine calibrate "$1" "${WELD_DATA:?set it to the data folder}/ss304" ;;
    *)
      echo "no calibration data for '$1': use 'weld engine calibrate'" >&2
      exit 2
      ;;
  esac
}

names=("$@")
[ $# -gt 0 ] || names=(tig-ss304 sim-vision sim-transfer sim-humping sim-ring)
for name in "${names[@]}"; do calibrate "$name"; done
