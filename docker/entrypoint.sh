#!/usr/bin/env bash
# shellcheck source=/dev/null
set -e
. "/opt/ros/$ROS_DISTRO/setup.bash"
. /opt/weld/install/setup.bash
export PATH=$PATH:/opt/weld/install/lib/weld_monitor
exec "$@"
