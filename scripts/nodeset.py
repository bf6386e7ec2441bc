"""Writes the OPC UA server's NodeSet file, from the model that it serves."""

import asyncio
import xml.etree.ElementTree as ElementTree

from asyncua import Server
from asyncua.common.xmlexporter import XmlExporter

from weld_monitor.core import paths
from weld_monitor.links.opcua import model
from weld_monitor.links.opcua.nodes import Nodes

FILE = paths.CONFIG / "opcua" / "WeldMonitor.NodeSet2.xml"
OURS = {
    "ModelUri": model.NAMESPACE,
    "Version": model.VERSION,
    "PublicationDate": "2027-01-01T00:00:00Z",
}
BASE = {
    "ModelUri": "http://opcfoundation.org/UA/",
    "Version": "1.04.7",
    "PublicationDate": "2020-07-15T00:00:00Z",
}
# asyncua writes Python's NaN, and names a structure by its type in place of its XML encoding.
CORRECTIONS = {
    b"<uax:Double>nan<": b"<uax:Double>NaN<",
    b"<uax:Identifier>i=887<": b"<uax:Identifier>i=888<",
    b"<uax:Identifier>i=296<": b"<uax:Identifier>i=297<",
}


async def nodeset() -> bytes:
    server = Server()
    await server.init()
    nodes = Nodes(server, await server.register_namespace(model.NAMESPACE))
    await nodes.build()
    exporter = XmlExporter(server, export_values=True)
    await exporter.build_etree(nodes.made)
    root, models = exporter.etree.getroot(), ElementTree.Element("Models")
    ElementTree.SubElement(ElementTree.SubElement(models, "Model", OURS), "RequiredModel", BASE)
    root.insert(1, models)
    ElementTree.indent(root)
    content = ElementTree.tostring(root, "utf-8", xml_declaration=True) + b"\n"
    for wrong, right in CORRECTIONS.items():
        content = content.replace(wrong, right)
    return content


if __name__ == "__main__":
    paths.write_atomically(FILE, asyncio.run(nodeset()))
