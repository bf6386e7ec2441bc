import os
import pwd

import pytest

from weld_monitor.doctor import machine
from weld_monitor.doctor.ros_install import check_network


@pytest.mark.parametrize(
    ("distribution", "network", "status"),
    [("humble", "subnet", "warning"), ("humble", "local", "ok"), ("jazzy", "subnet", "ok")],
)
def test_humble_on_the_subnet_is_warned_of_jazzy(monkeypatch, distribution, network, status):
    monkeypatch.setenv("ROS_DISTRO", distribution)
    assert check_network(network).status == status


def test_a_user_who_does_not_linger_is_warned(monkeypatch, tmp_path):
    monkeypatch.setattr(machine, "SYSTEMD_RUNNING", tmp_path)
    monkeypatch.setattr(machine, "LINGERING_USERS", tmp_path)
    monkeypatch.setattr(machine, "_FIRST_ORDINARY_UID", 0)
    assert "enable-linger" in machine.check_logout().remedy
    (tmp_path / pwd.getpwuid(os.getuid()).pw_name).touch()
    assert machine.check_logout().status == "ok"
