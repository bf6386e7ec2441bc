"""Keeps users' text as text."""

import re
import unicodedata
from collections.abc import Iterable


def printable(text: str) -> str:
    """The text with nothing that a terminal would act on."""
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)


def snake_case(label: str) -> str:
    """`Burn-through`, `BurnThrough` and `burn through` are one class."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", unicodedata.normalize("NFC", label))
    return re.sub(r"[\W_]+", "_", words).strip("_").lower()


def spoken(name: str) -> str:
    return name.replace("_", " ")


def with_spoken(text: str, names: Iterable[str]) -> str:
    """Only these names lose their underscores: a recipe's keys must stay as they are typed."""
    for name in sorted(set(names), key=len, reverse=True):
        text = text.replace(name, spoken(name))
    return text


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def _number(value: float, extra_digits: int) -> str:
    return f"{value:.{extra_digits}f}" if abs(value) >= 100 else f"{value:.{3 + extra_digits}g}"


def beyond_limit(
    what: str, value: float, limit: float, unit: str, limit_is: str = "its limit of"
) -> str:
    """As in "current 171 A, below its limit of 196 A". `unit` brings its own space, if any.

    The numbers have three digits, or more if they would otherwise look the same.
    """
    side = "below" if value < limit else "above"
    for extra_digits in range(4):
        measured, allowed = _number(value, extra_digits), _number(limit, extra_digits)
        if measured != allowed:
            break
    return f"{what} {measured}{unit}, {side} {limit_is} {allowed}{unit}"
