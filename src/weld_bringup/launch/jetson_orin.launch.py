"""The monitor as it runs on a cell's Jetson Orin. It takes every argument of monitor.launch.py."""

from pathlib import Path

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, IncludeLaunchDescription
from launch.conditions import UnlessCondition
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch.substitutions import LaunchConfiguration


def generate_launch_description():
    monitor = PythonLaunchDescriptionSource(str(Path(__file__).with_name("monitor.launch.py")))
    return LaunchDescription(
        [
            DeclareLaunchArgument(
                "respawn", default_value="true", description="restart a process that dies"
            ),
            DeclareLaunchArgument(
                "recipe",
                default_value="jetson_orin",
                description="a recipe file, or a shipped recipe's name",
                # The simulated cell has a recipe of its own.
                condition=UnlessCondition(LaunchConfiguration("sim", default="false")),
            ),
            IncludeLaunchDescription(monitor),
        ]
    )
