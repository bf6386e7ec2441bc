import os
import pty
import re
import signal
import subprocess
import sys
import urllib.request


def test_on_a_terminal_the_demo_keeps_its_console_open_until_ctrl_c(tmp_path):
    terminal, its_end = pty.openpty()
    command = [sys.executable, "-m", "weld_monitor", "demo", "--offline", "-o", tmp_path]
    with subprocess.Popen(command, stdin=its_end, stdout=its_end, stderr=its_end) as demo:
        os.close(its_end)
        said = b""
        try:
            while not (found := re.search(rb"stays open at (\S+) until", said)):
                said += os.read(terminal, 4096)
            page = urllib.request.urlopen(found[1].decode()).read().decode()
        finally:
            demo.send_signal(signal.SIGINT)
    os.close(terminal)
    assert "3 welds" in page
    assert demo.returncode == 0
    assert list(tmp_path.glob("*/rehearsals/index.html"))
