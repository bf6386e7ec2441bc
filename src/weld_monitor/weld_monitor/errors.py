"""The one error that users are meant to see."""


class InputError(Exception):
    """Bad input. The message is one line that names the cause and the remedy.

    A command prints it and exits 2; a node counts the message that caused it and drops it.
    """
