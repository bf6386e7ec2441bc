"""Builds the model in a server's address space."""

from typing import Any

from asyncua import Node, Server, ua

from weld_monitor.links.opcua import model

_UNITS_URI = "http://www.opcfoundation.org/UA/units/un/cefact"
# Machinery's names for the values of Verdict.
_EVALUATIONS = ("Undefined", "OK", "NotOK", "NotDecidable")


def variant(kind: str, value: Any) -> ua.Variant:
    if kind in model.ENUMERATIONS:
        return ua.Variant(int(value), ua.VariantType.Int32)
    if kind == "LocalizedText":
        value = ua.LocalizedText(value)
    return ua.Variant(value, ua.VariantType[kind.removesuffix("[]")])


class Nodes:
    def __init__(self, server: Server, namespace: int) -> None:
        self._server, self._namespace = server, namespace
        self.made: list[Node] = []

    def id(self, name: str) -> ua.NodeId:
        return ua.NodeId(name, self._namespace)

    async def build(self) -> None:
        for name in model.ENUMERATIONS:
            await self._add_enumeration(name)
        for name, fields in model.EVENT_FIELDS.items():
            await self._add_event_type(name, fields)
        root = self._keep(await self._server.nodes.objects.add_object(*self._names(model.ROOT)))
        await root.set_event_notifier([ua.EventNotifier.SubscribeToEvents])
        await self._server.nodes.server.add_reference(root, ua.ObjectIds.HasNotifier)
        for name in model.EVENT_FIELDS:
            await root.add_reference(self.id(name), ua.ObjectIds.GeneratesEvent)
        for name, variable in (model.ORDERS | model.FACTS).items():
            await self._add_variable(root, name, variable)
        cell = self._keep(await root.add_object(*self._names(model.CELL)))
        for name, variable in model.INPUTS.items():
            await (await self._add_variable(cell, name, variable)).set_writable()
        for name, meaning in model.METHODS.items():
            await self._add_method(root, name, meaning)

    def _names(self, name: str) -> tuple[ua.NodeId, ua.QualifiedName]:
        return self.id(name), ua.QualifiedName(name.rpartition(".")[2], self._namespace)

    def _keep(self, node: Node) -> Node:
        self.made.append(node)
        return node

    def _data_type(self, kind: str) -> ua.NodeId:
        if kind in model.ENUMERATIONS:
            return self.id(kind)
        return ua.NodeId(getattr(ua.ObjectIds, kind.removesuffix("[]")))

    async def _add_standard_property(self, node: Node, name: str, value: Any, kind: str) -> Node:
        node_id = self.id(f"{node.nodeid.Identifier}.{name}")
        added = await node.add_property(
            node_id, ua.QualifiedName(name, 0), value, datatype=self._data_type(kind)
        )
        if isinstance(value, list):
            await added.write_value_rank(ua.ValueRank.OneDimension)
        return self._keep(added)

    async def _add_enumeration(self, name: str) -> None:
        labels = [member.name.title() for member in model.ENUMERATIONS[name]]
        if name == "ResultEvaluationEnum":
            labels = list(_EVALUATIONS)
        node = self._keep(await self._server.nodes.enum_data_type.add_data_type(*self._names(name)))
        texts = [ua.LocalizedText(label) for label in labels]
        await self._add_standard_property(node, "EnumStrings", texts, "LocalizedText")
        fields = [
            ua.EnumField(Value=value, DisplayName=text, Name=text.Text)
            for value, text in enumerate(texts)
        ]
        await node.write_data_type_definition(ua.EnumDefinition(Fields=fields))

    async def _add_event_type(self, name: str, fields: dict[str, str]) -> None:
        parent = self._server.nodes.base_event_type
        node = self._keep(await parent.add_object_type(*self._names(name)))
        for field, kind in fields.items():
            added = await node.add_property(
                *self._names(f"{name}.{field}"), ua.Variant(), datatype=self._data_type(kind)
            )
            if kind.endswith("[]"):
                await added.write_value_rank(ua.ValueRank.OneDimension)
            await self._keep(added).set_modelling_rule(True)

    async def _add_variable(self, parent: Node, name: str, variable: model.Variable) -> Node:
        value = variant(variable.kind, model.blank(variable.kind))
        node = await parent.add_variable(
            *self._names(name), value, datatype=self._data_type(variable.kind)
        )
        await _describe(self._keep(node), variable.meaning)
        if variable.unit:
            plain = self._server.get_node(ua.ObjectIds.BaseDataVariableType)
            await node.delete_reference(plain, ua.ObjectIds.HasTypeDefinition, bidirectional=False)
            await node.add_reference(
                ua.NodeId(ua.ObjectIds.AnalogUnitType),
                ua.ObjectIds.HasTypeDefinition,
                bidirectional=False,
            )
            unit = _unit(variable.unit)
            await self._add_standard_property(node, "EngineeringUnits", unit, "EUInformation")
        return node

    async def _add_method(self, parent: Node, name: str, meaning: str) -> None:
        # Sessions answer the calls themselves, since only they know who asks.
        node = self._keep(await parent.add_method(*self._names(name), None))
        await _describe(node, meaning)
        outputs = [
            ua.Argument(Name=output, DataType=self._data_type(kind), ValueRank=ua.ValueRank.Scalar)
            for output, kind in (("Accepted", "Boolean"), ("Detail", "String"))
        ]
        await self._add_standard_property(node, "OutputArguments", outputs, "Argument")


async def _describe(node: Node, meaning: str) -> None:
    text = ua.DataValue(ua.Variant(ua.LocalizedText(meaning)))
    await node.write_attribute(ua.AttributeIds.Description, text)


def _unit(symbol: str) -> ua.EUInformation:
    code, name = model.UNITS[symbol]
    return ua.EUInformation(
        NamespaceUri=_UNITS_URI,
        UnitId=int.from_bytes(code.encode(), "big"),
        DisplayName=ua.LocalizedText(symbol),
        Description=ua.LocalizedText(name),
    )
