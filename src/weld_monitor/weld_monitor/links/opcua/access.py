"""Who may connect, write and call. asyncua's own defaults let anyone do all three."""

import hmac
import secrets
import struct
import time
from collections import defaultdict, deque
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from asyncua import ua
from asyncua.common.utils import ServiceError
from asyncua.crypto.permission_rules import User, UserRole
from asyncua.server.internal_server import InternalServer
from asyncua.server.internal_session import InternalSession

from weld_monitor.core.session import Button
from weld_monitor.links.opcua.mirror import Mirror
from weld_monitor.links.opcua.settings import OpcUaSettings
from weld_monitor.links.opcua.standard_nodes import load_standard_nodes

MAX_CONNECTIONS = 64
_MOST_SUBSCRIPTIONS = 256
_LONGEST_SESSION_SILENCE_MS = 60_000
MOST_WRONG_LOGINS, _WRONG_LOGINS_S = 20, 10.0
_DENIED = ua.StatusCodes.BadUserAccessDenied


class _Users:
    def __init__(self, settings: OpcUaSettings) -> None:
        self._passwords = {login.user: login.password().encode() for login in settings.users}

    def get_user(self, _: Any, username: str | None, password: str | None, **__: Any) -> Any:
        """Nobody is an administrator, so nobody can change the address space."""
        if username is None:
            return User(UserRole.User)
        known = self._passwords.get(username)
        is_right = known is not None and hmac.compare_digest(known, (password or "").encode())
        return User(UserRole.User, username) if is_right else None


class GuardedServer(InternalServer):
    mirror: Mirror

    def __init__(
        self, settings: OpcUaSettings, section: str, refuse: Callable[[str, str], None]
    ) -> None:
        super().__init__(_Users(settings))
        self.settings, self.section, self.refuse = settings, section, refuse
        self.wrong_logins: deque[tuple[str, float]] = deque(maxlen=1024)
        self.max_connections, self.max_subscriptions = MAX_CONNECTIONS, _MOST_SUBSCRIPTIONS
        self.max_session_timeout_ms = _LONGEST_SESSION_SILENCE_MS
        logins = [ua.UserNameIdentityToken] if settings.users else []
        self.supported_tokens = (ua.AnonymousIdentityToken, *logins)

    async def load_standard_address_space(self, shelf_file: object = None) -> None:
        load_standard_nodes(self.node_mgt_service)

    def create_session(self, name: Any, user: User = User(), external: bool = False) -> Any:
        return _ClientSession(self, name, user)

    def register_server(self, server: Any, conf: Any = None) -> None:
        raise ServiceError(ua.StatusCodes.BadServiceUnsupported)


class _ClientSession(InternalSession):
    iserver: GuardedServer

    def __init__(self, server: GuardedServer, peer: tuple[str, int], user: User) -> None:
        super().__init__(server, server.aspace, server.subscription_service, str(peer), user)
        self._peer = peer[0]
        self._buttons: dict[str, Button] = defaultdict(Button)
        # Whoever has the token can take the session over, and asyncua's are consecutive numbers.
        self.auth_token = ua.ByteStringNodeId(secrets.token_bytes(32))
        self.external = True

    @property
    def _who(self) -> str:
        return f"{self.user.name} at {self._peer}" if self.user.name else self._peer

    def activate_session(self, params: Any, peer_certificate: bytes | None) -> Any:
        """A plain function, since asyncua's is one in release 2.1 and a coroutine in 2.2."""
        server, token = self.iserver, params.UserIdentityToken
        # asyncua opens a plain channel for discovery, and would allow sessions on it too.
        if server.settings.needs_encryption and not peer_certificate:
            server.refuse(f"a session from {self._peer}", "connect with SignAndEncrypt")
            raise ServiceError(ua.StatusCodes.BadSecurityPolicyRejected)
        if isinstance(token, ua.UserNameIdentityToken):
            self._check_login(token)
        server.register_external_session(self)
        return super().activate_session(params, peer_certificate)

    def _check_login(self, token: ua.UserNameIdentityToken) -> None:
        server, now_s = self.iserver, time.monotonic()
        recent = [peer for peer, at_s in server.wrong_logins if now_s - at_s < _WRONG_LOGINS_S]
        if recent.count(self._peer) >= MOST_WRONG_LOGINS:
            remedy = f"too many were wrong; wait {_WRONG_LOGINS_S:g} s"
        else:
            with suppress(ValueError, TypeError, struct.error):  # it cannot be decrypted
                if server.user_manager.get_user(server, *server.decrypt_user_token(self, token)):
                    return
            server.wrong_logins.append((self._peer, now_s))
            remedy = f"give a user and password from {server.section}.users"
        server.refuse(f"a login from {self._peer}", remedy)
        raise ServiceError(_DENIED)

    def _may(self, deed: str) -> bool:
        server, settings = self.iserver, self.iserver.settings
        if settings.needs_login and not self.user.name:
            remedy = f"log in as one of {server.section}.users"
        elif settings.writers and self._peer not in map(str, settings.writers):
            remedy = f"list its address in {server.section}.writers"
        else:
            return True
        server.refuse(f"{deed} from {self._who}", remedy)
        return False

    async def read(self, params: ua.ReadParameters) -> Any:
        await self.iserver.mirror.refresh()  # a process that wakes from a freeze reads first
        return await super().read(params)

    async def write(self, params: ua.WriteParameters) -> list[ua.StatusCode]:
        mirror, writes = self.iserver.mirror, params.NodesToWrite or []
        if not self._may("a write"):
            return [ua.StatusCode(_DENIED) for _ in writes]
        faults = [mirror.fault_of(write) for write in writes]
        valid = [write for write, fault in zip(writes, faults, strict=True) if not fault]
        mirror.take(valid, self._who, self._buttons)
        await super().write(ua.WriteParameters(valid))
        return [ua.StatusCode(fault) for fault in faults]

    async def call(self, params: list[ua.CallMethodRequest]) -> list[ua.CallMethodResult]:
        if not self._may("a call"):
            return [ua.CallMethodResult(ua.StatusCode(_DENIED)) for _ in params]
        return [await self.iserver.mirror.call(request, self._who) for request in params]
