"""Checks the recipe's signals against the cell's topics, or suggests some."""

from collections.abc import Collection, Iterator, Mapping
from typing import Protocol

from weld_monitor.core.errors import InputError
from weld_monitor.core.reception import Overheard
from weld_monitor.doctor.diagnosis import Diagnosis, cause_and_remedy
from weld_monitor.sensors.cell.settings import CellSettings
from weld_monitor.sensors.cell.suggest import as_yaml, may_hold_signals, suggest_topics
from weld_monitor.sensors.cell.topic_signals import TopicSignals

_MOST_TOPICS = 200
_SUGGESTING_S = 1.0


class SignalProbe(Protocol):
    def topic_types(self) -> Mapping[str, str]: ...

    def overhear(self, topics: Collection[str], seconds: float) -> Mapping[str, Overheard]: ...


def check_signals(cell: CellSettings, probe: SignalProbe, seconds: float) -> Iterator[Diagnosis]:
    heard = probe.overhear(TopicSignals(cell).topics, seconds)
    for name, signal in cell.signals.items():
        if topic := signal.source_topic:
            alone = TopicSignals(cell.model_copy(update={"signals": {name: signal}}))
            yield _check(f"signal {name}", topic, alone, heard, seconds)


def _check(
    check: str, topic: str, signals: TopicSignals, heard: Mapping[str, Overheard], seconds: float
) -> Diagnosis:
    if fault := heard[topic].fault:
        remedy = "start its publisher on this ROS_DOMAIN_ID, or correct the recipe's cell.signals"
        return Diagnosis(check, "fail", fault, remedy)
    try:
        signals.check_type(topic, heard[topic].blank)
        for each in signals.topics:
            for message in heard[each].messages:
                signals.check(each, message)
        if signals.missing_link:
            raise InputError(signals.missing_link)
    except InputError as error:
        return Diagnosis(check, "fail", *cause_and_remedy(str(error)))
    if not heard[topic].count:
        detail = f"{topic} is there, and silent, as it may be on change or between welds"
        return Diagnosis(check, "ok", detail)
    rate_hz = heard[topic].count / seconds
    return Diagnosis(check, "ok", f"{rate_hz:.1f} Hz from {topic}", measures={"rate_hz": rate_hz})


def suggest_signals(probe: SignalProbe) -> Iterator[Diagnosis]:
    topics = [topic for topic, kind in probe.topic_types().items() if may_hold_signals(kind)]
    heard = probe.overhear(sorted(topics)[:_MOST_TOPICS], _SUGGESTING_S)
    examples = (
        (topic, each) for topic, own in heard.items() for each in own.messages or [own.blank]
    )
    if lines := as_yaml(suggest_topics(examples)):
        remedy = f"check the units, and add to the recipe cell: {{signals: {{{', '.join(lines)}}}}}"
        yield Diagnosis("signals", "warning", "other topics seem to carry the cell's state", remedy)
