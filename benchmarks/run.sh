#!/usr/bin/env bash
# The benchmarks of the whole monitor: about an hour on two idle cores.
# Those of single stages are named on their pages in docs/.
set -euo pipefail
cd "$(dirname "$0")"
export OPENBLAS_NUM_THREADS=1 OPENCV_FOR_THREADS_NUM=1
for benchmark in live_graph heavy_cell offline commands failover links supervisor teach_in parts console; do
  echo "== $benchmark"
  python "$benchmark.py"
done
