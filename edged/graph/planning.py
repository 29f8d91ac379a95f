"""Pure functions that compute the next checkpoint from a finished step."""

import copy
from collections.abc import Iterable, Mapping, Sequence

from msgspec import structs

from edged.core.data import Values, plain
from edged.core.entries import Checkpoint, Ending, Fold, Planned, Send, Updated, node_of
from edged.core.errors import GraphError
from edged.core.progress import Frame, fold_into
from edged.graph.shape import Graph, Node
from edged.graph.state import step_folds
from edged.syntax.meter import off_loop_step_limit, size

MAX_TASKS = 100_000

_FEW_TASKS = 200
_BATCH = 1000
_LITTLE_DATA = 10_000

_BEST_FIRST = ("healthy", "done", "repaired", "unknown", "escalated")
_STOPS_ALL_BRANCHES = ("unknown", "escalated")


def is_heavy(graph: Graph, frame: Frame, finished: Sequence[Updated] | None = None) -> bool:
    """Whether planning the next step may be slow enough to need a thread."""
    if frame.checkpoint and len(frame.checkpoint.next) > _FEW_TASKS:
        return True
    if graph.finally_ and graph.nodes[graph.finally_].for_each:
        return True
    checked = []
    for done in frame.finished() if finished is None else finished:
        if len(done.goto) > _FEW_TASKS:
            return True
        for target in done.goto:
            if isinstance(target, str) and _node_at(graph, target).for_each:
                return True
        for name, value in done.update.items():
            if (key := graph.keys.get(name)) and key.schema:
                whole = key.reduce != "replace" and not (
                    key.reduce == "append" and key.schema.itemwise
                )
                checked += [value, frame.state.get(name)] if whole else [value]
    return bool(checked) and size(checked, _LITTLE_DATA) > _LITTLE_DATA


def _node_at(graph: Graph, target: str) -> Node:
    return graph.nodes[graph.joins[target].target if target in graph.joins else target]


def after_step(graph: Graph, frame: Frame) -> Checkpoint:
    """Merge the step's writes, and plan what runs next."""
    last, finished = frame.checkpoint, frame.finished()
    assert last is not None
    folds = step_folds(graph.keys, frame.state, finished)
    ran = tuple(dict.fromkeys(task.node for task in last.next))
    checkpoint = Checkpoint(
        task=last.task,
        step=last.step + 1,
        ran=ran,
        folds=folds,
        joins=last.joins,
        ending=last.ending,
        closing=last.closing,
    )
    return routed(graph, frame.state, checkpoint, finished)


def routed(
    graph: Graph, state: Values, checkpoint: Checkpoint, finished: Sequence[Updated]
) -> Checkpoint:
    """`checkpoint`, with the next tasks, joins and ending that the `finished` tasks lead to."""
    ending = checkpoint.ending
    if not checkpoint.closing:
        endings = filter(None, [ending, *(done.ending for done in finished)])
        ending = max(
            endings, key=lambda one: _BEST_FIRST.index(one.outcome or "done"), default=None
        )
    names, sends, joins = _targets(graph, checkpoint.joins, finished)
    # A branch that succeeds leaves the others to finish. One that gives up stops them all.
    if ending and ending.outcome in _STOPS_ALL_BRANCHES and not checkpoint.closing:
        names, sends, joins = set(), [], {}
    if joins and not names:  # as in LangGraph, a deferred node does not wait for a step of `Send`s
        names, joins = _deferred(graph, joins)
    if not names and not sends:
        _refuse_unfilled(graph, joins)
        ending = ending or Ending("completed", "Every branch reached its end.", "done")
        if graph.finally_ and not checkpoint.closing:
            checkpoint, names = structs.replace(checkpoint, closing=True), {graph.finally_}
    tasks = _tasks(graph, names, sends, state, checkpoint.folds, finished)
    return structs.replace(checkpoint, next=tasks, joins=joins, ending=ending)


def closed(graph: Graph, frame: Frame, ending: Ending) -> Checkpoint:
    """The checkpoint for a step that cannot finish. It keeps what the finished tasks wrote."""
    last, finished = frame.checkpoint, frame.finished()
    assert last is not None
    try:
        folds = step_folds(graph.keys, frame.state, finished)
    except GraphError:
        folds = {}  # they are why it cannot finish
    names = {graph.finally_} if graph.finally_ and not last.closing else set()
    tasks = _tasks(graph, names, [], frame.state, folds, finished)
    return Checkpoint(
        task=last.task, step=last.step + 1, folds=folds, next=tasks, ending=ending, closing=True
    )


def _targets(
    graph: Graph, waiting: Mapping[str, tuple[str, ...]], finished: Sequence[Updated]
) -> tuple[set[str], list[Send], dict[str, tuple[str, ...]]]:
    names: set[str] = set()
    sends: list[Send] = []
    arrived = {name: set(sources) for name, sources in waiting.items()}
    for done in finished:
        for target in done.goto:
            if isinstance(target, Send):
                sends.append(target)
            elif target in graph.joins:
                arrived.setdefault(target, set()).add(node_of(done.task))
            elif graph.nodes[target].deferred:
                arrived[target] = set()
            else:
                names.add(target)
    full = [
        name
        for name in arrived
        if _is_full(graph, name, arrived[name]) and not _node_at(graph, name).deferred
    ]
    names.update(graph.joins[name].target for name in full)
    return (
        names,
        sends,
        {name: tuple(sorted(arrived[name])) for name in arrived if name not in full},
    )


def _is_full(graph: Graph, name: str, arrived: Iterable[str]) -> bool:
    return name not in graph.joins or set(arrived) >= set(graph.joins[name].sources)


def _deferred(
    graph: Graph, waiting: Mapping[str, tuple[str, ...]]
) -> tuple[set[str], dict[str, tuple[str, ...]]]:
    """The deferred nodes that can run, now that nothing else can, and the joins that are left."""
    ready = [name for name, arrived in waiting.items() if _is_full(graph, name, arrived)]
    left = {name: arrived for name, arrived in waiting.items() if name not in ready}
    return {_node_at(graph, name).name for name in ready}, left


def _refuse_unfilled(graph: Graph, waiting: Mapping[str, tuple[str, ...]]) -> None:
    for name, arrived in waiting.items():
        join = graph.joins[name]
        missing = ", ".join(f"'{source}'" for source in join.sources if source not in arrived)
        message = (
            f"the join at '{join.target}' can never fill: nothing is left to run, "
            f"and {missing} has not arrived"
        )
        raise GraphError(message, code="join", place=graph.nodes[join.target].place)


def folded(state: Values, folds: Mapping[str, Fold], finished: Sequence[Updated]) -> Values:
    """The state after the step, as a shallow copy. A reducer changes only a value's top level."""
    own = {name: copy.copy(state[name]) for name in folds if name in state}
    return fold_into(state | own, folds, finished)


def _tasks(
    graph: Graph,
    names: Iterable[str],
    sends: list[Send],
    state: Values,
    folds: Mapping[str, Fold],
    finished: Sequence[Updated],
) -> tuple[Planned, ...]:
    """The next step's tasks in the order in which their writes merge: by name, then fan-outs."""
    tasks: list[Planned] = []
    fanned: list[Planned] = []
    for name in sorted(names):
        if not (for_each := graph.nodes[name].for_each):
            tasks.append(Planned(name))
            continue
        with off_loop_step_limit():
            given = for_each(folded(state, folds, finished))
        # In batches, since other threads wait while one is encoded.
        batches = (given[at : at + _BATCH] for at in range(0, len(given), _BATCH))
        items = [item for batch in batches for item in plain(batch)]
        fanned += [Planned(name, at, item) for at, item in enumerate(items, len(fanned))]
        if not items:  # with nothing to do, a fan-out still gets one task, to route onward
            tasks.append(Planned(name))
        if len(fanned) > MAX_TASKS:
            break
    if len(fanned) + len(sends) > MAX_TASKS:
        raise GraphError(f"a step may fan out to at most {MAX_TASKS:,} tasks")
    sent = (Planned(send.node, at, send.arg) for at, send in enumerate(sends, len(fanned)))
    return (*tasks, *fanned, *sent)
