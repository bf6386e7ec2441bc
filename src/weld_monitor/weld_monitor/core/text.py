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
