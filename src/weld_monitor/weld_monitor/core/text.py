"""Keeps users' text as text."""

import re
import unicodedata


def printable(text: str) -> str:
    """The text with nothing that a terminal would act on."""
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)


def snake_case(label: str) -> str:
    """`Burn-through`, `BurnThrough` and `burn through` are one class."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", unicodedata.normalize("NFC", label))
    return re.sub(r"[\W_]+", "_", words).strip("_").lower()
