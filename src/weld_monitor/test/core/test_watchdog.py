import time

import pytest

from weld_monitor.core.decisions import WeldCommand
from weld_monitor.core.watchdog import RIVAL_HOLD_S, Watchdog
from weld_monitor.samples import Header

STEP_S = 0.025


def permit(heartbeat, sender="live", **fields):
    return WeldCommand(heartbeat=heartbeat % 2**32, permit=True, sender=sender, **fields)


def obeyed(commands, watchdog=None, start_s=0.0):
    watchdog, answers = watchdog or Watchdog(0.25), []
    for step, command in enumerate(commands):
        watchdog.hear(command, start_s + step * STEP_S)
        answers.append(watchdog.command(start_s + step * STEP_S))
    return answers


def test_a_heartbeat_may_wrap_and_skip():
    assert all(each.permit for each in obeyed(map(permit, range(2**32 - 9, 2**32 + 9, 2)))[1:])


@pytest.mark.parametrize("sender", ["other", "", "live"])
def test_a_second_stream_stops_it_even_if_slow(sender):
    mixed = [permit(n, sender) if n % 40 == 5 else permit(1000 + n) for n in range(200)]
    assert {each.cause for each in obeyed(mixed)[5:]} == {"two_senders"}


def test_the_permit_returns_once_the_second_sender_has_gone():
    commands = [permit(1), permit(7, "other"), *map(permit, range(2, 100))]
    assert obeyed(commands)[round(RIVAL_HOLD_S / STEP_S) + 4].permit


def test_a_successor_is_no_second_sender():
    watchdog = Watchdog(0.25)
    obeyed(map(permit, range(50, 60)), watchdog)
    answers = obeyed([permit(1, "new"), permit(2, "new")], watchdog, start_s=1.0)
    assert [each.permit for each in answers] == [False, True]


@pytest.mark.parametrize("follows", [False, True])
def test_a_rehearsal_is_followed_only_on_request(follows):
    commands = [permit(n, rehearsal=True) for n in range(5)]
    assert obeyed(commands, Watchdog(0.25, follows))[-1].permit == follows


def test_a_recording_alone_grants_nothing_but_a_step_of_the_clock_is_harmless():
    old = Header(time.time_ns() - 60 * 10**9)
    answers = obeyed(permit(n, header=old) for n in range(40))
    assert {each.cause for each in answers[1:]} == {"old_command"}
    stepped = obeyed([permit(1), permit(2), permit(3, header=old), permit(4)])
    assert all(each.permit for each in stepped[1:])
