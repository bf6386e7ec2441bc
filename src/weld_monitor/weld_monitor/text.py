"""Keeps users' text as text."""


def printable(text: str) -> str:
    """The text with nothing that a terminal would act on."""
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)
