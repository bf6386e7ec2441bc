"""The connection to the broker, which paho keeps up in a thread of its own."""

import hashlib
import ssl
import sys
from collections import deque
from contextlib import suppress
from typing import Any

import paho.mqtt.client as paho
from paho.mqtt.enums import CallbackAPIVersion

from weld_monitor.core.credentials import existing_file
from weld_monitor.core.errors import InputError
from weld_monitor.links.mqtt.settings import MqttSettings

_KEEPALIVE_S = 10
_CONNECT_S, _LONGEST_RETRY_S, _FAREWELL_S = 2.0, 5, 0.5


class Broker:
    """Only `close` waits. paho repeats an unanswered message on each new connection."""

    def __init__(self, settings: MqttSettings, section: str, topic: str, offline: str) -> None:
        self._settings, self._section = settings, section
        self._topic, self._offline = topic, offline
        self.address = f"{settings.host}:{settings.broker_port}"
        self.connections, self.trouble = 0, ""
        self._was_refused = False
        # The number of each answered message, and why it was refused or nothing.
        self.answers: deque[tuple[int, str]] = deque()
        # The same at each start, so that the broker drops the old connection and its will first.
        name = f"weld{hashlib.sha256(topic.encode()).hexdigest()[:19]}"
        protocol = paho.MQTTv5 if settings.version == 5 else paho.MQTTv311
        self._client = client = paho.Client(CallbackAPIVersion.VERSION2, name, protocol=protocol)
        if settings.user:
            client.username_pw_set(settings.user, settings.password())
        if settings.uses_tls:
            client.tls_set_context(self._tls())
        client.will_set(f"{topic}/state", offline, qos=1, retain=True)
        client.connect_timeout = _CONNECT_S
        client.reconnect_delay_set(1, _LONGEST_RETRY_S)
        client.on_connect, client.on_connect_fail = self._on_connect, self._on_connect_fail
        client.on_disconnect, client.on_publish = self._on_disconnect, self._on_publish

    def _tls(self) -> ssl.SSLContext:
        settings = self._settings
        files = {
            key: str(existing_file(f"{self._section}.{key}", name))
            for key in ("ca_certificate", "certificate", "private_key")
            if (name := getattr(settings, key))
        }
        try:
            context = ssl.create_default_context(cafile=files.get("ca_certificate"))
            if settings.certificate:
                # With no password given, OpenSSL would ask for one at the terminal.
                context.load_cert_chain(files["certificate"], files["private_key"], password="")
        except ssl.SSLError:
            raise InputError(
                f"TLS cannot use {' or '.join(files.values())}: give {self._section} PEM files, "
                "and a key that fits its certificate and has no password"
            ) from None
        return context

    def start(self) -> None:
        self._client.connect_async(self._settings.host, self._settings.broker_port, _KEEPALIVE_S)
        self._client.loop_start()

    @property
    def is_connected(self) -> bool:
        return self._client.is_connected()

    def send(self, kind: str, body: str) -> int:
        return self._client.publish(f"{self._topic}/{kind}", body, qos=1).mid

    def show_state(self, body: str) -> paho.MQTTMessageInfo:
        """At QoS 0, so that an outdated state is never sent again."""
        return self._client.publish(f"{self._topic}/state", body, retain=True)

    def _on_connect(self, _: Any, __: Any, ___: Any, reason: Any, ____: Any) -> None:
        self._was_refused = reason.is_failure
        if reason.is_failure:
            keys = f"{self._section}.user, its password and {self._section}.version"
            self.trouble = f"the broker {self.address} says '{reason}': check {keys}"
        else:
            self.trouble = ""
            self.connections += 1

    def _on_connect_fail(self, *_: Any) -> None:
        error, section = sys.exc_info()[1], self._section  # paho calls this as it handles it
        if isinstance(error, ssl.SSLCertVerificationError):
            self.trouble = (
                f"the broker {self.address} is not trusted ({error.verify_message}): give "
                f"{section}.ca_certificate its authority, and {section}.host its certified name"
            )
        else:
            self.trouble = (
                f"cannot reach the broker {self.address} ({error}): start it, or check "
                f"{section}.host, {section}.port and {section}.tls"
            )

    def _on_disconnect(self, *_: Any) -> None:
        if not self._was_refused:
            self.trouble = (
                f"the broker {self.address} has closed the connection: if that goes on, check "
                f"{self._section}.tls, and that no other cell has the topic {self._topic}"
            )

    def _on_publish(self, _: Any, __: Any, number: int, reason: Any, ___: Any) -> None:
        self.answers.append((number, str(reason) if reason.is_failure else ""))

    def close(self) -> None:
        if self.is_connected:
            farewell = self.show_state(self._offline)
            if farewell.rc == paho.MQTT_ERR_SUCCESS:
                with suppress(RuntimeError):
                    farewell.wait_for_publish(_FAREWELL_S)
        self._client.disconnect()
        self._client.loop_stop()
