"""Logs of parts with several seams, made without the simulator: noisy, with ignition and crater."""

from dataclasses import dataclass

import numpy as np

RATE_HZ = 50


@dataclass(frozen=True)
class Bead:
    """`amps` has (seconds, A) joined by straight lines. The arc is out during `out_s`."""

    seam: str
    seconds: float
    amps: tuple
    job: int = 1
    out_s: tuple = ()
    crater_s: float = 0.0


def flat(seam, amps, seconds=4.0, **keys):
    return Bead(seam, seconds, ((0, amps),), **keys)


def write_log(path, parts, seed=0, without=(), jitter_s=0.06, level=0.01):
    """`parts` has the beads of each serial number. Names come and go with the arc."""
    rng, rows = np.random.default_rng(seed), []
    for serial, beads in parts.items():
        for bead in beads:
            rows += [(0, 0, 0, bead.job, serial, "", 0)] * (RATE_HZ * 3 // 5)
            shift_s, more_s = rng.normal(0, jitter_s * min(bead.seconds / 2, 1), 2)
            times_s = np.arange(0, bead.seconds + more_s + bead.crater_s, 1 / RATE_HZ)
            amps = np.interp(times_s - shift_s, *zip(*bead.amps, strict=True))
            in_crater_s = np.maximum(times_s - bead.seconds - more_s, 0)
            amps *= (1 + 0.3 * np.exp(-times_s / 0.08)) * (1 - 0.5 * in_crater_s)
            amps *= rng.normal(1, level)
            volts = (14 + 0.05 * amps) * rng.normal(1, 0.015, len(amps))
            amps *= rng.normal(1, 0.025, len(amps))
            for start_s, end_s in bead.out_s:
                is_out = (times_s - shift_s >= start_s) & (times_s - shift_s < end_s)
                amps[is_out] = volts[is_out] = 0
            speeds = np.where((in_crater_s > 0) | (bead.seconds < 0.5), 0, 10)
            for a, v, speed in zip(amps.round(1), volts.round(2), speeds, strict=True):
                rows.append((a, v, 1, bead.job, serial, bead.seam, speed))
    rows += [(0, 0, 0, *rows[-1][3:5], "", 0)] * RATE_HZ
    names = ("current", "voltage", "arc", "job", "part", "seam", "speed")
    kept = [index for index, name in enumerate(names) if name not in without]
    lines = [",".join(["time", *(names[index] for index in kept)])]
    for step, row in enumerate(rows):
        lines.append(",".join([f"{step / RATE_HZ:.2f}", *(str(row[index]) for index in kept)]))
    path.write_text("\n".join(lines) + "\n")
    return path
