"""The processes of the monitor, for both the launch file and `weld run`.

The launch file imports this with the system's Python, so it uses the standard library alone.
"""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from weld_monitor.core import paths
from weld_monitor.core.errors import InputError

COMPOSED = "senses"
# With `composed:=false` each has a process of its own. Any other kind of stage stays in `senses`.
SEPARABLE = (
    "camera",
    "roi_splitter",
    "defect_classifier",
    "bead_geometry",
    "arc_audio",
    "arc_electrical",
    "ring_inspector",
    "recorder",
    "visualizer",
)
SEND_NO_FRAMES = ("supervisor", "cell_gateway", "opcua_server", "mqtt_client")
ALWAYS_APART = (*SEND_NO_FRAMES, "sim_cell", "bag_player")
EXECUTABLES = (COMPOSED, *SEPARABLE, *ALWAYS_APART)
# It only looks on, so no other process waits for it or ends with it.
CONSOLE = "console"
CONSOLE_HOST, CONSOLE_PORT, CONSOLE_SHIFTS = "127.0.0.1", "8480", "06:00,14:00,22:00"
BAD_INPUT = 2
RESPAWN_S = 1.0
LOCAL, SUBNET = NETWORKS = ("local", "subnet")


@dataclass(frozen=True)
class Options:
    recipe: str = field(default="", metadata={"help": "a recipe file, or a shipped recipe's name"})
    params_file: str = field(
        default="", metadata={"help": "a ROS parameter file, whose keys override the recipe's"}
    )
    sim: bool = field(default=False, metadata={"help": "weld in the simulated cell"})
    scenarios: str = field(
        default="good,bead_drift,burn_through", metadata={"help": "the simulated welds, in turn"}
    )
    bag: str = field(
        default="", metadata={"help": "play this recording through the nodes, then end"}
    )
    rviz: bool = field(default=False, metadata={"help": "open RViz"})
    shadow: bool = field(default=False, metadata={"help": "decide and record; never stop or trim"})
    composed: bool = field(default=True, metadata={"help": "run all senses in one process"})
    modbus: bool = field(default=False, metadata={"help": "serve the command over Modbus TCP"})
    opcua: bool = field(default=False, metadata={"help": "serve the command over OPC UA"})
    mqtt: bool = field(default=False, metadata={"help": "send the results to an MQTT broker"})
    console: bool = field(default=False, metadata={"help": "serve the web console"})
    console_host: str = field(
        default=CONSOLE_HOST, metadata={"help": "its address; others need accounts and TLS"}
    )
    console_port: str = field(default=CONSOLE_PORT, metadata={"help": "its port"})
    console_shifts: str = field(
        default=CONSOLE_SHIFTS, metadata={"help": "the local times at which shifts begin"}
    )
    namespace: str = field(default="", metadata={"help": "the cell's ROS namespace"})
    respawn: bool = field(default=False, metadata={"help": "restart a process that dies"})
    network: str = field(
        default=LOCAL, metadata={"help": "local, or subnet to let ROS traffic leave this machine"}
    )

    @property
    def is_rehearsal(self) -> bool:
        return self.sim or bool(self.bag)


def checked_network(name: str) -> str:
    if name not in NETWORKS:
        raise InputError(f"network is '{name}': give {' or '.join(NETWORKS)}")
    return name


@dataclass(frozen=True)
class Process:
    executable: str
    ros_arguments: list[str]

    @property
    def module(self) -> str:
        return module_of(self.executable)

    def ends_run(self, exit_code: int) -> bool:
        """After any other death the rest go on, so that the supervisor can stop the weld."""
        if self.executable == CONSOLE:
            return False
        return exit_code == BAD_INPUT or self.executable == "bag_player"

    def comes_back(self, respawn: bool) -> bool:
        """Nothing stops without the MQTT link, so its results would go missing unnoticed."""
        return respawn or self.executable == "mqtt_client"

    def is_done(self, exit_code: int) -> bool:
        """With `composed:=false`, `senses` leaves at once unless some stage has no other home.

        A console that has refused its settings would refuse them again.
        """
        if self.executable == CONSOLE:
            return exit_code == BAD_INPUT
        return exit_code == 0 and "composed:=false" in self.ros_arguments


def module_of(executable: str) -> str:
    return "weld_monitor.cli.console_node" if executable == CONSOLE else "weld_monitor.ros.main"


def processes(options: Options) -> list[Process]:
    recipe = options.recipe or ("sim" if options.sim else "")
    shared = {
        "recipe": _absolute(recipe),
        "shadow": options.shadow,
        "rehearsal": options.is_rehearsal,
        "network": checked_network(options.network),
    }
    table: dict[str, Mapping[str, object]] = {"supervisor": {}, COMPOSED: {}}
    if not options.composed:
        table |= {name: {} for name in SEPARABLE} | {COMPOSED: {"composed": False}}
    if options.modbus:
        table["cell_gateway"] = {}
    if options.opcua:
        table["opcua_server"] = {}
    if options.mqtt:
        table["mqtt_client"] = {}
    if options.console:
        table[CONSOLE] = {
            "host": options.console_host,
            "port": options.console_port,
            "shifts": options.console_shifts,
        }
    if options.bag:
        table["bag_player"] = {"bag": _absolute(options.bag)}
    elif options.sim:
        table["sim_cell"] = {"scenarios": options.scenarios}
    overrides = []
    if options.params_file:
        # Launch would only warn of a missing file, and weld without its limits.
        if not Path(options.params_file).expanduser().is_file():
            raise InputError(f"params_file '{options.params_file}' does not exist: correct it")
        overrides = ["--params-file", _absolute(options.params_file)]
    return [
        Process(name, [*overrides, *ros_arguments(options.namespace, {**shared, **own})])
        for name, own in table.items()
    ]


def _absolute(name: str) -> str:
    return (
        str(Path(name).expanduser().absolute())
        if name and Path(name).expanduser().is_file()
        else name
    )


def ros_arguments(namespace: str, parameters: Mapping[str, object]) -> list[str]:
    """ROS reads each value as YAML, so it is quoted: a recipe called "1" or "on" stays text."""
    words = ["-r", f"__ns:=/{namespace.strip('/')}"]
    for name, value in parameters.items():
        words += ["-p", f"{name}:={json.dumps(value, ensure_ascii=False)}"]
    return words


def rviz_command(namespace: str) -> list[str]:
    """setpriv has the kernel end it with its launcher."""
    rviz = ["rviz2", "-d", str(paths.RVIZ_CONFIG), "--ros-args", *ros_arguments(namespace, {})]
    return ["setpriv", "--pdeathsig", "TERM", *rviz]


def dds_profile(environment: Mapping[str, str] = os.environ) -> Path:
    """Fast DDS keeps a profile's own transports, so ROS's loopback switches need their own file."""
    loopback = (
        environment.get("ROS_LOCALHOST_ONLY") == "1"
        or environment.get("ROS_AUTOMATIC_DISCOVERY_RANGE") == "LOCALHOST"
    ) and not environment.get("ROS_STATIC_PEERS")
    return paths.CONFIG / ("fastdds_loopback.xml" if loopback else "fastdds.xml")


def loopback_environment(domain_id: int | str) -> dict[str, str]:
    """Keeps a graph off the network and, by its domain, apart from any real cell."""
    return {
        "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST",
        "ROS_LOCALHOST_ONLY": "1" if os.environ.get("ROS_DISTRO") == "humble" else "",
        "ROS_STATIC_PEERS": "",
        "ROS_DOMAIN_ID": str(domain_id),
    }
