"""A Python graph's nodes and edges, as `get_graph` gives them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from edged.api.layout import Layout
from edged.core.data import Values
from edged.graph import END, START, Exit, Graph, Node, mermaid


class DrawnNode(NamedTuple):
    id: str
    name: str


class DrawnEdge(NamedTuple):
    source: str
    target: str
    data: str | None = None
    """Its label."""
    conditional: bool = False


@dataclass(frozen=True)
class Drawing:
    """What `get_graph` returns."""

    nodes: dict[str, DrawnNode]
    """By id. A subgraph's nodes have ids such as `outer:inner`."""
    edges: list[DrawnEdge]
    """Each has a `source`, a `target`, a label in `data`, and `conditional`."""

    def to_json(self) -> Values:
        """Its nodes and edges, as JSON data."""
        edges = (
            {key: value for key, value in one._asdict().items() if value} for one in self.edges
        )
        return {"nodes": [{"id": one} for one in self.nodes], "edges": list(edges)}

    def draw_mermaid(self) -> str:
        """The text of a Mermaid flowchart."""
        never: Any = None
        exits: dict[str, list[Exit]] = {name: [] for name in self.nodes if name != END}
        for one in self.edges:
            exits[one.source].append(Exit((one.target,), one.data or "?" * one.conditional))
        nodes = {
            name: Node(name=name, run=never, exits=tuple(own), forks=True)
            for name, own in exits.items()
        }
        return mermaid(Graph(name="", keys={}, nodes=nodes))


def drawing_of(layout: Layout, depth: int) -> Drawing:
    """Subgraphs are opened, down to `depth` levels."""
    names, edges = [*layout.nodes, END], sorted(set(_edges(layout)), key=lambda one: one[:2])
    for name in layout.nodes if depth else ():
        if len(found := layout.subgraphs(name)) == 1:
            inner, first, last = _trimmed(drawing_of(found[0], depth - 1))
            names[(at := names.index(name)) : at + 1] = [f"{name}:{one}" for one in inner.nodes]
            ends = {"source": f"{name}:{last}", "target": f"{name}:{first}"}
            edges = [
                one._replace(**{end: new for end, new in ends.items() if getattr(one, end) == name})  # type: ignore[arg-type]
                for one in edges
            ]
            edges += [
                one._replace(source=f"{name}:{one.source}", target=f"{name}:{one.target}")
                for one in inner.edges
            ]
    return Drawing({one: DrawnNode(one, one.rpartition(":")[2]) for one in names}, edges)


def _trimmed(drawing: Drawing) -> tuple[Drawing, str, str]:
    """Without a start or an end that has only one edge. Also its first and last nodes."""
    entries = [one for one in drawing.edges if one.source == START]
    exits = [one for one in drawing.edges if one.target == END]
    first = entries[0].target if len(entries) == 1 else START
    last = exits[0].source if len(exits) == 1 and not exits[0].conditional else END
    gone = {START, END} - {first, last}
    nodes = {name: one for name, one in drawing.nodes.items() if name not in gone}
    return Drawing(nodes, [one for one in drawing.edges if gone.isdisjoint(one[:2])]), first, last


def _edges(layout: Layout) -> Iterator[DrawnEdge]:
    joins = layout.graph.joins
    for name, node in layout.nodes.items():
        own = [DrawnEdge(name, joins[one].target if one in joins else one) for one in node.edges]
        for branch in node.branches:
            for label, target in (branch.path_map or {}).items():
                own.append(DrawnEdge(name, target, None if label == target else str(label), True))
        own += [
            DrawnEdge(name, one, label, True) for one, label in (node.destinations or {}).items()
        ]
        yield from own or [DrawnEdge(name, END)]
