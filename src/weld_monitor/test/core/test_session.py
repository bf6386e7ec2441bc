from concurrent.futures import Future

import pytest

from weld_monitor.core import topics
from weld_monitor.core.bus import Bus, Caller, Component
from weld_monitor.core.decisions import WeldCommand
from weld_monitor.core.session import ANSWER_WITHIN_S, MAX_OPEN_REQUESTS, Button, ControllerSession
from weld_monitor.samples import Arc, CellState


class Cell(Bus):
    def __init__(self, rehearsal=False, **options):
        super().__init__()
        self.rehearsal, self.now_s, self.calls, self.states, self.beat = rehearsal, 0.0, [], [], 0
        self.session = ControllerSession(self, "test", 0.3, clock=lambda: self.now_s, **options)
        self.add("link", self.session)
        listener = Component(self)
        listener.inputs[topics.CELL_STATE] = lambda state, _: self.states.append(state)
        self.add("listener", listener)

    def call(self, service, caller=None):
        self.calls.append((service, caller, Future()))
        return self.calls[-1][2]

    def permit(self, **fields):
        for _ in range(2):
            self.beat += 1
            command = WeldCommand(heartbeat=self.beat, permit=True, **fields)
            self.publish(topics.COMMAND, command, self.now_s)
        return self.session.command()


def test_a_controller_that_has_beaten_once_must_go_on():
    cell = Cell()
    assert cell.permit().permit
    cell.session.report(1, CellState())
    cell.now_s = 0.31
    assert cell.session.command().cause == "heartbeat_lost"
    cell.session.report(1, CellState())
    assert (cell.permit().permit, cell.permit().cause) == (False, "controller_silent")
    assert cell.permit(shadow=True).permit


def test_a_heartbeat_can_be_needed_from_the_start():
    assert Cell(needs_heartbeat=True).permit().cause == "controller_silent"


@pytest.mark.parametrize("started_with_it", [False, True])
@pytest.mark.parametrize("follows", [False, True])
def test_a_rehearsal_grants_only_through_its_own_links(started_with_it, follows):
    command = Cell(started_with_it, follows_rehearsal=follows).permit(rehearsal=True)
    assert (command.permit, command.rehearsal) == (started_with_it and follows, True)


def test_each_beat_gives_one_state_even_between_two_ticks():
    cell = Cell(publishes_cell_state=True)
    for heartbeat, arc in (1, Arc.OFF), (1, Arc.UNKNOWN), (2, Arc.ON):
        cell.session.report(heartbeat, CellState(arc=arc))
    cell.tick(0)
    assert [state.arc for state in cell.states] == [Arc.OFF, Arc.ON]


def test_a_request_names_its_caller_and_always_gets_an_answer():
    cell = Cell()
    answers = [cell.session.acknowledge("Ada") for _ in range(MAX_OPEN_REQUESTS + 1)]
    assert answers[-1].result(0)[0] is False
    cell.tick(0)
    service, caller, call = cell.calls[0]
    assert (service, caller) == (topics.ACKNOWLEDGE_AS_SERVICE, Caller("test", "Ada"))
    call.set_result((True, "cleared"))
    cell.now_s = ANSWER_WITHIN_S + 1
    cell.tick(cell.now_s)
    assert answers[0].result(0) == (True, "cleared")
    assert "no answer" in answers[1].result(0)[1]
    last = cell.session.inspect()
    cell.close(cell.now_s)
    assert last.result(0)[0] is False


def test_a_stuck_button_is_never_pressed():
    button = Button()
    assert [button.is_pressed(bool(level)) for level in (1, 1, 0, 1, 1)] == [0, 0, 0, 1, 0]
