"""Asks another node for a service, without waiting for the answer."""

from concurrent.futures import Future
from dataclasses import asdict
from typing import Any

from rclpy.node import Node
from std_srvs.srv import Trigger
from weld_msgs.srv import Acknowledge

from weld_monitor.core.bus import Answer, Caller
from weld_monitor.core.topics import ACKNOWLEDGE_AS_SERVICE


class ServiceClient:
    def __init__(self, node: Node, service: str) -> None:
        self._service = service
        self._type = Acknowledge if service == ACKNOWLEDGE_AS_SERVICE else Trigger
        self._client = node.create_client(self._type, service)

    def is_ready(self) -> bool:
        return bool(self._client.service_is_ready())

    def call(self, caller: Caller | None) -> Future[Answer]:
        answer: Future[Answer] = Future()
        if not self.is_ready():
            answer.set_result((False, f"nothing serves {self._service}: start its node"))
            return answer

        def on_response(done: Any) -> None:
            if answer.set_running_or_notify_cancel():
                answer.set_result((done.result().success, done.result().message))

        pending = self._client.call_async(self._type.Request(**(asdict(caller) if caller else {})))
        pending.add_done_callback(on_response)
        # rclpy would otherwise keep an unanswered request for ever.
        answer.add_done_callback(lambda _: self._client.remove_pending_request(pending))
        return answer
