"""Loads the part of OPC UA's own address space that this server uses."""

import sys
from collections.abc import Iterable, Iterator

from asyncua import ua
from asyncua.server.address_space import NodeManagementService

_GENERATED = "asyncua.server.standard_address_space"
# Clients browse an event's type for the fields to ask for.
_TYPES_WITH_MEMBERS = {ua.ObjectIds.BaseEventType, ua.ObjectIds.ServerType}
_UNSUPPORTED = {ua.ObjectIds.PublishSubscribe, ua.ObjectIds.ServerConfiguration}


class _NodeFilter:
    """Keeps every type, but not the members of object types that this server has no object of."""

    def __init__(self, service: NodeManagementService) -> None:
        self._service = service
        self._bare_types: set[int] = set()
        self._left_out: set[int] = set()

    def try_add_nodes(self, items: Iterable[ua.AddNodesItem], check: bool) -> Iterator[object]:
        """Yields those that must be tried again, as their parents come later."""
        for item in items:
            number, parent = item.RequestedNewNodeId.Identifier, item.ParentNodeId.Identifier
            if item.NodeClass == ua.NodeClass.ObjectType:
                if number not in _TYPES_WITH_MEMBERS:
                    self._bare_types.add(number)
            elif parent in self._bare_types or parent in self._left_out or number in _UNSUPPORTED:
                self._left_out.add(number)
                continue
            yield from self._service.try_add_nodes([item], check=check)

    def try_add_references(self, items: Iterable[ua.AddReferencesItem]) -> Iterator[object]:
        for item in items:
            ends = item.SourceNodeId.Identifier, item.TargetNodeId.Identifier
            if self._left_out.isdisjoint(ends):
                yield from self._service.try_add_references([item])


def load_standard_nodes(service: NodeManagementService) -> None:
    from asyncua.server.standard_address_space.standard_address_space import fill_address_space

    fill_address_space(_NodeFilter(service))
    # The code that made the nodes takes as much memory as they do, and never runs again.
    for name in [name for name in sys.modules if name.startswith(f"{_GENERATED}.")]:
        del sys.modules[name]
        delattr(sys.modules[_GENERATED], name.rpartition(".")[2])
