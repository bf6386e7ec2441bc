#!/bin/sh
# Rebuilds this model from welds.csv, which holds the figures of the paper's tables 2 and 3.
set -eu
cd "$(dirname "$0")"
weld train geometry welds.csv -o . --force --credit "Pulsed MAG beads of ER70S-6 on S235JR, \
measured by the authors of 'Application of Symmetric Neural Networks for Bead Geometry \
Determination in Wire and Arc Additive Manufacturing (WAAM)'"
