"""The links in their own processes, with the real supervisor behind them."""

import itertools

from ports import free_port
from pymodbus.client import ModbusTcpClient

from weld_monitor.records.record import read_record


def test_a_record_says_who_acknowledged(live, graph, tmp_path, weld_home):
    from weld_msgs.msg import Acknowledgement

    port = free_port()
    recipe = live.write_recipe(tmp_path, gateway={"port": port, "cell_state": False})
    controller = graph.observe()
    heard = controller.listen(Acknowledgement, "weld/acknowledgements")
    graph.run(recipe=recipe, sim=True, scenarios="burn_through", modbus=True)
    controller.until(latched=True)
    live.wait_for(lambda: "/cell_gateway" in controller.diagnostics, "the gateway")
    levels = itertools.cycle((0, 1))
    with ModbusTcpClient("127.0.0.1", port=port) as plc:

        def is_cleared():
            plc.write_register(107, next(levels))
            return any(attempt.accepted for attempt in heard)

        live.wait_for(is_cleared, "the release", poll_s=0.2)

    def attempts():
        return [
            (attempt.source, attempt.by)
            for file in weld_home.rglob("record.json")
            for attempt in read_record(file.parent).acknowledgements
        ]

    assert live.wait_for(attempts, "the record")[0] == ("modbus", "127.0.0.1")
