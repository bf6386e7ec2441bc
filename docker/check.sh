#!/usr/bin/env bash
# Checks the images as far as that goes without building them. Needs hadolint, uv and compose.
set -euo pipefail
cd "$(dirname "$0")"
read -ra compose <<<"${COMPOSE:-docker compose}"

hadolint --config .hadolint.yaml Dockerfile
"${compose[@]}" --file compose.yaml config --quiet
"${compose[@]}" --file compose.yaml --file compose.jetson.yaml config --quiet
echo "hadolint and compose find nothing"

# Each image's Python and C library. empy is pure Python, but has no wheel.
while read -r platform python target; do
  pins=$(uv pip compile --quiet --no-header --no-annotate --only-binary :all: --no-binary empy \
    --python-version "$python" --python-platform "$target" \
    ../pyproject.toml "requirements-$platform.txt")
  if grep -q '^torch' <<<"$pins"; then
    echo "$platform would install torch" >&2
    exit 1
  fi
  echo "$platform (Python $python, $target): $(wc -l <<<"$pins") packages," \
    "$(grep -E '^(numpy|onnxruntime|cuda-python|cuda-bindings)==' <<<"$pins" | xargs)"
done <<IMAGES
jetpack6 3.10 aarch64-manylinux_2_35
jetpack7 3.12 aarch64-manylinux_2_39
x86 3.12 x86_64-manylinux_2_39
IMAGES
