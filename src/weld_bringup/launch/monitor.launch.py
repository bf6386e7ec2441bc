"""Starts the monitor. The processes come from the table that `weld run` uses too."""

import atexit
from dataclasses import fields
from functools import partial

from launch import LaunchDescription
from launch.actions import (
    DeclareLaunchArgument,
    ExecuteProcess,
    OpaqueFunction,
    Shutdown,
    TimerAction,
)
from launch.conditions import IfCondition
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node

from weld_monitor.app.graph import RESPAWN_S, Options, processes, rviz_command
from weld_monitor.app.lifeline import Lifeline, claim_cell


def _node(process, respawn, lifeline):
    return Node(
        package="weld_monitor",
        executable=process.executable,
        ros_arguments=process.ros_arguments,
        output="screen",
        additional_env=lifeline.environment,
        on_exit=partial(_on_exit, process, respawn, lifeline),
    )


def _on_exit(process, respawn, lifeline, event, context):
    if context.is_shutdown or process.is_done(event.returncode):
        return None
    if process.ends_run(event.returncode):
        if event.returncode:
            # Launch exits with 0 after a Shutdown, and with 1 only after an exception.
            raise RuntimeError(f"{process.executable} ended the run: its line above says why")
        return Shutdown(reason=f"{process.executable} ended")
    # Not launch's own respawn, which would retry a bad recipe for ever.
    if process.comes_back(respawn):
        return TimerAction(period=RESPAWN_S, actions=[_node(process, respawn, lifeline)])
    return None


def _start(context):
    values = {}
    for option in fields(Options):
        given = LaunchConfiguration(option.name)
        is_switch = option.type is bool
        values[option.name] = (
            IfCondition(given).evaluate(context) if is_switch else given.perform(context)
        )
    options = Options(**values)
    table, lifeline = processes(options), Lifeline()
    atexit.register(claim_cell(options).close)
    atexit.register(lifeline.close)
    actions = [_node(process, options.respawn, lifeline) for process in table]
    if options.rviz:
        actions.append(ExecuteProcess(cmd=rviz_command(options.namespace)))
    return actions


def generate_launch_description():
    arguments = [
        DeclareLaunchArgument(
            option.name,
            default_value=str(option.default).lower(),
            description=option.metadata["help"],
        )
        for option in fields(Options)
    ]
    return LaunchDescription([*arguments, OpaqueFunction(function=_start)])
