"""`update_state`: writing to a thread from outside it."""

from edged.api.config import refuse_unknown
from edged.api.invocation import Invocation
from edged.api.layout import Layout
from edged.api.schemas import as_update
from edged.api.session import current_session
from edged.core import entries as e
from edged.core.data import Values
from edged.core.errors import Invalid, suggest
from edged.graph import END, START, Engine, Step

COPY = "__copy__"


async def update_state(invocation: Invocation, given: object, as_node: str | None) -> Values:
    """Returns the config of the new checkpoint."""
    history, wanted = invocation.history, invocation.wanted()
    namespace = wanted.namespace if wanted else ""
    if not (layout := history.layout_of(wanted) if wanted else invocation.layout):
        raise Invalid(
            f"cannot tell which graph '{namespace}' is; make it a node, "
            "or name it in the node's function"
        )
    if as_node not in (None, END, COPY, *layout.nodes):
        raise Invalid(f"no node '{as_node}'{suggest(str(as_node), layout.nodes.keys() - {START})}")
    update = update_of(layout, given)
    token = current_session.set(invocation.session)
    try:
        if await invocation.open_to_edit(wanted, is_copy=as_node == COPY):
            await _edit(invocation, layout, namespace, update, as_node)
        else:  # the thread is new, or is being begun again
            await invocation.begin({} if as_node not in (None, START) else update, wanted)
            if as_node not in (None, START):
                await _edit(invocation, layout, namespace, update, as_node)
    finally:
        current_session.reset(token)
    journal = invocation.journal
    if journal.progress.moved.status == "running":
        journal.append(e.Moved(status="queued"))
    await journal.commit()
    return history.config_of(next(history.points(namespace)))


def update_of(layout: Layout, given: object) -> Values:
    if (writes := [] if given is None else layout.format.writes(given)) is None:
        raise Invalid(f"an update is a dict, not {given!r:.60}")
    refuse_unknown(update := as_update(writes), layout.graph.keys, "state key")
    return update


async def _edit(
    invocation: Invocation, layout: Layout, namespace: str, update: Values, as_node: str | None
) -> None:
    if as_node == COPY and not update:
        return
    engine = Engine(invocation.journal, layout.graph, invocation.session, namespace)
    ran, went = invocation.last_ran, None
    if as_node in (None, COPY):
        as_node = ran[0] if len(ran) == 1 and layout.nodes[ran[0]].branches else None
    if as_node == END:
        went = e.Updated()
    elif as_node:
        task = engine.task(as_node, f"{as_node}:{engine.checkpoint.step}")
        with task.as_current():
            goto = await layout.nodes[as_node].route(task, task.clean(update))
        went = engine.finish(task, Step(goto=goto))
    engine.edit(update, went)
