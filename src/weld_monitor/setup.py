"""For colcon. `pip install` uses pyproject.toml at the root."""

import sys
from importlib.util import find_spec

from setuptools import find_packages, setup

from weld_monitor.app.graph import CONSOLE, EXECUTABLES, module_of
from weld_monitor.core.libraries import INSTALL_REMEDY

# No distribution packages rosbags. colcon shows what a build writes to stderr.
if not find_spec("rosbags") and "egg_info" in sys.argv:
    print(f"The nodes will not start yet; {INSTALL_REMEDY}", file=sys.stderr)

setup(
    # Not pip's name, or the executables would look for their entry points in its metadata.
    name="weld_monitor_nodes",
    version="0.2.0",
    packages=find_packages(include=["weld_monitor*"]),
    # Humble's setuptools knows no "**".
    package_data={
        "": ["py.typed", "*.html", "templates/*", "static/*", "share/*/*.*", "share/*/*/*.*"]
    },
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/weld_monitor"]),
        ("share/weld_monitor", ["package.xml"]),
    ],
    entry_points={
        "console_scripts": [
            "weld = weld_monitor.cli.main:main",
            *(f"{name} = {module_of(name)}:main" for name in (*EXECUTABLES, CONSOLE)),
        ]
    },
)
