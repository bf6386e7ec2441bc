"""Checks of the computer: shared memory, GPU, power mode and disk."""

import os
import pwd
import re
import shutil
from pathlib import Path

from weld_monitor.core import paths
from weld_monitor.core.errors import EngineError
from weld_monitor.core.inference_settings import Backend
from weld_monitor.doctor.diagnosis import Diagnosis
from weld_monitor.inference.gpu import REMEDY, Gpu, gpu_expected
from weld_monitor.records.record import BAGS_FOLDER, recorded_bags
from weld_monitor.records.settings import RecordSettings

POWER_MODES = Path("/etc/nvpmodel.conf")
POWER_STATUS = Path("/var/lib/nvpmodel/status")
SHARED_MEMORY = Path("/dev/shm")
SYSTEMD_RUNNING = Path("/run/systemd/system")
LINGERING_USERS = Path("/var/lib/systemd/linger")
_FIRST_ORDINARY_UID = 1000  # logind leaves the shared memory of system users alone
# Each process maps a segment of its own for frames. A container gets 64 MB unless told otherwise.
_LEAST_SHARED_MB = 256
_ENGINES_GB = 0.5


def check_shared_memory() -> Diagnosis:
    free_mb = shutil.disk_usage(SHARED_MEMORY).free / 1e6 if SHARED_MEMORY.is_dir() else 0
    detail = f"{free_mb:.0f} MB free in {SHARED_MEMORY}"
    if free_mb < _LEAST_SHARED_MB:
        remedy = "frames will be lost: start the container with --ipc=host, or clear that folder"
        return Diagnosis("shared memory", "warning", detail, remedy)
    return Diagnosis("shared memory", "ok", detail)


def check_logout() -> Diagnosis:
    uid = os.getuid()
    if not SYSTEMD_RUNNING.is_dir() or uid < _FIRST_ORDINARY_UID:
        return Diagnosis("logout", "ok", "no login manager here deletes this user's shared memory")
    user = pwd.getpwuid(uid).pw_name
    if (LINGERING_USERS / user).exists():
        return Diagnosis("logout", "ok", f"{user} lingers, so shared memory outlasts a logout")
    detail = f"systemd may delete shared memory when {user} logs out, and cut the drivers off"
    return Diagnosis("logout", "warning", detail, f"run 'sudo loginctl enable-linger {user}'")


def check_gpu(backend: Backend) -> Diagnosis:
    if backend == "onnxruntime":
        return Diagnosis("gpu", "ok", "not used: the recipe asks for ONNX Runtime")
    if backend == "auto" and not gpu_expected():
        return Diagnosis("gpu", "ok", "TensorRT is not installed, so models run on the CPU")
    try:
        gpu = Gpu()
    except EngineError as error:
        detail = f"TensorRT cannot be used ({error})"
        return Diagnosis("gpu", "fail" if backend == "tensorrt" else "warning", detail, REMEDY)
    return Diagnosis("gpu", "ok", f"TensorRT {gpu.version} on {gpu.device}")


def _power_rank(mode_name: str) -> tuple[bool, list[int]]:
    """MAXN ranks highest, and the others by their watts."""
    return "MAXN" in mode_name, [int(watts) for watts in re.findall(r"(\d+)W", mode_name)]


def check_power_mode() -> Diagnosis:
    if not POWER_MODES.is_file():
        return Diagnosis("power mode", "ok", "this machine has no Jetson power modes")
    pattern = r"^\s*<\s*POWER_MODEL\s+ID=(\d+)\s+NAME=(\w+)"
    modes = {int(n): name for n, name in re.findall(pattern, POWER_MODES.read_text(), re.M)}
    status = re.search(r"pmode:(\d+)", POWER_STATUS.read_text() if POWER_STATUS.is_file() else "")
    if not status or int(status[1]) not in modes:
        return Diagnosis("power mode", "warning", "not known", "see what 'sudo nvpmodel -q' says")
    current, best = modes[int(status[1])], max(modes, key=lambda n: _power_rank(modes[n]))
    if _power_rank(current) < _power_rank(modes[best]):
        remedy = f"run 'sudo nvpmodel -m {best}' for {modes[best]}, if power and cooling allow"
        return Diagnosis("power mode", "warning", f"{current} holds the clocks down", remedy)
    return Diagnosis("power mode", "ok", current)


def check_disk(check: str, folder: Path, least_gb: float) -> Diagnosis:
    """Creates nothing: a folder that is not there yet is judged by its nearest parent."""
    place = next(each for each in (folder, *folder.absolute().parents) if os.path.lexists(each))
    if not (place.is_dir() and os.access(place, os.W_OK | os.X_OK)):
        remedy = "make it writable for this user, or set WELD_HOME or records.folder to another"
        return Diagnosis(check, "fail", f"{folder} cannot be written", remedy)
    free_gb = shutil.disk_usage(place).free / 1e9
    detail, measures = f"{free_gb:.1f} GB free for {folder}", {"free_gb": free_gb}
    if free_gb < least_gb:
        remedy = f"make room until {least_gb:g} GB are free, or use a larger disk"
        return Diagnosis(check, "warning", detail, remedy, measures)
    return Diagnosis(check, "ok", detail, measures=measures)


def check_disks(records: RecordSettings) -> list[Diagnosis]:
    found = [check_disk("disk", paths.home(), _ENGINES_GB)]
    if records.enabled:
        least_gb = records.min_free_gb
        if records.bags:
            bags = recorded_bags(records.root() / BAGS_FOLDER)
            used_gb = sum(bag.stat().st_size for bag in bags) / 1e9
            least_gb += round(max(records.quota_gb - used_gb, 0), 2)
        found.append(check_disk("disk for records", records.root(), least_gb))
    return found
