"""Any node of the monitor, with its samples taken by rclpy's public executor instead.

It shows what the private wait set and `take_message` save. The work on each sample is the same.
"""

import sys
import time
from collections import defaultdict

from weld_monitor.core.libraries import limit_libraries
from weld_monitor.ros.main import main


def use_executor():
    from weld_monitor.ros import inlets
    from weld_monitor.ros.inlets import TopicInlet
    from weld_monitor.ros.live_bus import LiveBus
    from weld_monitor.ros.wire import message_class, qos

    arrived, on_arrival = defaultdict(list), {}

    def subscribe(inlet, name, type_name, reliable):
        def on_message(data):
            arrived[inlet.subscription].append((data, {}))
            if inlet in on_arrival:
                on_arrival[inlet]()

        profile = qos(inlet.topic, publishing=False, reliable=reliable)
        kind = message_class(type_name)
        return inlet._node.create_subscription(kind, name, on_message, profile, raw=True)

    def spin(bus, should_stop):
        def handle_all():
            timer.reset()
            with bus._lock:
                bus._pass()

        timer = bus._node.create_timer(min(c.period_s for c in bus.components.values()), handle_all)
        on_arrival.update(dict.fromkeys(bus._urgent, handle_all))
        while not should_stop():
            time.sleep(0.2)
        timer.cancel()

    TopicInlet._subscribe, LiveBus.spin = subscribe, spin
    inlets.take_raw = lambda subscription, _: arrived.pop(subscription, [])


if __name__ == "__main__":
    limit_libraries()
    use_executor()
    sys.exit(main(sys.argv[1:]))
