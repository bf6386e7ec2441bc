import asyncio
import runpy
from pathlib import Path

from asyncua import Server, ua

SCRIPT = runpy.run_path(str(Path(__file__).parents[5] / "scripts" / "nodeset.py"))


def test_the_shipped_nodeset_is_the_servers_and_can_be_imported():
    assert SCRIPT["FILE"].read_bytes() == asyncio.run(SCRIPT["nodeset"]()), "run scripts/nodeset.py"

    async def unit_and_parent():
        server = Server()
        await server.init()
        await server.import_xml(SCRIPT["FILE"])
        position = server.get_node(ua.NodeId("Position", 2))
        unit = await (await position.get_child("0:EngineeringUnits")).read_value()
        return unit.DisplayName.Text, (await position.get_parent()).nodeid.Identifier

    assert asyncio.run(unit_and_parent()) == ("mm", "WeldMonitor")
