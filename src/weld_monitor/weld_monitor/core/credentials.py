"""Logins. A recipe says where a password is kept, and never holds one."""

import os
from pathlib import Path
from typing import Any

from pydantic import ConfigDict, Field, model_validator

from weld_monitor.core.errors import InputError, SecretValueError
from weld_monitor.core.settings import Resource, Section

_LONGEST_PASSWORD = 4096


class Login(Section):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    user: str = Field("", max_length=100)
    """The user name, if there is a login."""
    password_env: str = ""
    """The environment variable that holds the password."""
    password_file: Resource = ""
    """The file whose first line is the password."""

    @model_validator(mode="before")
    @classmethod
    def _holds_no_password(cls, content: Any) -> Any:
        if isinstance(content, str | list):  # such as user:password, or a URL with both
            raise SecretValueError("give keys here, as in {user: plc, password_env: NAME}")
        if isinstance(content, dict) and "password" in content:
            raise ValueError("recipes hold no passwords: give password_env or password_file")
        return content

    @model_validator(mode="after")
    def _is_whole(self) -> "Login":
        places = [place for place in (self.password_env, self.password_file) if place]
        if len(places) != (1 if self.user else 0):
            raise ValueError("a login needs a user, and either password_env or password_file")
        if self.password_env and not self.password_env.isidentifier():
            raise ValueError(
                "give password_env the bare name of a variable, such as PLC_PASSWORD, with no $"
            )
        return self

    def password(self) -> str:
        if self.password_env:
            # Its name stays out of the message, in case the password was typed in its place.
            password, place = os.environ.get(self.password_env, ""), "the variable in password_env"
        else:
            password, place = self._first_line(), self.password_file
        if not password:
            raise InputError(f"the user {self.user} has no password: put it into {place}")
        return password

    def _first_line(self) -> str:
        try:
            with Path(self.password_file).expanduser().open(encoding="utf-8-sig") as file:
                return file.readline(_LONGEST_PASSWORD).rstrip("\n")
        except (OSError, UnicodeError):
            raise InputError(
                f"cannot read the password of {self.user} from {self.password_file}: give "
                "password_file a UTF-8 file that the monitor may read"
            ) from None


def existing_file(key: str, name: str) -> Path:
    """A certificate or a key that the recipe names."""
    path = Path(name).expanduser()
    if not (path.is_file() and os.access(path, os.R_OK)):
        raise InputError(f"{key} '{name}' is missing or unreadable: copy it there, or correct it")
    return path
