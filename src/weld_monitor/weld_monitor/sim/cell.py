"""A simulated cell: one weld, and the samples that its sensors give of it."""

import math
from collections import deque
from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from weld_monitor.core.decisions import Trims
from weld_monitor.samples import Arc, CellState, Frame, Header, Profile, Sound, Waveform
from weld_monitor.sim.process import Truth, WeldProcess
from weld_monitor.sim.robot import FRAME, SimRobot
from weld_monitor.sim.scenarios import CURVED_WEAVE, SENSOR_LOSSES, SENSORS

STEP_S = 0.005
RATE_HZ = 44100
_STEPS_PER_FRAME = 4
_STEPS_PER_CHUNK = 4
_STEPS_PER_CELL_STATE = 2
_LOSS_CHANCE = 0.01
_LONGEST_LOSS = 3


class SimulatedCell:
    """`full_size` gives the reference load, with no frame lost; else about 2% of frames are.

    With a `transfer`, the power source also sends its waveform.
    """

    def __init__(
        self,
        process: WeldProcess,
        seed: int,
        full_size: bool = False,
        sensors: Collection[str] = SENSORS,
        transfer: str = "",
    ) -> None:
        from weld_monitor.sim.camera import SimCamera
        from weld_monitor.sim.microphone import SimMicrophone
        from weld_monitor.sim.power_source import SimPowerSource
        from weld_monitor.sim.profiler import SimProfiler
        from weld_monitor.sim.waveform import SimWaveform

        self.process, self._sensors, self._full_size = process, sensors, full_size
        self._part = f"sim-{seed}"
        setup = process.setup
        if "camera" in sensors:
            self._camera = SimCamera(seed, setup, (1280, 1024) if full_size else (320, 256))
        if "profiler" in sensors:
            self._profiler = SimProfiler(seed, setup, 1280 if full_size else 320)
        if "microphone" in sensors:
            self._microphone = SimMicrophone(seed, setup, RATE_HZ)
        self._power_source = SimPowerSource(seed, setup)
        self._waveform = SimWaveform(transfer, seed) if transfer else None
        self._robot = SimRobot(seed) if process.scenario == CURVED_WEAVE else None
        self._rng = np.random.default_rng([seed, 3])
        self._steps = self._frames_to_lose = 0
        self._pixels: np.ndarray | None = None
        self._behind_torch: deque[Truth] = deque()
        self._under_laser = Truth(0.0, 0.0)

    @property
    def clock_s(self) -> float:
        return self._steps * STEP_S

    @property
    def finished(self) -> bool:
        return self.process.truth.time_s >= self.process.end_s - STEP_S / 2

    def step(
        self, stamp_ns: int, trims: Trims = Trims(), stop: bool = False, wait: bool = False
    ) -> list[Any]:
        """The samples due now. The next call is STEP_S later; the weld stands still if `wait`."""
        if self._steps and not wait:
            self.process.step(STEP_S, trims, stop)
        truth = replace(self.process.truth, time_s=self.clock_s)
        if truth.travel_speed_mm_s:
            self._behind_torch.append(truth)
        laser_mm = truth.position_mm - self.process.setup.profiler_lag_mm
        while self._behind_torch and self._behind_torch[0].position_mm <= laser_mm:
            self._under_laser = self._behind_torch.popleft()

        samples: list[Any] = []
        if self._due("cell", _STEPS_PER_CELL_STATE):
            state = self._cell_state(truth, Header(stamp_ns))
            samples.append(self._robot.placed(state, truth) if self._robot else state)
            if self._waveform:
                metered = replace(truth, current_a=state.current_a, voltage_v=state.voltage_v)
                readings = self._waveform.record(metered, _STEPS_PER_CELL_STATE * STEP_S)
                samples.append(Waveform(state.header, self._waveform.rate_hz, *readings))
        if self._due("camera", _STEPS_PER_FRAME) and not self._loses_frame():
            if self._pixels is None or not self._suffers("camera_freeze"):
                self._pixels = self._camera.render(truth)
            samples.append(Frame(Header(stamp_ns, "weld_camera"), self._pixels))
        if self._due("profiler", 1 if self._full_size else _STEPS_PER_FRAME):
            seen = truth.under_laser or self._under_laser
            x, z = self._profiler.scan(replace(seen, time_s=truth.time_s))
            samples.append(Profile(Header(stamp_ns, "weld_profiler"), x, z))
        if self._due("microphone", _STEPS_PER_CHUNK):
            chunk = self._microphone.record(truth, round(_STEPS_PER_CHUNK * STEP_S * RATE_HZ))
            samples.append(Sound(Header(stamp_ns, "weld_microphone"), RATE_HZ, chunk[:, None]))
        self._steps += 1
        return samples

    def open_loop(self, start_ns: int = 0) -> Iterator[tuple[float, Any]]:
        """The whole weld with no one in control, as (seconds, sample)."""
        while not self.finished:
            now_s = self.clock_s
            for sample in self.step(start_ns + round(now_s * 1e9)):
                yield now_s, sample

    def _suffers(self, scenario: str) -> bool:
        onset_s = self.process.fault_onset_s or 0.0
        return self.process.scenario == scenario and self.process.truth.time_s >= onset_s

    def _due(self, sensor: str, every: int) -> bool:
        scenario = self.process.scenario
        lost = SENSOR_LOSSES.get(scenario) == sensor and self._suffers(scenario)
        return self._steps % every == 0 and sensor in self._sensors and not lost

    def _loses_frame(self) -> bool:
        if self._frames_to_lose:
            self._frames_to_lose -= 1
        elif self._steps and not self._full_size and self._rng.random() < _LOSS_CHANCE:
            self._frames_to_lose = int(self._rng.integers(1, _LONGEST_LOSS + 1))
        return self._frames_to_lose > 0

    def _cell_state(self, truth: Truth, header: Header) -> CellState:
        amps, volts = self._power_source.read(truth)
        state = CellState(
            header=header,
            arc=Arc.ON if truth.signal else Arc.OFF,
            job=1,
            part=self._part,
            seam=truth.seam,
            current_a=amps,
            voltage_v=volts,
            wire_feed_m_min=truth.wire_feed_m_min,
            travel_speed_mm_s=truth.travel_speed_mm_s,
            scan=truth.scanning,
        )
        if math.isfinite(truth.x_mm):
            return replace(state, x_mm=truth.x_mm, y_mm=0.0, z_mm=0.0, robot_frame=FRAME)
        return state
