#!/usr/bin/env bash
# Checks the TensorRT back end as far as that goes without a GPU. Needs x86-64 Linux and cc.
set -euo pipefail
cd "$(dirname "$0")/../.."
python=${PYTHON:-.venv/bin/python}
wheels=.venv-engine

for set in builder jetpack6 jetpack7 newest; do
  pins=scripts/engine/requirements-$set.txt
  if ! cmp -s "$pins" "$wheels/$set/pins.txt"; then
    rm -rf "${wheels:?}/$set"
    "$python" -m pip install --quiet --disable-pip-version-check --no-deps --no-compile \
      --target "$wheels/$set" --requirement "$pins"
    cp "$pins" "$wheels/$set/pins.txt"
  fi
done

# To be imported, the bindings need only find TensorRT's libraries, which weigh gigabytes.
# Empty ones stand in for them: the names under test are the bindings' own.
mkdir -p "$wheels/lib"
nm --dynamic --undefined-only --format=just-symbols "$wheels"/*/tensorrt_bindings/tensorrt.so |
  grep -E '_INTERNAL$|Plugin|NvOnnx' | sort -u | sed 's/.*/void &(void) {}/' >"$wheels/lib/empty.c"
for library in lib{nvinfer,nvinfer_plugin,nvonnxparser}.so.{10,11}; do
  cc -shared -fPIC -o "$wheels/lib/$library" "$wheels/lib/empty.c"
done

for set in jetpack6 jetpack7 newest; do
  LD_LIBRARY_PATH=$wheels/lib PYTHONPATH=$wheels/$set:src/weld_monitor/test \
    "$python" scripts/engine/check_names.py
done
PYTHONPATH=$wheels/builder "$python" scripts/engine/build_models.py "$@"
