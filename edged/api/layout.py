"""What a compiled graph is made of, and finding the subgraph that a namespace belongs to."""

import inspect
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass

from edged.api.nodes import PythonNode
from edged.api.schemas import Schema, StateFormat
from edged.graph import Graph


@dataclass(frozen=True)
class Layout:
    graph: Graph
    nodes: Mapping[str, PythonNode]
    format: StateFormat
    inputs: Schema
    outputs: Schema

    def subgraphs(self, node: str) -> list["Layout"]:
        """The node itself, if it is a graph, or else the graphs that its function names."""
        source = self.nodes[node].source if node in self.nodes else None
        found = (getattr(one, "_layout", None) for one in _named_by(source))
        return [one for one in found if isinstance(one, Layout)]

    def inside(self, namespace: str, nodes: Collection[str] = ()) -> "Layout | None":
        """The subgraph at a namespace, if it can be told. It is known to have these `nodes`."""
        layouts = [self]
        for segment in namespace.split("|") if namespace else ():
            layouts = [
                one for outer in layouts for one in outer.subgraphs(segment.partition(":")[0])
            ]
        fitting = {id(one): one for one in layouts if not namespace or one.nodes.keys() >= {*nodes}}
        return next(iter(fitting.values())) if len(fitting) == 1 else None


def _named_by(source: object) -> Iterator[object]:
    yield source
    if inspect.isroutine(source):
        with suppress(TypeError, ValueError):
            names = inspect.getclosurevars(source)
            yield from (*names.nonlocals.values(), *names.globals.values())
        yield from getattr(getattr(source, "__self__", None), "__dict__", {}).values()
