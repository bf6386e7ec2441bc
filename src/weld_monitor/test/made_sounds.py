"""Sound and meter readings for tests and benchmarks."""

import numpy as np
import soundfile
import soxr

from weld_monitor.app.one_sense import supervise
from weld_monitor.app.recipe import Recipe
from weld_monitor.core.decisions import Trims
from weld_monitor.samples import Header, Moment, Sound
from weld_monitor.senses.sound.findings import alarms, arcs_and_faults
from weld_monitor.senses.sound.sense import SoundSense
from weld_monitor.senses.sound.teacher import MODEL_FOLDER, SoundTeacher
from weld_monitor.sim.microphone import SimMicrophone
from weld_monitor.sim.process import SetUp, WeldProcess

RATE_HZ = 44100


def as_sound(samples, rate_hz=RATE_HZ, stamp_ns=0):
    return Sound(Header(stamp_ns), rate_hz, np.float32(samples).reshape(len(samples), -1))


def weld_sound(scenario, seed, seconds=4.0, setup=0, trims=Trims()):
    """The samples, and when the fault begins."""
    process = WeldProcess(scenario, seed, seconds, SetUp.numbered(setup))
    microphone = SimMicrophone(seed, process.setup)
    chunks = [microphone.record(process.step(0.02, trims), 882) for _ in range(round(seconds * 50))]
    return np.concatenate(chunks), process.fault_onset_s


def pulse_train(f0_hz, snr_db, ring_hz=0.0, rate_hz=RATE_HZ, seconds=1.0, seed=0):
    """Single-sample clicks, or clicks that ring, in white noise."""
    samples = np.zeros(round(seconds * rate_hz))
    samples[(np.arange(0, seconds - 1e-3, 1 / f0_hz) * rate_hz).round().astype(int)] = 0.3
    if ring_hz:
        time_s = np.arange(rate_hz // 200) / rate_hz
        ring = np.exp(-time_s / 0.001) * np.sin(2 * np.pi * ring_hz * time_s)
        samples = np.convolve(samples, ring)[: len(samples)]
    return mixed(samples, np.random.default_rng(seed).normal(size=len(samples)), snr_db)


def burst_train(f0_hz, snr_db, rate_hz=RATE_HZ, seed=0):
    """A second of pulses that are each a fresh burst of noise, in white noise."""
    rng = np.random.default_rng(seed)
    since_s = np.arange(rate_hz) / rate_hz % (1 / f0_hz)
    bursts = 0.1 * np.exp(-since_s / 0.0007) * rng.normal(size=rate_hz)
    return mixed(bursts, rng.normal(size=rate_hz), snr_db)


def mixed(samples, noise, snr_db):
    noise = np.resize(noise, len(samples))
    return samples + noise * samples.std() / noise.std() * 10 ** (-snr_db / 20)


def recorded(path, rate_hz=RATE_HZ):
    samples, own_hz = soundfile.read(path, dtype="float32")
    return samples if own_hz == rate_hz else soxr.resample(samples, own_hz, rate_hz)


def spliced(host, guest, at_s, from_s):
    """Two seconds of the guest, at the host's level."""
    at, start = round(at_s * RATE_HZ), round(from_s * RATE_HZ)
    piece = guest[start : start + 2 * RATE_HZ]
    return np.concatenate((host[:at], piece * host.std() / piece.std(), host[at + len(piece) :]))


def hear(samples, rate_hz=RATE_HZ, **settings):
    sense = SoundSense(Recipe(sound=settings).sound)
    return sense.hear(as_sound(samples, rate_hz), Moment(0.0))


def found(windows, finding, model=""):
    return [(s.start_s, s.end_s) for s in stretches(windows, model) if s.finding == finding]


def stretches(windows, model=""):
    """Arcs, faults, and the alarms that the default holds give."""
    recipe = Recipe(sound={"model": model})
    welds = supervise(recipe, "sound", ((heard.end_s, evidence) for evidence, heard in windows))
    return [*arcs_and_faults(windows), *alarms(welds, recipe.procedure.travel_speed_mm_s)]


def teach(welds, folder):
    """The model's folder, and what the teacher concluded."""
    teacher = SoundTeacher(Recipe().sound)
    for number, samples in enumerate(welds):
        for chunk in np.array_split(samples, len(samples) // 4410):
            teacher.study(number, as_sound(chunk), Moment(0.0))
    return str(folder / MODEL_FOLDER), teacher.conclude(folder)
