"""The console's accounts, in a file that only its owner can read."""

import hashlib
import hmac
import re
import secrets
from pathlib import Path
from typing import Literal, get_args

from pydantic import BaseModel, ValidationError

from weld_monitor.core import paths
from weld_monitor.core.errors import InputError, first_fault

Role = Literal["viewer", "operator", "engineer"]
ROLES: tuple[Role, ...] = get_args(Role)  # each may do all that those before it may
SHORTEST_PASSWORD, LONGEST_PASSWORD = 8, 1000
_NAME = re.compile(r"\w[\w .@-]{0,63}")


class Account(BaseModel):
    role: Role
    salt: str
    scrypt: str


class _File(BaseModel):
    format_version: Literal[1] = 1
    accounts: dict[str, Account]


def console_home() -> Path:
    folder = paths.home() / "console"
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def accounts_file() -> Path:
    return console_home() / "accounts.json"


def read_accounts() -> dict[str, Account]:
    try:
        return _File.model_validate_json(accounts_file().read_bytes()).accounts
    except FileNotFoundError:
        return {}
    except ValidationError as error:
        raise InputError(
            f"{accounts_file()}: {first_fault(error)}; restore it, or remove it and add the "
            "accounts again"
        ) from None


def _hashed(password: str, salt: str) -> str:
    """One of the settings that OWASP gives for scrypt; it takes 16 MiB."""
    secret = password.encode(errors="replace")
    return hashlib.scrypt(secret, salt=salt.encode(), n=2**14, r=8, p=5).hex()


def _write(accounts: dict[str, Account]) -> None:
    console_home().chmod(0o700)
    content = _File(accounts=accounts).model_dump_json(indent=1)
    paths.write_atomically(accounts_file(), content.encode())
    accounts_file().chmod(0o600)


def set_account(name: str, role: Role, password: str) -> None:
    if not _NAME.fullmatch(name) or name != name.strip():
        raise InputError("give a name of up to 64 letters, digits, spaces and . @ - _")
    if not SHORTEST_PASSWORD <= len(password) <= LONGEST_PASSWORD:
        raise InputError(
            f"the password has {len(password)} characters: "
            f"give {SHORTEST_PASSWORD} to {LONGEST_PASSWORD}"
        )
    salt = secrets.token_hex(16)
    _write(read_accounts() | {name: Account(role=role, salt=salt, scrypt=_hashed(password, salt))})


def remove_account(name: str) -> None:
    accounts = read_accounts()
    if name not in accounts:
        raise InputError(f"there is no account '{name}': see 'weld console --users'")
    if len(accounts) == 1:
        raise InputError(
            f"'{name}' is the last account: add another first, or delete {accounts_file()} to "
            "open the console to all on this machine"
        )
    del accounts[name]
    _write(accounts)


def checked_account(name: str, password: str) -> Account | None:
    """It takes as long for an unknown name as for a wrong password."""
    account = read_accounts().get(name)
    hashed = _hashed(password, account.salt if account else "none")
    return account if account and hmac.compare_digest(hashed, account.scrypt) else None
