"""The errors that users are meant to see."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError


class InputError(Exception):
    """Bad input. The message is one line that names the cause and the remedy.

    A command prints it and exits 2; a node counts the message that caused it and drops it.
    """

    def __str__(self) -> str:
        # What it quotes from the input may hold line breaks.
        return " ".join(super().__str__().splitlines())


class SecretValueError(ValueError):
    """A validator's refusal of a value that may hold a password, and must not be repeated."""


class EngineError(RuntimeError):
    """A back end cannot build, load or run a model.

    It is no InputError, because CUDA errors last: a node that meets one must end and start anew.
    """


def first_fault(error: "ValidationError") -> str:
    """The first thing that is wrong, as "section.key: what"."""
    first = error.errors()[0]
    return ": ".join(filter(None, (".".join(map(str, first["loc"])), first["msg"])))
