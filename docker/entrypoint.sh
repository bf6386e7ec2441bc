#!/usr/bin/env bash
# shellcheck source=/dev/null
set -e
. "/opt/ros/$ROS_DISTRO/setup.bash"
. /opt/weld/scripts/env.sh
exec "$@"
