"""The outcome of one check."""

from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True)
class Diagnosis:
    """With a `fail` the monitor cannot do its job. With a `warning` it does it less well."""

    check: str
    status: Literal["ok", "warning", "fail"]
    detail: str
    remedy: str | None = None
    measures: dict[str, float] = field(default_factory=dict)


def cause_and_remedy(message: str) -> tuple[str, str]:
    """The two halves of an InputError's line."""
    cut = max(message.rfind("; "), message.rfind(": "))
    return (message[:cut], message[cut + 2 :]) if cut > 0 else (message, "correct that")
