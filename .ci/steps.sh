# What .ci/run installs, and how it runs several steps at once.

tests=src/weld_monitor/test
node_tests=("$tests/ros" "$tests/doctor/test_probe.py" "$tests/messages/test_codec.py")

# For steps that download.
retry() { "$@" || { sleep 10 && "$@"; }; }

copies=$PWD/.venv-ci
logs=$(mktemp -d)
trap 'rm -rf "$logs"' EXIT
declare -A started
# Runs a step in the background, with its output kept for `finish`.
start() {
  "${@:2}" >"$logs/$1" 2>&1 </dev/null &
  started[$1]=$!
}

# Waits for all steps, even after one has failed, so that none is left running.
finish() {
  local name failed=()
  for name in "${!started[@]}"; do
    wait "${started[$name]}" || failed+=("$name")
    echo "== $name (at $SECONDS s)"
    cat "$logs/$name"
  done
  started=()
  [ ${#failed[@]} = 0 ] || { echo "failed: ${failed[*]}" && return 1; }
}

# Each argument is a program or file, a colon, and the package that has it.
install_packages() {
  local pair missing=()
  for pair in "$@"; do
    command -v "${pair%:*}" >/dev/null || [ -e "${pair%:*}" ] || missing+=("${pair#*:}")
  done
  if [ ${#missing[@]} = 0 ] || [ "$(id -u)" != 0 ]; then
    return
  fi
  retry apt-get update -qq
  DEBIAN_FRONTEND=noninteractive retry apt-get install -y -qq --no-install-recommends \
    "${missing[@]}" >/dev/null
}

install_build_tools() {
  local wanted=(make:make c++:g++ git:git)
  wanted+=("$(python3 -c "import sysconfig as s; print(s.get_path('include'))")/Python.h:python3-dev")
  wanted+=("$(python3 -c "import sysconfig as s; print(s.get_path('stdlib'))")/ensurepip:python3-venv")
  install_packages "${wanted[@]}"
}

install_counterparts() {
  local is_new_broker=false wanted=(
    ip:iproute2 mbpoll:mbpoll /usr/sbin/mosquitto:mosquitto mosquitto_sub:mosquitto-clients
    node:nodejs npm:npm openssl:openssl gst-launch-1.0:gstreamer1.0-tools
    "/usr/lib/$(uname -m)-linux-gnu/gstreamer-1.0/libgstvideotestsrc.so:gstreamer1.0-plugins-base"
    /usr/lib/python3/dist-packages/cv_bridge:python3-cv-bridge
  )
  # Ubuntu has it only as a snap.
  if grep -qx ID=debian /etc/os-release; then
    wanted+=(chromium:chromium)
  fi
  # The tests start brokers of their own, so Debian's service must not run, now or after a boot.
  if [ ! -e /usr/sbin/mosquitto ] && [ "$(id -u)" = 0 ]; then
    mkdir -p /etc/systemd/system && ln -sf /dev/null /etc/systemd/system/mosquitto.service
    is_new_broker=true
  fi
  install_packages "${wanted[@]}"
  if $is_new_broker && [ ! -d /run/systemd/system ]; then
    /etc/init.d/mosquitto stop || true
  fi
  if command -v npm >/dev/null; then
    # Later releases need Node.js 22.
    retry npm install --prefix build/node --no-audit --no-fund --ignore-scripts \
      node-opcua-client@2.182.2
  fi
}

install_workspace() {
  retry make setup
  # Not uv, which would pass over a CPU build of torch that pip's settings offer.
  retry .venv/bin/pip install --quiet --no-compile --requirement .ci/training.txt
}

# A copy of the checkout, with a venv and a workspace of its own. The rest goes to setup.sh.
install_copy() {
  local folder=$copies/$1
  mkdir -p "$folder/build"
  rm -rf "$folder/src"
  git ls-files -z | tar --create --null --ignore-failed-read --files-from - | tar -xC "$folder"
  ln -sfn "$PWD/build/node" "$folder/build/node"
  retry build_copy "$@"
  # As in `make setup`. Otherwise each of pytest's workers would compile it.
  "$folder/.venv/bin/python" -c \
    "from weld_monitor.senses.bead import gauge; gauge.compiled_measure()"
}

# Without ROS its node tests would all skip, and so pass.
build_copy() {
  EXTRAS=node-tests "$copies/$1/scripts/setup.sh" "${@:2}" &&
    "$copies/$1/.venv/bin/python" -c "import rclpy, weld_msgs.msg"
}

# Humble's Python and NumPy, for want of wheels of Humble.
install_python_310() {
  local prefix=$copies/conda
  if [ ! -x "$prefix/bin/python3.10" ]; then
    retry micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge python=3.10
  fi
  PYTHON=$prefix/bin/python3.10 install_copy python-3.10 "numpy<2"
}

install_kilted() { ROS_WHEELS=.ci/kilted-wheels.txt install_copy kilted; }

test_copy() (
  cd "$copies/$1"
  set +u # colcon's scripts read variables that are not set
  . scripts/env.sh
  pytest -q "${@:2}"
)
