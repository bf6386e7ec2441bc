"""Writes a simulated weld as a bag, with its truth in a label file that no detector reads."""

from pathlib import Path

from weld_monitor.bags.writer import BagWriter
from weld_monitor.core.evidence import GOOD
from weld_monitor.core.progress import progress
from weld_monitor.messages.codec import encode
from weld_monitor.recordings.tables import write_csv
from weld_monitor.samples import CellState, Frame, Profile, Sound, Waveform
from weld_monitor.sim.cell import SimulatedCell
from weld_monitor.sim.parts import PartProcess
from weld_monitor.sim.process import LEAD_IN_S, LEAD_OUT_S, WeldProcess
from weld_monitor.sim.scenarios import ALL_DEFECTS

# A fixed date keeps the bag of a seed the same, byte for byte.
START_NS = 1_800_000_000 * 10**9
TOPICS = {
    Frame: "/image_raw",
    Profile: "/profile",
    Sound: "/audio",
    CellState: "/weld/cell_state",
    Waveform: "/weld/waveform",
}
_IGNITION_S = 0.5


def write_bag(cell: SimulatedCell, folder: Path) -> None:
    with BagWriter(folder) as bag:
        for now_s, sample in progress(cell.open_loop(START_NS), "simulating"):
            type_name, data = encode(sample)
            bag.write(TOPICS[type(sample)], type_name, START_NS + round(now_s * 1e9), data)
    write_csv(folder / "labels.csv", label_rows(cell.process))


def label_rows(process: WeldProcess) -> list[dict[str, object]]:
    """The good span leaves out the ignition, as the supervisor does."""
    if isinstance(process, PartProcess):
        return [{"label": GOOD, "start_s": a, "end_s": b} for a, b in process.welded_s]
    settled_s = LEAD_IN_S + _IGNITION_S
    end_s, onset_s = process.seconds - LEAD_OUT_S, process.fault_onset_s
    spans = [(GOOD, settled_s, end_s if onset_s is None else onset_s)]
    if onset_s is not None:
        spans.append((ALL_DEFECTS.get(process.scenario, process.scenario), onset_s, end_s))
    return [{"label": name, "start_s": a, "end_s": b} for name, a, b in spans if a < b]
