"""Judges what a sensor sent in a few seconds: rate, loss, QoS and clock skew."""

from collections.abc import Iterator

import numpy as np

from weld_monitor.core.reception import ExpectedSensor, Heard
from weld_monitor.doctor.diagnosis import Diagnosis, cause_and_remedy

_MOST_LOSS = 0.01
# Steps between stamps, as shares of the usual one, that are no longer jitter.
_BURST, _GAP = 0.25, 1.75
_MOST_SKEW_S = 0.1
# A larger message travels in fragments, and best effort drops all of it when one is lost.
_DATAGRAM_BYTES = 64_000
_RELIABLE = "make the driver publish reliably, or start it with config/fastdds.xml (docs/jetson.md)"


def _rate(sensor: ExpectedSensor, heard: Heard) -> Diagnosis:
    rate_hz = (len(heard.arrivals) - 1) / max(heard.arrivals[-1] - heard.arrivals[0], 1e-9)
    silence_s = float(np.diff([*heard.arrivals, heard.end]).max())
    check, measures = f"{sensor.name} rate", {"rate_hz": rate_hz, "silence_s": silence_s}
    detail = f"{rate_hz:.1f} Hz from {heard.source}, longest silence {silence_s:.3f} s"
    if silence_s > sensor.timeout_s:
        remedy = (
            f"over {sensor.timeout_s:g} s is a sensor fault: raise the sensor's rate, or "
            "timeout_s in the recipe"
        )
        return Diagnosis(check, "fail" if sensor.required else "warning", detail, remedy, measures)
    return Diagnosis(check, "ok", detail, measures=measures)


def _quality_of_service(sensor: ExpectedSensor, heard: Heard) -> Diagnosis:
    check, detail = f"{sensor.name} QoS", "reliable" if all(heard.reliable) else "best effort"
    if len(heard.reliable) > 1:
        remedy = "their samples get mixed: stop all but one, or give each cell a namespace"
        return Diagnosis(check, "warning", f"{len(heard.reliable)} publishers", remedy)
    if not heard.reliable[0] and heard.largest_bytes > _DATAGRAM_BYTES:
        detail += f", with messages of {heard.largest_bytes / 1000:.0f} kB"
        return Diagnosis(check, "warning", detail, _RELIABLE)
    return Diagnosis(check, "ok", detail)


def _lost_share(stamps: np.ndarray) -> float:
    """Humble gives no sequence numbers, so loss is what the stamps' usual step leaves out."""
    steps = np.diff(stamps)
    # Of a driver that sends a few samples at a time, one of each burst is enough.
    samples_a_burst = round(len(steps) / np.sum(steps > _BURST * steps.mean()))
    steps = np.diff(stamps[::samples_a_burst])
    # The first guess is a short step, since half of the steps may span a lost sample.
    usual = np.percentile(steps[steps > _BURST * steps.mean()], 25)
    for _ in range(3):
        usual = np.median(steps[(steps > _BURST * usual) & (steps <= _GAP * usual)])
    in_gaps = np.sum(np.round(steps[steps > _GAP * usual] / usual) - 1)
    # A gap is no loss if the driver caught up afterwards.
    lost = float(np.clip(steps.sum() / usual - len(steps), 0, in_gaps))
    return lost / (lost + len(steps) + 1)


def _loss(sensor: ExpectedSensor, stamps: np.ndarray) -> Diagnosis:
    loss = _lost_share(stamps)
    check, detail, measures = f"{sensor.name} loss", f"{loss:.1%} by its stamps", {"loss": loss}
    if loss > _MOST_LOSS:
        return Diagnosis(check, "warning", detail, f"check its cable; {_RELIABLE}", measures)
    return Diagnosis(check, "ok", detail, measures=measures)


def _skew(sensor: ExpectedSensor, heard: Heard) -> Diagnosis:
    skew_s = float(np.median(np.subtract(heard.arrivals, heard.stamps)))
    detail = (
        f"stamps are {abs(skew_s):.3f} s {'behind' if skew_s >= 0 else 'ahead of'} this machine"
    )
    check, measures = f"{sensor.name} clock", {"skew_s": skew_s}
    if abs(skew_s) > _MOST_SKEW_S:
        remedy = (
            "synchronise its clock by NTP or PTP (37 s is TAI against UTC); "
            "if that is right, its samples come this late, and so would a stop"
        )
        return Diagnosis(check, "warning", detail, remedy, measures)
    return Diagnosis(check, "ok", detail, measures=measures)


def check_sensor(sensor: ExpectedSensor, heard: Heard) -> Iterator[Diagnosis]:
    if heard.fault or len(heard.arrivals) < 2:
        if heard.fault:
            detail, remedy = cause_and_remedy(heard.fault)
        elif heard.reliable or heard.source != sensor.topic:
            detail = f"{heard.source} is there, but sent {len(heard.arrivals)} samples"
            remedy = "check the sensor's cable and trigger, and any firewall between the hosts"
        else:
            detail = f"nothing publishes {sensor.topic}"
            remedy = (
                "start its driver on this ROS_DOMAIN_ID, correct its topic in the recipe, "
                "or give the senses that use it 'enabled: false'"
            )
        yield Diagnosis(sensor.name, "fail" if sensor.required else "warning", detail, remedy)
        return
    yield _rate(sensor, heard)
    if not heard.reliable:
        return  # The monitor reads this device itself.
    yield _quality_of_service(sensor, heard)
    stamps = np.array(heard.stamps)
    if len(stamps) and (np.diff(stamps) > 0).all():
        yield _loss(sensor, stamps)
        yield _skew(sensor, heard)
    else:
        detail = "stamps are missing, stand still or go back, so loss and skew are not known"
        remedy = "the monitor goes by arrival; for these checks, have the driver stamp each sample"
        yield Diagnosis(f"{sensor.name} clock", "warning", detail, remedy)
