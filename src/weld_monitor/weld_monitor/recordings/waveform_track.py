"""A fast log's current and voltage, as the chunks that a live power source would send."""

from itertools import pairwise

import numpy as np

from weld_monitor.recordings.cell_track import MAGNITUDES, LogFile
from weld_monitor.recordings.recording import Stream
from weld_monitor.recordings.track import Drop, Timed, Track
from weld_monitor.samples import LOGGED, WAVEFORM_RATES_HZ, Header, Waveform

_CHUNK_S = 0.02
_GAP_S = 0.1
_NO_SAMPLES = np.empty(0, np.float32)


def waveform_track(cell: Track, sources: dict[str, LogFile]) -> Track | None:
    """None unless the cell's current or voltage comes from a log that is fast enough."""
    file = min((sources[name] for name in MAGNITUDES if name in sources), key=lambda f: f.step_s)
    lowest_hz, highest_hz = WAVEFORM_RATES_HZ
    if 1 / file.step_s < lowest_hz / 2:
        return None
    known = {n: np.isfinite(file.log.readings[n]) for n in MAGNITUDES if sources.get(n) is file}
    # A column that is mostly empty is a slow reading in a fast log.
    names = [name for name, rows in known.items() if rows.mean() > 0.5]
    if not names:
        return None
    rows = np.logical_and.reduce([known[name] for name in names])
    times_s = file.log.times_s[rows]
    steps_s = np.diff(times_s)
    steps_s = steps_s[steps_s < _GAP_S]
    # Loggers stamp their rows as they arrive, so only the mean step says how they were sampled.
    rate_hz = len(steps_s) / float(steps_s.sum()) if steps_s.sum() > 0 else 0.0
    if not lowest_hz <= rate_hz <= highest_hz:
        return None

    def samples(_: Drop) -> Timed:
        columns = dict.fromkeys(MAGNITUDES, _NO_SAMPLES)
        with np.errstate(over="ignore"):
            columns |= {name: file.log.readings[name][rows].astype(np.float32) for name in names}
        firsts = np.flatnonzero(np.diff(np.floor(times_s / _CHUNK_S + 1e-6), prepend=-1))
        for first, stop in pairwise([*firsts.tolist(), len(times_s)]):
            chunk = {name: column[first:stop] for name, column in columns.items()}
            yield float(times_s[stop - 1]), Waveform(Header(frame_id=LOGGED), rate_hz, **chunk)

    name = cell.stream.name
    stream = Stream(f"{name}_waveform", "log", Waveform, files=(file.path,), part_of=name)
    return Track(stream, samples, cell.length_s, file.settings.offset_s)
