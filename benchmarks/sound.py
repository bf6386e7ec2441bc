"""Measures the sound sense.

Usage: python benchmarks/sound.py [--quick | PART...]. With --quick it only times, in CPU time.
The parts are speed, pitch, arc, teaching, and those of sound_labelled.py.
Those on real sound need WELD_DATA. No simulated seed here trained a shipped model.
"""

import argparse
import os
import sys
import tempfile
import time
from itertools import product
from pathlib import Path

from weld_monitor.core.libraries import limit_libraries

limit_libraries()
sys.path.append(str(Path(__file__).parents[1] / "src/weld_monitor/test"))

import made_sounds as made  # noqa: E402
import numpy as np  # noqa: E402
from made_sounds import RATE_HZ  # noqa: E402
from sound_labelled import PARTS as REAL_WELDS  # noqa: E402

from weld_monitor.app.recipe import Recipe  # noqa: E402
from weld_monitor.cli.output import print_rows  # noqa: E402
from weld_monitor.core.decisions import Trims  # noqa: E402
from weld_monitor.core.evidence import GOOD  # noqa: E402
from weld_monitor.samples import Moment  # noqa: E402
from weld_monitor.senses.sound.findings import ARC  # noqa: E402
from weld_monitor.senses.sound.sense import SoundSense  # noqa: E402

AUDIBLE = ("burn_through", "contamination", "gas_loss")
TRIMS = [Trims(), Trims(wire_feed_percent=15, voltage_v=1.5)]
TRIMS.append(Trims(wire_feed_percent=-15, voltage_v=-1.5, travel_speed_percent=15))


def least_cpu_s(work, repeats=7):
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def speed():
    import librosa

    seconds = 10
    samples = made.weld_sound("good", 5000, seconds)[0]

    def stream(model):
        size = RATE_HZ // 50
        chunks = [
            (made.as_sound(samples[at : at + size]), Moment((at + size) / RATE_HZ))
            for at in range(0, len(samples), size)
        ]
        sense = SoundSense(Recipe(sound={"model": model}).sound)
        return least_cpu_s(lambda: [sense.process(*chunk) for chunk in chunks])

    def recompute(everything):
        for end in range(RATE_HZ, RATE_HZ + len(samples), RATE_HZ // 10):
            window = looped[end - RATE_HZ // 2 : end]
            librosa.power_to_db(librosa.feature.melspectrogram(y=window, sr=RATE_HZ))
            if everything:
                librosa.feature.rms(y=window)
                librosa.autocorrelate(window, max_size=RATE_HZ // 40)
                librosa.onset.onset_detect(y=window, sr=RATE_HZ)

    looped = np.tile(samples, 2)
    costs = {
        "The sound sense": stream(""),
        "The same with a model": stream("sim-sound"),
        "librosa: mel spectrogram": least_cpu_s(lambda: recompute(False), 3),
        "librosa: also level, autocorrelation, onsets": least_cpu_s(lambda: recompute(True), 3),
    }
    for name, cpu_s in costs.items():
        yield {"work": name, "percent_of_a_core": 100 * cpu_s / seconds}


def pitch():
    for snr_db, ring_hz in product((10, 0, -5), (0, 1000, 3000, "bursts")):
        errors = []
        for seed, f0_hz in enumerate(np.geomspace(50, 400, 40)):
            if ring_hz == "bursts":
                windows = made.hear(made.burst_train(f0_hz, snr_db, seed=seed))
            else:
                windows = made.hear(made.pulse_train(f0_hz, snr_db, ring_hz, seed=seed))
            errors += [abs(heard.f0_hz / f0_hz - 1) for _, heard in windows[4:]]
        within = np.mean(np.array(errors) < 0.01)
        worst = np.nanmax(errors)
        yield {"snr_db": snr_db, "ring_hz": ring_hz, "within_1%": within, "worst": worst}


def arc():
    files = sorted(Path(os.environ["WELD_DATA"]).glob("audio/*/*.wav"))
    for path in files:
        row = {"file": path.name}
        for rate_hz, gain in ((RATE_HZ, 1), (RATE_HZ, 0.1), (RATE_HZ, 10), (16000, 1)):
            samples = made.recorded(path, rate_hz) * gain
            row[f"{rate_hz} Hz, x{gain}"] = str(made.found(made.hear(samples, rate_hz), ARC))
        clipped = np.clip(10 * made.recorded(path), -1, 1)
        yield row | {"x10, clipped": str(made.found(made.hear(clipped), ARC))}


def alarm_table(name, models):
    """For each scenario, how many welds the supervisor warns of and stops. Models are by set-up."""
    for scenario in (GOOD, *AUDIBLE):
        reactions = []
        for (setup, model), seed in product(models.items(), range(50 if scenario == GOOD else 10)):
            trims = TRIMS[seed % 3] if scenario == GOOD else Trims()
            windows = made.hear(
                made.weld_sound(scenario, 6000 + seed, 8, setup, trims)[0], model=model
            )
            reactions.append({stretch.reaction for stretch in made.stretches(windows, model)})
        yield {
            "sense": name,
            "scenario": scenario,
            "welds": len(reactions),
            "stopped": sum("stop" in own for own in reactions),
            "only_warned": sum("warn" in own and "stop" not in own for own in reactions),
        }


def teaching():
    with tempfile.TemporaryDirectory() as folder:
        models = {}
        for setup in (21, 22):
            welds = [made.weld_sound(GOOD, seed, 8, setup)[0] for seed in range(5000, 5005)]
            mains = [weld[35_000:-20_000] for weld in welds]
            models[setup] = made.teach(mains, Path(folder, str(setup)))[0]
        yield from alarm_table("taught", models)
    yield from alarm_table("sim-sound", {0: "sim-sound"})


def main():
    parts = {f.__name__: f for f in (speed, pitch, arc, teaching, *REAL_WELDS)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", default=list(parts))
    parser.add_argument("--quick", action="store_true")
    args = parser.parse_args()
    for name in ["speed"] if args.quick else args.parts:
        print(f"\n{name}")
        if parts[name] in (arc, *REAL_WELDS) and not os.environ.get("WELD_DATA"):
            print("skipped: set WELD_DATA to the folder of real recordings")
        else:
            print_rows(parts[name](), as_json=False)


if __name__ == "__main__":
    main()
