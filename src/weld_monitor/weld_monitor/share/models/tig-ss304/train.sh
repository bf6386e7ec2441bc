#!/bin/sh
# Rebuilds this model. Needs the `train` extra, and the frames in $WELD_DATA/ss304.
# Further options go to the command, so `train.sh -o other --leave-out RUN` makes a variant.
# Looks that release 0.1.0 taught need the shipped graph, byte for byte: see inference/model.py.
# `python benchmarks/vision_nested.py --card` then adds the nested estimate to the card.
set -eu
weld train vision "$WELD_DATA/ss304" -o "$(dirname "$0")" --force \
    --min-probability 0.5 --good-probability 0.8 \
    --about "Real HDR frames of TIG welds on 304 stainless steel" \
    --licence "CC BY-SA 4.0, as reported for the data" \
    --credit "Frames recorded and labelled by Bacioiu, Melton, Papaelias and Shaw, NDT&E \
International 107 (2019) 102139. Stem: timm's mobilenetv4_conv_small.e2400_r224_in1k (Apache-2.0)" \
    "$@"
