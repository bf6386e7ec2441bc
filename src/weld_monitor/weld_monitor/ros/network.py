"""Sets how far a process's ROS traffic reaches. That must be done before ROS starts."""

import os
import re
import socket
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import IO

from rclpy.utilities import get_rmw_implementation_identifier

from weld_monitor.app.claims import domain_id
from weld_monitor.app.graph import LOCAL, checked_network, dds_profile, loopback_environment
from weld_monitor.core.errors import InputError
from weld_monitor.ros.recovery import open_files

_PORT_BASE, _PORTS_A_DOMAIN = 7400, 250
_PROFILE_2, _PROFILE_3 = "FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE"
# Fast DDS takes all of a segment's memory at once, and only frames need the profile's 32 MB.
_SMALL_SEGMENT = f"<segment_size>{4 * 2**20}"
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


class Network:
    """One for the process. Make it before ROS starts, and `confirm` it once a node exists."""

    def __init__(self, name: str, sends_frames: bool = False) -> None:
        self.name = name
        self._profile: IO[str] | None = None
        self._is_fast_dds = "fastrtps" in get_rmw_implementation_identifier()
        if name == LOCAL:
            os.environ.update(loopback_environment(domain_id()))
        shipped = dds_profile()
        self._is_confined = shipped.name == "fastdds_loopback.xml"
        has_own_profile = os.environ.get(_PROFILE_2) or os.environ.get(_PROFILE_3)
        if self._is_fast_dds and (name == LOCAL or not has_own_profile):
            self._profile = _use_profile(shipped, sends_frames)
        if self._is_fast_dds and name == LOCAL:
            # Jazzy's LOCALHOST would add a transport that answers any host that asks by address.
            os.environ.update(ROS_AUTOMATIC_DISCOVERY_RANGE="SYSTEM_DEFAULT", ROS_LOCALHOST_ONLY="")

    def confirm(self) -> None:
        """Fast DDS reads its profile once, and opens up to the subnet if it rejects it."""
        if self._profile:
            self._profile.close()
        if self._is_fast_dds and self.name == LOCAL and (port := _open_dds_port()):
            raise InputError(
                f"network is local, but Fast DDS has opened UDP port {port} to other machines: "
                "remove other Fast DDS settings from the environment, or give network:=subnet"
            )

    def describe(self) -> str:
        if self.name == LOCAL:
            return "ROS traffic stays on this machine; to reach others, start with network:=subnet"
        if self._is_confined:
            return (
                "network is subnet, but ROS_LOCALHOST_ONLY or ROS_AUTOMATIC_DISCOVERY_RANGE keeps "
                "traffic on this machine; unset it to reach others"
            )
        return (
            f"any machine on the subnet with ROS_DOMAIN_ID {domain_id()} can reach this monitor; "
            "all of them must run the same ROS distribution"
        )


def _use_profile(shipped: Path, sends_frames: bool) -> IO[str]:
    is_version_3 = "libfastdds" in Path("/proc/self/maps").read_text(errors="replace")
    period = "heartbeat_period" if is_version_3 else "heartbeatPeriod"
    # The one folder that Fast DDS itself must be able to write.
    file = tempfile.NamedTemporaryFile("w", dir="/dev/shm", prefix="weld-")  # noqa: SIM115
    text = shipped.read_text().replace("</profiles>", _WRITER_PROFILE.format(period=period))
    file.write(text if sends_frames else re.sub(r"<segment_size>\d+", _SMALL_SEGMENT, text))
    file.flush()
    os.environ.pop(_PROFILE_2, None)
    os.environ[_PROFILE_3 if is_version_3 else _PROFILE_2] = file.name
    return file


def _open_dds_port() -> int | None:
    """A port of this domain on which this process listens beyond loopback."""
    own, first = open_files(), _PORT_BASE + _PORTS_A_DOMAIN * int(domain_id())
    for line in Path("/proc/net/udp").read_text().splitlines()[1:]:
        columns = line.split()
        address, port = (int(part, 16) for part in columns[1].split(":"))
        is_own, is_dds = f"socket:[{columns[9]}]" in own, 0 <= port - first < _PORTS_A_DOMAIN
        if is_own and is_dds and socket.ntohl(address) != socket.INADDR_LOOPBACK:
            return port
    return None
