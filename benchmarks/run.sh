#!/usr/bin/env bash
# Every figure of docs/performance.md: about 35 minutes on two idle cores.
set -euo pipefail
cd "$(dirname "$0")"
export OPENBLAS_NUM_THREADS=1 OPENCV_FOR_THREADS_NUM=1

run() {
  echo "== $*"
  python "$@"
}

run live_graph.py --seconds 12
run heavy_cell.py
run offline.py
run commands.py
run console.py
run links.py --seconds 48
run failover.py
run camera.py
run inference.py --quick
run bead.py --timing-only
run laser_line.py
run bags.py --quick
run sound.py speed
run electrical.py speed
run recordings.py
