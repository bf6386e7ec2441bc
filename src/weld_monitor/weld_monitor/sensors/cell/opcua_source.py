"""Reads signals from an OPC UA server, through one subscription. It never writes or calls."""

import asyncio
import logging
import math
import time
from collections import deque
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from asyncua import Client, ua
from asyncua.crypto.security_policies import SecurityPolicyBasic256Sha256
from asyncua.crypto.uacrypto import CertProperties

from weld_monitor.core import certificates
from weld_monitor.core.errors import InputError
from weld_monitor.core.loop_thread import LoopThread
from weld_monitor.sensors.cell.quantities import SignalName
from weld_monitor.sensors.cell.settings import OpcUaServer, Signal
from weld_monitor.sensors.cell.source import Heard, Lost, Present, Update

RETRY_S = 1.0
_REQUEST_S = 4.0
_SESSION_MS = 10_000
_PUBLISH_MS, _KEEPALIVE_PUBLISHES = 20, 5
_MISSED_KEEPALIVES = 3
_QUEUE = 10
_LOGIN_REFUSED = ("BadUserAccessDenied", "BadIdentityTokenRejected", "BadIdentityTokenInvalid")


class OpcUaSource:
    def __init__(self, server: OpcUaServer, signals: Mapping[SignalName, Signal]) -> None:
        # Each of its failures comes back as a lost signal, with a remedy.
        logging.getLogger("asyncua").setLevel(logging.CRITICAL)
        self._server, self._signals = server, signals
        # A monitored item's handle is its place here.
        self._items = [
            (name, text, _node_id(name, text))
            for name, signal in signals.items()
            for text in signal.parts
        ]
        self._password = server.password() if server.user else ""
        self._identity, self._trusted = None, b""
        if server.certificate:
            key = "cell.opcua_servers.certificate"
            self._trusted = certificates.read_certificate(key, server.certificate)
            self._identity = certificates.own_identity("opcua-client")
        self._updates: deque[Update] = deque(maxlen=10_000)
        self._values: dict[int, Any] = {}
        self._faults: dict[int, str] = {}
        self._heard_s, self._timeout_s = -math.inf, server.timeout_s
        self._is_silent = self._has_ended = False
        self._thread = LoopThread()
        asyncio.run_coroutine_threadsafe(self._keep_connected(), self._thread.loop)

    def poll(self) -> Iterable[Update]:
        while self._updates:
            yield self._updates.popleft()

    def close(self) -> None:
        self._thread.close()

    def _lose(self, reason: str) -> None:
        self._updates += (Lost(name, f"{self._server.address} {reason}") for name in self._signals)

    async def _keep_connected(self) -> None:
        while True:
            client = Client(self._server.address, _REQUEST_S)
            try:
                await self._connect(client)
                await self._subscribe(client)
                await self._watch(client)
            except Exception as error:  # asyncua has no one class for its failures
                self._lose(self._explain(error))
            finally:
                # A device has few sessions, so each is given back if it can be.
                with suppress(Exception):
                    await asyncio.wait_for(client.disconnect(), RETRY_S)
                client.disconnect_socket()
            await asyncio.sleep(RETRY_S)

    async def _connect(self, client: Client) -> None:
        client.name = client.description = "Weld Monitor"
        client.application_uri, client.session_timeout = certificates.application_uri(), _SESSION_MS
        if self._server.user:
            client.set_user(self._server.user)
            client.set_password(self._password)
        if identity := self._identity:
            client.application_uri = identity.uri
            await client.set_security(
                SecurityPolicyBasic256Sha256,
                CertProperties(identity.certificate, "der"),
                CertProperties(identity.private_key, "der"),
                server_certificate=CertProperties(self._trusted, "der"),
            )
        await client.connect()

    async def _subscribe(self, client: Client) -> None:
        self._values, self._faults = {}, {}
        self._heard_s, self._is_silent, self._has_ended = time.monotonic(), False, False
        wanted = ua.CreateSubscriptionParameters(
            RequestedPublishingInterval=_PUBLISH_MS,
            RequestedMaxKeepAliveCount=_KEEPALIVE_PUBLISHES,
            RequestedLifetimeCount=_SESSION_MS // _PUBLISH_MS,
            PublishingEnabled=True,
        )
        # Only this lower layer hands on the keep-alives, which tell a held value from a dead one.
        granted = await client.uaclient.create_subscription(wanted, self._on_publish)
        keepalive_s = granted.RevisedPublishingInterval * granted.RevisedMaxKeepAliveCount / 1000
        self._timeout_s = max(self._server.timeout_s, _MISSED_KEEPALIVES * keepalive_s)
        namespaces = await client.get_namespace_array()
        requests = [
            ua.MonitoredItemCreateRequest(
                ua.ReadValueId(_resolved(node_id, namespaces), ua.AttributeIds.Value),
                ua.MonitoringMode.Reporting,
                ua.MonitoringParameters(handle, _PUBLISH_MS, QueueSize=_QUEUE, DiscardOldest=True),
            )
            for handle, (_, _, node_id) in enumerate(self._items)
        ]
        results = await client.uaclient.create_monitored_items(
            ua.CreateMonitoredItemsParameters(
                granted.SubscriptionId, ua.TimestampsToReturn.Neither, requests
            )
        )
        for (name, text, _), result in zip(self._items, results, strict=True):
            if not result.StatusCode.is_good():
                raise InputError(
                    f"has no readable node '{text}' ({result.StatusCode.name}): give "
                    f"cell.signals.{name}.node an id that a browser such as UaExpert shows there"
                )

    async def _watch(self, client: Client) -> None:
        """A short silence loses the signals, and a long one the session."""
        while True:
            await asyncio.sleep(self._timeout_s / 10)
            await client.check_connection()
            silence_s = time.monotonic() - self._heard_s
            if self._has_ended or silence_s > self._timeout_s + _REQUEST_S:
                raise TimeoutError
            if silence_s > self._timeout_s and not self._is_silent:
                self._is_silent = True
                self._lose(f"is silent for over {self._timeout_s:g} s: check it and its cable")

    async def _on_publish(self, result: ua.PublishResult) -> None:
        notes = result.NotificationMessage.NotificationData or ()
        if any(isinstance(note, ua.StatusChangeNotification) for note in notes):
            self._has_ended = True
        if self._has_ended:
            return
        self._heard_s = time.monotonic()
        for note in notes:
            for item in getattr(note, "MonitoredItems", None) or ():
                self._on_change(item.ClientHandle, item.Value)
        if self._is_silent:
            self._is_silent = False
            for name in self._signals:
                self._tell(name, has_changed=False)

    def _on_change(self, handle: int, change: ua.DataValue) -> None:
        name, text, _ = self._items[handle]
        value = change.Value.Value if change.Value else None
        # The highest two bits give the severity. Others may be set in a good status.
        is_good = not change.StatusCode or not change.StatusCode.value >> 30
        if is_good and value is not None:
            self._values[handle] = value.Text if isinstance(value, ua.LocalizedText) else value
            self._faults.pop(handle, None)
        elif is_good and change.Value and change.Value.VariantType == ua.VariantType.String:
            self._values[handle] = ""
            self._faults.pop(handle, None)
        else:
            what = "no value" if is_good else f"the status {change.StatusCode.name}"
            self._faults[handle] = f"{self._server.address} gives '{text}' {what}: check the device"
        self._tell(name, has_changed=True)

    def _tell(self, name: SignalName, has_changed: bool) -> None:
        handles = [handle for handle, item in enumerate(self._items) if item[0] == name]
        if faults := [self._faults[handle] for handle in handles if handle in self._faults]:
            self._updates.append(Lost(name, faults[0]))
        elif all(handle in self._values for handle in handles):
            values = [self._values[handle] for handle in handles]
            value = values[0] if len(values) == 1 else values
            self._updates.append(Heard(name, value) if has_changed else Present(name))

    def _explain(self, error: Exception) -> str:
        if isinstance(error, InputError):
            return str(error)
        if type(error).__name__ in _LOGIN_REFUSED:
            return "refuses the login: correct it in cell.opcua_servers"
        detail = type(error).__name__
        if self._identity and not isinstance(error, ConnectionRefusedError):
            return (
                f"gives no session ({detail}): check that it is on, that cell.opcua_servers has "
                f"its present certificate, and that it trusts {self._identity.file}"
            )
        if isinstance(error, OSError | asyncio.TimeoutError):
            return f"does not answer ({detail}): check the address, and that its server is on"
        return f"gives no session ({detail}): give cell.opcua_servers the security that it needs"


def _node_id(name: SignalName, text: str) -> ua.NodeId:
    try:
        return ua.NodeId.from_string(text)
    except ua.UaError:
        raise InputError(
            f"cell.signals.{name}.node is '{text[:80]}', which is no node id: write it like "
            "ns=1;s=ACTUAL_CURRENT or ns=3;i=1001"
        ) from None


def _resolved(node_id: ua.NodeId, namespaces: list[str]) -> ua.NodeId:
    """An id may name its namespace by URI, as in nsu=urn:maker;s=Current."""
    uri = getattr(node_id, "NamespaceUri", None)
    if not uri:
        return node_id
    if uri not in namespaces:
        raise InputError(f"has no namespace '{uri}': use one of {', '.join(namespaces[:10])}")
    return ua.NodeId(node_id.Identifier, namespaces.index(uri))
