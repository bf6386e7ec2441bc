"""Lets a PLC, SCADA system or MES take part over OPC UA."""

import asyncio
import logging
from collections.abc import Mapping
from datetime import datetime, timezone

from asyncua import Server, ua
from asyncua.common.connection import TransportLimits

from weld_monitor.core import certificates, topics
from weld_monitor.core.bus import Bus
from weld_monitor.core.decisions import WeldCommand
from weld_monitor.core.libraries import return_free_memory
from weld_monitor.core.loop_thread import LoopThread
from weld_monitor.core.plant_results import Result, ResultGate
from weld_monitor.core.session import ControllerSession
from weld_monitor.links.opcua import model
from weld_monitor.links.opcua.access import GuardedServer
from weld_monitor.links.opcua.mirror import Mirror
from weld_monitor.links.opcua.nodes import Nodes
from weld_monitor.links.opcua.settings import OpcUaSettings

_NAME = "Weld Monitor"
_ENCRYPTED = [
    ua.SecurityPolicyType.Basic256Sha256_SignAndEncrypt,
    ua.SecurityPolicyType.Aes128Sha256RsaOaep_SignAndEncrypt,
    ua.SecurityPolicyType.Aes256Sha256RsaPss_SignAndEncrypt,
]
_LIMITS = TransportLimits(max_chunk_count=32, max_message_size=2**20)
_log = logging.getLogger(__name__)


class OpcUaLink(ControllerSession):
    def __init__(self, bus: Bus, settings: OpcUaSettings, section: str = "opcua") -> None:
        super().__init__(
            bus,
            "opcua",
            settings.timeout_s,
            publishes_cell_state=settings.cell_state,
            follows_rehearsal=settings.shows_rehearsal,
        )
        # It logs each refusal again with a traceback, and values that clients sent.
        logging.getLogger("asyncua").setLevel(logging.CRITICAL)
        self._settings, self._section = settings, section
        self._facts = {"address": f"opc.tcp://{settings.address}:{settings.port}"}
        self._gate = ResultGate()
        self.inputs[topics.SUMMARY] = self.inputs[topics.PART] = self._on_result
        self._thread = LoopThread()
        try:
            self._thread.run(self._start())
        except BaseException:
            self._thread.close()
            raise
        return_free_memory()

    async def _start(self) -> None:
        settings = self._settings
        guarded = GuardedServer(settings, self._section, self.refuse)
        self._server = server = Server(guarded)
        uri = await self._secure(server)
        server.set_endpoint(self._facts["address"])
        server.name, server.product_uri, server.limits = _NAME, model.NAMESPACE, _LIMITS
        server.application_type = ua.ApplicationType.Server
        await server.init()
        await server.set_application_uri(uri)
        now = datetime.now(timezone.utc)
        await server.set_build_info(model.NAMESPACE, _NAME, _NAME, model.VERSION, "", now)
        nodes = Nodes(server, await server.register_namespace(model.NAMESPACE))
        await nodes.build()
        self._mirror = guarded.mirror = Mirror(self, server, nodes)
        await self._mirror.refresh()
        try:
            await server.start()
        except OSError as error:
            raise settings.cannot_listen(self._section, error) from None
        self._mirroring = asyncio.create_task(self._mirror.run())

    async def _secure(self, server: Server) -> str:
        """Returns the application's URI."""
        settings = self._settings
        policies = [] if settings.needs_encryption else [ua.SecurityPolicyType.NoSecurity]
        if not settings.offers_encryption:
            server.set_security_policy(policies)
            return certificates.application_uri()
        if settings.certificate:
            files = settings.certificate, settings.private_key
            identity = certificates.read_identity(self._section, *files)
        else:
            identity = certificates.own_identity(f"{self._section}-server", settings.address)
        await server.load_certificate(identity.certificate, "der")
        await server.load_private_key(identity.private_key, format="der")
        server.set_security_policy([*policies, *_ENCRYPTED])
        self._facts["certificate"] = str(identity.file)
        _log.info("opcua clients should trust the certificate %s", identity.file)
        return identity.uri

    def hear(self, command: WeldCommand, now_s: float) -> None:
        super().hear(command, now_s)
        self._mirror.notify()

    def _on_result(self, result: Result, now_s: float) -> None:
        if result.finished and result.result in ("ok", "not_ok", "not_decidable"):
            self._gate.offer(result, now_s)

    def tick(self, now_s: float) -> None:
        if self._mirroring.done():
            self._mirroring.result()  # without it the permit would stand, so the process must end
        super().tick(now_s)
        self._mirror.results += self._gate.release(self.command(), now_s)

    def describe(self) -> Mapping[str, str]:
        clients = str(len(self._server.iserver.asyncio_transports))
        return {**self._facts, "clients": clients, **super().describe()}

    def close(self, now_s: float) -> None:
        super().close(now_s)
        self._thread.run(self._server.stop())
        self._thread.close()
