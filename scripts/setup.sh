#!/usr/bin/env bash
# Makes .venv and builds the workspace: on a sourced ROS 2 if there is one, else on the pinned
# wheels, else not at all. PYTHON, EXTRAS, ROS_WHEELS and the arguments, which are further
# requirements, choose what goes into it.
set -euo pipefail
cd "$(dirname "$0")/.."
venv=$PWD/.venv
project=(--editable ".[${EXTRAS:-dev}]" "$@")
install() { "$venv/bin/uv" pip install --quiet --compile-bytecode --python "$venv/bin/python" "$@"; }
make_venv() {
  [ -x "$venv/bin/pip" ] || "${PYTHON:-python3}" -m venv "$@" "$venv"
  [ -x "$venv/bin/uv" ] || "$venv/bin/pip" install --quiet --disable-pip-version-check uv
}
build() {
  echo "Building the ROS 2 workspace"
  # colcon builds on neither the layout nor the Python of a plain `colcon build`.
  if grep -qsx isolated install/.colcon_install_layout; then
    rm -rf install build/weld_{bringup,monitor,msgs}
  fi
  # An earlier release's list of executables would hide this one's.
  rm -rf install/lib/python*/site-packages/weld_monitor_nodes-*.egg-info
  PATH=$venv/bin:$PATH "$venv/bin/python" -m colcon --log-base build/log build --merge-install \
    --base-paths src --event-handlers desktop_notification- status- \
    --cmake-args --no-warn-unused-cli -Wno-dev -DBUILD_TESTING=OFF \
    "-DPython3_EXECUTABLE=$venv/bin/python"
}
# colcon's Python builds need `setup.py install`, which later setuptools dropped.
builders=(colcon-common-extensions "setuptools<80")

"${PYTHON:-python3}" -m compileall -q src/weld_monitor/weld_monitor
echo "Installing Python packages into .venv"
if [ -n "${ROS_DISTRO:-}" ] && [ ! -f "$venv/share/rclpy/package.xml" ]; then
  make_venv --system-site-packages
  # The distributions' compiled ROS modules are built for NumPy 1.
  install "${project[@]}" "numpy<2" "empy<4" "${builders[@]}"
  build
  exit
fi

make_venv
if [ "$(uname -sm)" != "Linux x86_64" ] || ! command -v c++ >/dev/null ||
  ! install "${project[@]}" "${builders[@]}" \
    --requirement "${ROS_WHEELS:-scripts/ros-wheels.txt}"; then
  install "${project[@]}"
  echo "No ROS 2 is sourced, and its wheels need x86-64 Linux, a C++ compiler and a Python that"
  echo "they were built for. Everything but the live nodes works."
  exit
fi
command -v cmake >/dev/null || install "cmake<4"
# The wheels name include folders of the machine that built them, which CMake refuses.
sed -i 's|INTERFACE_INCLUDE_DIRECTORIES "/opt/python[^"]*"|INTERFACE_INCLUDE_DIRECTORIES ""|' \
  "$venv"/share/*/cmake/*generator_pyExport.cmake
AMENT_PREFIX_PATH=$venv CMAKE_PREFIX_PATH=$venv build
# The wheels look for libraries in .venv/lib, so with these links nothing needs to be sourced.
ln -sf "$PWD"/install/lib/libweld_msgs*.so "$venv/lib/"
ln -sfn "$PWD"/install/lib/python3*/site-packages/weld_msgs "$(echo "$venv"/lib/python3*/site-packages)/weld_msgs"
