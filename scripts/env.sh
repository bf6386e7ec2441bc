# Source this from bash, after `make setup`, to get the weld command and the workspace.
_weld_root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
. "$_weld_root/.venv/bin/activate"
if [ -d "$_weld_root/.venv/share/rclpy" ]; then
  export AMENT_PREFIX_PATH=$_weld_root/.venv${AMENT_PREFIX_PATH:+:$AMENT_PREFIX_PATH}
fi
if [ -f "$_weld_root/install/setup.bash" ]; then
  . "$_weld_root/install/setup.bash"
fi
# The checkout comes before colcon's copy of it, so that edits take effect at once.
export PYTHONPATH=$_weld_root/src/weld_monitor${PYTHONPATH:+:$PYTHONPATH}
unset _weld_root
