"""Who may do what. Every request passes `Gate.check`, so no page can forget to ask."""

import asyncio
import secrets
import time
from collections import deque
from dataclasses import dataclass
from urllib.parse import quote

from aiohttp import web

from weld_monitor.console.accounts import (
    ROLES,
    Account,
    Role,
    accounts_file,
    checked_account,
    read_accounts,
)
from weld_monitor.console.address import is_loopback

LOGIN_PATH = "/login"
MAX_FAILURES, FAILURES_COUNT_FOR_S = 5, 60.0
_SESSION_S = 12 * 3600
_MAX_SESSIONS = _MAX_ATTEMPTS = 1000
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data: blob:; style-src 'self' 'unsafe-inline'; "
        "base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


@dataclass(frozen=True)
class User:
    name: str  # empty where there are no accounts
    role: Role

    def may(self, role: Role) -> bool:
        return ROLES.index(self.role) >= ROLES.index(role)


@dataclass(frozen=True)
class _Session:
    name: str
    account: Account
    ends_s: float


class Gate:
    """With no accounts, anyone on this machine is an engineer, and nobody else gets in."""

    def __init__(self, is_public: bool) -> None:
        self._is_public = is_public
        self._accounts_file = accounts_file()
        self._sessions: dict[str, _Session] = {}
        self._attempts: deque[tuple[float, str]] = deque(maxlen=_MAX_ATTEMPTS)
        self._hashing = asyncio.Lock()

    def _cookie(self, request: web.Request) -> str:
        """Browsers share cookies between ports, and each cell's console has its own sessions."""
        return f"weld_session_{request.url.port}"

    def user(self, request: web.Request) -> User | None:
        if not self._is_public and not self._accounts_file.exists():
            return User("", "engineer")
        session = self._sessions.get(request.cookies.get(self._cookie(request), ""))
        if session is None or time.monotonic() > session.ends_s:
            return None
        # A changed password or role, or a removed account, ends its sessions.
        is_current = read_accounts().get(session.name) == session.account
        return User(session.name, session.account.role) if is_current else None

    def check(self, request: web.Request, role: Role | None) -> User | None:
        """Raises the refusal, if there is one. No role is needed for the login page."""
        self._refuse_other_sites(request)
        user = self.user(request)
        if role is None:
            return user
        if user is None and request.method == "GET" and "Upgrade" not in request.headers:
            raise web.HTTPSeeOther(f"{LOGIN_PATH}?next={quote(request.raw_path, '')}")
        if user is None:
            raise web.HTTPUnauthorized(text="Log in first.")
        if not user.may(role):
            raise web.HTTPForbidden(text=f"This needs an {role}'s account; yours is {user.role}.")
        return user

    def _refuse_other_sites(self, request: web.Request) -> None:
        # Another site can point a name of its own at 127.0.0.1. TLS rules that out elsewhere.
        if not self._is_public and not is_loopback(request.url.host or ""):
            raise web.HTTPForbidden(text="Open the console as 127.0.0.1 or localhost.")
        acts = request.method not in ("GET", "HEAD") or "Upgrade" in request.headers
        is_foreign = request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
        is_link = request.headers.get("Sec-Fetch-Dest") == "document"
        has_own_origin = request.headers.get("Origin") == f"{request.scheme}://{request.host}"
        if (acts and not has_own_origin) or (is_foreign and not is_link):
            raise web.HTTPForbidden(text="Only the console's own pages may ask for this.")

    async def log_in(
        self, request: web.Request, name: str, password: str, response: web.StreamResponse
    ) -> bool:
        attempt = now_s, address = time.monotonic(), request.remote or ""
        lately = (who for at_s, who in self._attempts if now_s - at_s < FAILURES_COUNT_FOR_S)
        if sum(who == address for who in lately) >= MAX_FAILURES:
            raise web.HTTPTooManyRequests(
                text=f"{MAX_FAILURES} logins have failed. Try again in a minute."
            )
        # It counts until it succeeds, so that many at once gain nothing.
        self._attempts.append(attempt)
        async with self._hashing:
            account = await asyncio.to_thread(checked_account, name, password)
        if account is None:
            return False
        if attempt in self._attempts:
            self._attempts.remove(attempt)
        if len(self._sessions) >= _MAX_SESSIONS:
            del self._sessions[next(iter(self._sessions))]
        token = secrets.token_urlsafe(32)
        self._sessions[token] = _Session(name, account, now_s + _SESSION_S)
        response.set_cookie(
            self._cookie(request), token, httponly=True, samesite="Strict", secure=self._is_public
        )
        return True

    def log_out(self, request: web.Request) -> None:
        self._sessions.pop(request.cookies.get(self._cookie(request), ""), None)
