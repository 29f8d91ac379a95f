"""The functions that a running Python node can call.

A node runs again from its start after a pause or a crash. Questions, waits and decisions
are recorded in the journal, so the second time they return the recorded result.
"""

from collections.abc import Callable, Coroutine, Mapping, Sequence
from typing import Any, TypeVar

import msgspec

from edged.api.blocking import block_on, is_on
from edged.api.message_fields import text_of
from edged.api.session import current_session
from edged.api.values import from_stored, to_stored
from edged.core import entries as e
from edged.core.data import Json, Values, plain
from edged.core.errors import Invalid
from edged.core.journal import Scope, current_scope
from edged.core.model import Choice
from edged.model.decisions import MIN_CONFIDENCE, Decision
from edged.store import Memory

T = TypeVar("T")


def _scope() -> Scope:
    if scope := current_scope.get(None):
        return scope
    raise Invalid(
        "interrupt, wait, decide and the stream writer work only inside a running node or tool"
    )


def _on_loop(action: Callable[[Scope], T]) -> T:
    """Run a short action on the event loop, which is the only thread that may use the journal."""
    scope = _scope()

    async def on_loop() -> T:
        return action(scope)

    return action(scope) if is_on(scope.loop) else block_on(on_loop(), scope.loop)


def await_or_block(work: Coroutine[Any, Any, Any]) -> Any:
    """In an async node, return `work` to be awaited. In a plain node, return its result."""
    loop = _scope().loop
    return work if is_on(loop) else block_on(work, loop)


def interrupt(value: Json) -> Json:
    """Pause the run with a question, and return the answer once the run is resumed.

    Call it inside a node. On resuming, the node runs again from its start, and this call returns
    the answer. Keep side effects in tools, which are not repeated.

    ```python
    from typing import TypedDict

    from edged import START, Command, StateGraph, Store, interrupt


    class State(TypedDict):
        slot: int


    def ask(state):
        return {"slot": interrupt("Which SIM slot?")}


    graph = StateGraph(State).add_node(ask).add_edge(START, "ask").compile(Store())
    config = {"configurable": {"thread_id": "modem"}}
    assert graph.invoke({}, config)["__interrupt__"][0].value == "Which SIM slot?"
    assert graph.invoke(Command(resume=2), config) == {"slot": 2}
    ```

    Args:
        value: The question, as any JSON data.

    Returns:
        The value that was given in `Command(resume=...)`.

    Raises:
        Invalid: It was called outside a running node or tool.
    """
    return _on_loop(lambda scope: from_stored(scope.ask(to_stored(value)).value))


def wait(seconds: float) -> None:
    """Pause the run for `seconds`. Unlike `time.sleep`, the wait survives a restart.

    Call it inside a node, without `await`. When the time is over, the node runs again from its
    start, and this call returns at once.

    Raises:
        Invalid: It was called outside a running node or tool.
    """
    _on_loop(lambda scope: scope.ask({"seconds": seconds}, "timer", seconds))


def get_stream_writer() -> Callable[[Json], None]:
    """Return a function that sends its argument to whoever is streaming the run.

    Call that function inside a node, with any JSON data, as in `get_stream_writer()({"percent":
    40})`. Read the data with `stream_mode="custom"`.
    """

    scope = current_scope.get(None)

    def write(data: Json) -> None:
        _append(scope or _scope(), e.Emitted, data=plain(to_stored(data)))

    return write


def message_writer() -> Callable[[Any, Values], None]:
    """A function that sends a message, or a piece of one, to the `messages` stream."""
    scope = _scope()

    def write(message: Any, metadata: Values) -> None:
        stored, known = plain(to_stored(message)), msgspec.to_builtins(metadata, enc_hook=str)
        _append(scope, e.Token, text=text_of(stored["content"]), message=stored, metadata=known)

    return write


def _append(scope: Scope, kind: type[e.Emitted | e.Token], **fields: Json) -> None:
    """From any thread, even one that the node has started itself."""
    entry = kind(task=scope.path, **fields)

    async def append() -> None:
        scope.journal.append(entry)

    scope.journal.append(entry) if is_on(scope.loop) else block_on(append(), scope.loop)


def get_store() -> Memory:
    """Return the long-term memory of the graph's `Store`, which all threads share.

    It has the methods `put`, `get`, `delete`, `search` and `list_namespaces`.

    Raises:
        Invalid: It was called outside a node of a Python graph.
    """
    if session := current_session.get(None):
        memory: Memory = session.memory
        return memory
    raise Invalid("get_store() works only inside a node of a Python graph")


def decide(
    evidence: str,
    choices: Sequence[Choice] | Mapping[str, str],
    *,
    min_confidence: float = MIN_CONFIDENCE,
) -> Any:
    """Ask the graph's model which of some choices the evidence means.

    The decision is recorded, so a node that runs again gets the same answer. In an `async` node,
    `await` the result.

    ```python
    from typing import TypedDict

    from edged import START, StateGraph, decide
    from edged.testing import ScriptedModel


    class State(TypedDict):
        log: str
        fault: str | None


    def triage(state):
        choices = {"no_sim": "the SIM is missing", "no_signal": "there is no coverage"}
        return {"fault": decide(state["log"], choices).choice}


    builder = StateGraph(State).add_node(triage).add_edge(START, "triage")
    graph = builder.compile(model=ScriptedModel("no_sim"))
    assert graph.invoke({"log": "+CME ERROR: 10"})["fault"] == "no_sim"
    ```

    Args:
        evidence: The text to judge, such as log lines. Only the last 64 KiB are used.
        choices: `Choice` objects, or a dict from each choice's name to what it means.
        min_confidence: The confidence, from 0 to 1, that the best choice must reach.

    Returns:
        A decision with `choice`, `confidence`, `scores` and `note`. `choice` is None if the model
            is unsure, has failed or is missing. `note` then says why.

    Raises:
        Invalid: It was called outside a running node or tool.
    """
    listed = (
        [Choice(name, means) for name, means in choices.items()]
        if isinstance(choices, Mapping)
        else choices
    )
    scope, session = _scope(), current_session.get(None)
    return await_or_block(
        Decision(listed, min_confidence).make(scope, session.model if session else None, evidence)
    )
