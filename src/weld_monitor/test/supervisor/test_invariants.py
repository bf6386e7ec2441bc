import math
from dataclasses import astuple

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule
from rig import EVERY, Rig

from weld_monitor.core.decisions import Action, Trims
from weld_monitor.core.evidence import Evidence, Status
from weld_monitor.samples import Arc, CellState, Header

LIMITS = dict(zip(Trims.__slots__, (8.0, 5.0, 0.3, 1.0, 0.5), strict=True))
REQUIRED = ("vision", "bead", "sound")
NUMBERS = st.floats() | st.floats(0, 30)
MEASURES = st.dictionaries(st.sampled_from(("area_mm2", "offset_mm", "standoff_mm")), NUMBERS)
DEFECTS = st.dictionaries(
    st.sampled_from(("burn_through", "anomaly", "current", "bead_drift")),
    st.floats(0, 1) | st.just(1.0) | st.just(math.nan),
)


class AnyOrderOfEvents(RuleBasedStateMachine):
    @initialize(welding=st.booleans())
    def start(self, welding):
        nominal = {"area_mm2": 10, "offset_mm": 0, "standoff_mm": 10}
        self.rig = Rig(bead=nominal, trims=LIMITS)
        self.heard = dict.fromkeys(EVERY, -math.inf)
        self.latched, self.checked = False, 0
        if welding:
            self.rig.ignite()
            self.heard = dict.fromkeys(EVERY, self.rig.now_s)
            self.checked = len(self.rig.commands)

    @rule(seconds=st.sampled_from((0.1, 0.6, 2.0)), measures=MEASURES, defects=DEFECTS)
    def all_sensors_speak(self, seconds, measures, defects):
        self.rig.run(seconds, bead={"measures": measures}, vision={"defects": defects})
        self.heard = dict.fromkeys(EVERY, self.rig.now_s)
        self.check()

    @rule(sense=st.sampled_from(list(EVERY)), status=st.sampled_from(Status), defects=DEFECTS)
    def one_sense_speaks(self, sense, status, defects):
        self.rig.supervisor.on_evidence(
            Evidence(Header(), sense, status, "", defects), self.rig.now_s
        )
        self.heard[sense] = self.rig.now_s

    @rule(arc=st.sampled_from(Arc), readings=st.tuples(NUMBERS, NUMBERS, NUMBERS, NUMBERS))
    def the_cell_speaks(self, arc, readings):
        self.rig.cell = CellState(Header(), arc, 0, "", "", *readings)
        self.rig.supervisor.on_cell(self.rig.cell, self.rig.now_s)

    @rule(steps=st.sampled_from((0, 1, 5, 20, 5000)))
    def time_passes(self, steps):
        self.rig.steps += steps
        if self.rig.decide().permit:
            senses = self.rig.supervisor.plan.senses
            for sense in REQUIRED:
                assert self.rig.now_s - self.heard[sense] <= senses[sense].settings.timeout_s
        self.check()

    @rule()
    def someone_acknowledges(self):
        welding = self.rig.commands and self.rig.command.phase
        if self.rig.acknowledge():
            assert not (self.latched and welding)
            self.latched = False
        self.check()

    def check(self):
        for command in self.rig.commands[self.checked :]:
            self.checked += 1
            assert command.heartbeat == self.checked
            assert command.latched >= self.latched
            self.latched = command.latched
            assert command.permit == (command.action != Action.STOP)
            assert command.permit or (command.cause and command.trims == Trims())
            assert not (command.permit and command.latched)
            assert (command.action == Action.ADJUST) == (command.trims != Trims())
            assert all(
                abs(t) <= x for t, x in zip(astuple(command.trims), LIMITS.values(), strict=True)
            )
            assert math.isfinite(command.position_mm)


TestAnyOrderOfEvents = AnyOrderOfEvents.TestCase
TestAnyOrderOfEvents.settings = settings(max_examples=120, stateful_step_count=25)
