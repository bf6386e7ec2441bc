"""Sets how far a process's ROS traffic reaches. That must be done before ROS starts."""

import os
import tempfile
from collections.abc import Sequence
from pathlib import Path

from rclpy.utilities import get_rmw_implementation_identifier

from weld_monitor.app.claims import domain_id
from weld_monitor.app.graph import LOCAL, checked_network, dds_profile, loopback_environment

_PROFILE_2, _PROFILE_3 = "FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE"
# A reliable topic stalls for this long after a lost packet; the default is 3 s. Fast DDS 3 has
# another name for it, and each version drops a whole file that has the other's.
_WRITER_PROFILE = """
  <data_writer profile_name="weld_monitor_writer" is_default_profile="true">
    <times><{period}><sec>0</sec><nanosec>100000000</nanosec></{period}></times>
  </data_writer>
</profiles>"""


def network_in(arguments: Sequence[str]) -> str:
    """The parameter `network`, as `-p` gives it."""
    given = [word.partition(":=")[2] for word in arguments if word.startswith("network:=")]
    return checked_network(given[-1].strip("\"'")) if given else LOCAL


def enter(network: str) -> str:
    """Call once. Returns a line for the log."""
    if network == LOCAL:
        os.environ.update(loopback_environment(domain_id()))
    is_confined = dds_profile().name == "fastdds_loopback.xml"
    if "fastrtps" in get_rmw_implementation_identifier():
        if network == LOCAL or not (os.environ.get(_PROFILE_2) or os.environ.get(_PROFILE_3)):
            _use_profile(dds_profile())
        if network == LOCAL:
            # Jazzy's LOCALHOST would add a transport that answers any host that asks by address.
            os.environ.update(ROS_AUTOMATIC_DISCOVERY_RANGE="SYSTEM_DEFAULT", ROS_LOCALHOST_ONLY="")
    if network == LOCAL:
        return "ROS traffic stays on this machine; to reach others, start with network:=subnet"
    if is_confined:
        return (
            "network is subnet, but ROS_LOCALHOST_ONLY or ROS_AUTOMATIC_DISCOVERY_RANGE keeps "
            "traffic on this machine; unset it to reach others"
        )
    return (
        f"any machine on the subnet with ROS_DOMAIN_ID {domain_id()} can reach this monitor; "
        "all of them must run the same ROS distribution"
    )


def _use_profile(shipped: Path) -> None:
    is_version_3 = "libfastdds" in Path("/proc/self/maps").read_text(errors="replace")
    writer = _WRITER_PROFILE.format(
        period="heartbeat_period" if is_version_3 else "heartbeatPeriod"
    )
    with tempfile.TemporaryFile("w", dir="/dev/shm") as file:
        file.write(shipped.read_text().replace("</profiles>", writer))
        descriptor = os.dup(file.fileno())
    os.environ.pop(_PROFILE_2, None)
    os.environ[_PROFILE_3 if is_version_3 else _PROFILE_2] = f"/proc/self/fd/{descriptor}"
