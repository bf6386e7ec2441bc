"""The entry point of every node executable, which knows itself by its name."""

import signal
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from weld_monitor.app.graph import BAD_INPUT, COMPOSED
from weld_monitor.app.lifeline import end_with_launcher
from weld_monitor.core.errors import EngineError, InputError
from weld_monitor.core.libraries import explain_import_error, limit_libraries

# These outlive the supervisor by this much, to hear how the last weld ended.
_LINGERING = (COMPOSED, "recorder", "opcua_server", "mqtt_client")
_LINGER_S = 0.25
# By default a frame would wait 5 ms for the recorder's thread, after each call into a library.
_SWITCH_S = 0.0002


Run = Callable[[str, Sequence[str], Callable[[], bool]], None]


def main(argv: Sequence[str] | None = None, run: Run | None = None) -> int:
    """`run` takes the place of the cell's own nodes."""
    arguments = list(argv or sys.argv)
    executable = Path(arguments[0]).name
    signalled: list[float] = []
    # rclpy's own handlers would end the context before the last stop could go out.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: signalled.append(time.monotonic()))
    end_with_launcher(lambda: signalled.append(time.monotonic()))
    limit_libraries()
    sys.setswitchinterval(_SWITCH_S)
    linger_s = _LINGER_S if executable in _LINGERING else 0.0
    try:
        from weld_monitor.ros.executable import run_executable

        (run or run_executable)(
            executable,
            arguments,
            lambda: bool(signalled) and time.monotonic() >= signalled[0] + linger_s,
        )
    except (InputError, OSError, EngineError) as error:
        print(f"{executable}: {error}", file=sys.stderr)
        return 1 if isinstance(error, EngineError) else BAD_INPUT
    except ImportError as error:
        print(f"{executable}: {explain_import_error(error)}", file=sys.stderr)
        return BAD_INPUT
    finally:
        # Python restores the default handlers as it exits, and a second Ctrl-C would then kill it.
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.SIG_IGN)
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
