"""Plays the senses and the supervisor to a recorder. As a program, it welds until it is killed."""

import itertools
import math
import sys
from dataclasses import replace

import numpy as np

from weld_monitor.app.layout import Layout
from weld_monitor.app.plans import record_plan
from weld_monitor.app.recipe import Recipe
from weld_monitor.core.decisions import (
    Acknowledgement,
    Action,
    Finding,
    Phase,
    WeldCommand,
    WeldSummary,
)
from weld_monitor.core.evidence import Evidence, EvidencePicture, Status
from weld_monitor.core.pixels import jpeg
from weld_monitor.messages.codec import encode
from weld_monitor.records.recorder import Recorder
from weld_monitor.samples import Frame, Header, Profile
from weld_monitor.senses.sound.results import ArcSound
from weld_monitor.senses.sound.spec import ARC_SOUND

EPOCH_NS = 1_800_000_000 * 10**9  # 2027-01-15 08:00:00 UTC
PROFILES = Layout.of(Recipe()).sensors["profiler"].topic
SPEED_MM_S = 10
X_MM = np.linspace(-10, 10, 50)


def recipe(**records):
    return Recipe.model_validate({"name": "lap", "records": {"min_free_gb": 0.01, **records}})


def make_recorder(recipe, folder=None, synchronous=False):
    return Recorder(recipe.records, record_plan(Layout.of(recipe), recipe), folder, synchronous)


class Cell:
    def __init__(self, recorder, frame_shape=(24, 32)):
        self.recorder, self.ticks, self.welds = recorder, 0, 0
        self.pixels = np.full(frame_shape, 90, np.uint8)
        self.jpeg = jpeg(self.pixels)
        self.explained = ()  # the clean frame and the heat map of a suspect picture
        self.command = WeldCommand(action=Action.CONTINUE, permit=True)

    @property
    def header(self):
        return Header(EPOCH_NS + self.ticks * 20_000_000)

    def tell(self, *items):
        for item in items:
            self.recorder.observe(item, self.ticks / 50)

    def tick(self, suspicion=0.01):
        self.ticks += 1
        frame = Frame(self.header, self.pixels)
        self.recorder.record("/image_raw", *encode(frame), self.ticks / 50)
        self.recorder.trace(
            PROFILES, Profile(self.header, X_MM, 100 - 2 * np.exp(-(X_MM**2) / 8)), self.ticks / 50
        )
        self.recorder.trace(
            ARC_SOUND,
            ArcSound(self.header, 0.0, True, mel_db=np.linspace(-60, -20, 40)),
            self.ticks / 50,
        )
        caption = "burn_through in this frame" if suspicion > 0.5 else ""
        explained = self.explained if caption else ()
        self.tell(
            EvidencePicture(self.header, "vision", caption, bool(caption), self.jpeg, *explained),
            Evidence(self.header, "vision", Status.OK, defects={"burn_through": suspicion}),
            Evidence(self.header, "bead", Status.OK, measures={"width_mm": 8.0, "a": math.nan}),
            Evidence(self.header, "sound", Status.OK, measures={"level_db": -20.0}),
            self.command,
        )

    def wait(self, seconds):
        for _ in range(round(50 * seconds)):
            self.tick()

    def weld(self, seconds=2.0, part="P1", stop_s=None, finish=True, defect_mm=2):
        self.welds += 1
        summary = WeldSummary(
            self.header, self.welds, 7, part, "S2", False, False, "not_decidable", "", 0.0, 0.0
        )
        self.command = WeldCommand(action=Action.CONTINUE, permit=True, weld=self.welds)
        self.tell(summary)
        for tick in range(1, round(50 * seconds) + 1):
            time_s, mm = tick / 50, tick / 50 * SPEED_MM_S
            self.command = replace(self.command, phase=Phase.MAIN, position_mm=mm)
            summary = replace(summary, header=self.header, duration_s=time_s, length_mm=mm)
            self.tick(0.9 if stop_s and time_s > stop_s - 0.2 else 0.01)
            if time_s == stop_s:
                found = Finding(
                    "burn_through", False, ("vision",), "stop", mm - defect_mm, mm, time_s, part
                )
                summary = replace(summary, findings=(found,), stop_s=time_s, stop_mm=mm)
                self.command = replace(
                    self.command, action=Action.STOP, permit=False, latched=True, cause=found.cause
                )
                self.tell(self.command, summary)
        if finish:
            self.command = replace(self.command, phase=Phase.IDLE, position_mm=0.0)
            self.tell(replace(summary, finished=True, result="not_ok" if stop_s else "ok"))

    def acknowledge(self):
        self.command = WeldCommand(action=Action.CONTINUE, permit=True, weld=self.welds)
        self.tell(
            Acknowledgement(self.header, "service", True, "cleared", self.welds), self.command
        )


if __name__ == "__main__":
    cell = Cell(make_recorder(recipe(bags=True), sys.argv[1]), (100, 100))
    for number in itertools.count():
        cell.weld(stop_s=1.0 if number % 2 else None)
        cell.wait(0.4)
        if cell.recorder.written:
            print(cell.recorder.written[-1], flush=True)
