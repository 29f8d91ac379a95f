"""From a finished step to the next checkpoint. Pure functions."""

from collections.abc import Iterable, Mapping, Sequence

from msgspec import structs

from edged.core.data import Values, copy, plain
from edged.core.entries import Checkpoint, Ending, Fold, Planned, Send, Updated, node_of
from edged.core.errors import GraphError
from edged.core.progress import Frame, fold_into
from edged.graph.shape import Graph
from edged.graph.state import step_folds

MAX_TASKS = 100_000

_MILDEST_FIRST = ("healthy", "done", "repaired", "unknown", "escalated")
_GIVING_UP = ("unknown", "escalated")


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
    """`checkpoint`, with the tasks, joins and ending that follow from where `finished` went."""
    ending = checkpoint.ending
    if not checkpoint.closing:
        endings = filter(None, [ending, *(done.ending for done in finished)])
        ending = max(
            endings, key=lambda one: _MILDEST_FIRST.index(one.outcome or "done"), default=None
        )
    names, sends, joins = _targets(graph, checkpoint.joins, finished)
    # A branch that succeeds leaves the others to finish. One that gives up stops them all.
    if ending and ending.outcome in _GIVING_UP and not checkpoint.closing:
        names, sends, joins = set(), [], {}
    if not names and not sends:
        _refuse_unfilled(graph, joins)
        ending = ending or Ending("completed", "Every branch reached its end.", "done")
        if graph.finally_ and not checkpoint.closing:
            checkpoint, names = structs.replace(checkpoint, closing=True), {graph.finally_}
    tasks = _tasks(graph, names, sends, state, checkpoint.folds, finished)
    return structs.replace(checkpoint, next=tasks, joins=joins, ending=ending)


def closed(graph: Graph, frame: Frame, ending: Ending) -> Checkpoint:
    """End a step that cannot finish, keeping what its finished tasks wrote."""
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
            else:
                names.add(target)
    full = [name for name, sources in arrived.items() if sources >= set(graph.joins[name].sources)]
    names.update(graph.joins[name].target for name in full)
    return (
        names,
        sends,
        {name: tuple(sorted(arrived[name])) for name in arrived if name not in full},
    )


def _refuse_unfilled(graph: Graph, waiting: Mapping[str, tuple[str, ...]]) -> None:
    for name, arrived in waiting.items():
        join = graph.joins[name]
        missing = ", ".join(f"'{source}'" for source in join.sources if source not in arrived)
        message = (
            f"the join at '{join.target}' can never fill: nothing is left to run, "
            f"and {missing} has not arrived"
        )
        raise GraphError(message, code="join", place=graph.nodes[join.target].place)


def _tasks(
    graph: Graph,
    names: Iterable[str],
    sends: list[Send],
    state: Values,
    folds: Mapping[str, Fold],
    finished: Sequence[Updated],
) -> tuple[Planned, ...]:
    """Edge tasks by name and then fanned-out ones by index, the order in which writes merge."""
    tasks, fanned = [], []
    for name in sorted(names):
        for_each = graph.nodes[name].for_each
        items = plain(for_each(fold_into(copy(state), folds, finished))) if for_each else ()
        fanned += [Send(name, item) for item in items]
        if not items:  # with nothing to do, a fan-out still gets one task, to route onward
            tasks.append(Planned(name))
    if len(fanned) + len(sends) > MAX_TASKS:
        raise GraphError(f"a step may fan out to at most {MAX_TASKS:,} tasks")
    return (
        *tasks,
        *(Planned(send.node, index, send.arg) for index, send in enumerate(fanned + sends)),
    )
