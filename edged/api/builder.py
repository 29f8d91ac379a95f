"""`StateGraph`, which builds a graph from Python functions."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from typing import Any, Generic, Self, TypeAlias, TypeVar

from edged.api.compiled import CompiledGraph
from edged.api.config import count_of, nodes_named
from edged.api.layout import Layout
from edged.api.nodes import Branch, PythonNode, literal_returns
from edged.api.parameters import UserFunction
from edged.api.policies import NO_POLICY, policy_of
from edged.api.schemas import Schema, StateFormat, is_schema
from edged.api.tools import Tool
from edged.core.data import Values
from edged.core.errors import Invalid, suggest
from edged.core.model import Model
from edged.graph import END, START, Graph, Join, RetryPolicy, check
from edged.store import Store

State = TypeVar("State")
Action: TypeAlias = Any
"""A function, a compiled graph, or anything with `ainvoke`, such as a `ToolNode`."""


class InvalidGraph(Invalid, ValueError):
    """A mistake in building a graph."""


class StateGraph(Generic[State]):
    """A graph whose nodes read a shared state and return updates to it.

    Add nodes and edges, then call `compile` to get a graph that runs. The methods that add
    something return the graph itself, so calls can be chained.

    ```python
    from typing import TypedDict

    from edged import START, StateGraph


    class State(TypedDict):
        celsius: float
        too_hot: bool


    def judge(state):
        return {"too_hot": state["celsius"] > 80}


    graph = StateGraph(State).add_node(judge).add_edge(START, "judge").compile()
    assert graph.invoke({"celsius": 91})["too_hot"]
    ```

    Args:
        state_schema: A `TypedDict`, a dataclass or a Pydantic model with the keys of the state. A
            write replaces a key's value, unless the key has a reducer that merges them, as in
            `Annotated[list, operator.add]`.
        context_schema: A class for the `context` of a call. A dict is then made into one.
        input_schema: The keys that a caller may pass in. The default is `state_schema`.
        output_schema: The keys that a run returns. The default is `state_schema`.

    Raises:
        Invalid: A schema is none of those, or two schemas give one key different reducers.
    """

    def __init__(
        self,
        state_schema: type[State],
        context_schema: type | None = None,
        *,
        input_schema: type | None = None,
        output_schema: type | None = None,
    ):
        self._schema, self._context_schema = Schema(state_schema), context_schema
        self._inputs, self._outputs = (
            Schema(schema) if schema else self._schema for schema in (input_schema, output_schema)
        )
        self._format = StateFormat()
        for schema in (self._inputs, self._outputs, self._schema):
            self._format.add(schema)
        self._nodes = {START: PythonNode(name=START, schema=self._schema, format=self._format)}
        self._edges: list[tuple[str, str]] = []
        self._branches: list[tuple[str, Branch]] = []
        self._joins: dict[str, Join] = {}
        self._finishing: list[str] = []

    def add_node(
        self,
        node: str | Action,
        action: Action | None = None,
        *,
        retry_policy: RetryPolicy | Sequence[RetryPolicy] | None = None,
        timeout: float | timedelta | None = None,
        on_error: Callable[[Any, Exception], Any] | None = None,
        concurrency: int | None = None,
        destinations: Sequence[str] | Mapping[str, str] | None = None,
        defer: bool = False,
        input_schema: type | None = None,
        error_handler: Callable[..., Any] | None = None,
        metadata: Values | None = None,
    ) -> Self:
        """Add a node: a function, or a compiled graph to run as a subgraph.

        The function may be plain or `async`. It gets a copy of the state, and returns a dict of
        updates, a `Command`, a list of those, or None. It may also have the parameters `config`,
        `runtime`, `store` and `writer`.

        Args:
            node: The node's name. Or the function itself, which then gives the node its name.
            action: The function or compiled graph, if `node` is a name.
            retry_policy: When to run the node again after an exception. Of several policies, the
                first that covers the exception applies.
            timeout: The time limit for each attempt, in seconds or as a `timedelta`.
            on_error: Called as `on_error(state, exception)` when no retry is left. It returns what
                a node returns. The node's edges are then not followed, so return a `Command` with
                `goto` to go on.
            concurrency: The most tasks of this node that may run at once, when `Send` starts many.
            destinations: The nodes that its `Command` may go to, for the checks and the drawing. By
                default they are read from the function's return annotation.
            defer: Run it only once nothing else is left to run.
            input_schema: The keys that it gets. By default, the annotation of its first parameter.
                Keys that the state lacks are private to the nodes that name them.
            error_handler: Like `on_error`, but it is called as a node is. Its parameter `error`
                gets a `NodeError`.
            metadata: Accepted for LangGraph's programs, and not used.

        Raises:
            Invalid: The name is taken or not allowed, or an argument has the wrong type.
        """
        if action is not None and not isinstance(node, str):
            raise InvalidGraph(f"add_node takes a name before its function, not {node!r:.60}")
        name, action = (node, action) if isinstance(node, str) else (_name_of(node), node)
        if not (callable(action) or hasattr(action, "ainvoke")):
            raise InvalidGraph(f"node '{name}' needs a function or a compiled graph")
        if name in self._nodes or name == END:
            raise InvalidGraph(f"there is a node '{name}' already")
        if not name or set(name) & set("|:~>+") or name.startswith("__"):
            raise InvalidGraph(
                f"'{name}' cannot name a node: it may not start with __ or hold any of | : ~ > +"
            )
        if on_error and error_handler:
            raise InvalidGraph("give on_error or error_handler, and not both")
        made = PythonNode(
            name=name,
            schema=self._schema,
            format=self._format,
            source=action,
            retry=_retry_policies(retry_policy),
            timeout=_seconds(timeout),
            concurrency=count_of(concurrency, "concurrency"),
            defer=defer,
            on_error=on_error,
            error_handler=UserFunction(error_handler) if error_handler else None,
        )
        if isinstance(action, CompiledGraph):
            made.action, made.subgraph = action._as_node, action._layout.graph
        else:
            function = UserFunction(action)
            made.action = lambda _task, state: function(state)
            input_schema = input_schema or function.hint()
            destinations = literal_returns(function) if destinations is None else destinations
        made.schema = self._private(input_schema)
        if destinations is not None:
            is_labelled = isinstance(destinations, Mapping)
            made.destinations = dict(destinations) if is_labelled else dict.fromkeys(destinations)  # type: ignore[arg-type]
        self._nodes[name] = made
        return self

    def add_edge(self, start: str | Sequence[str], end: str) -> Self:
        """Run `end` after `start`.

        Args:
            start: A node's name, or `START`. With a list of names, `end` waits for all of them.
            end: A node's name, or `END`.
        """
        if isinstance(start, str):
            self._edges.append((start, end))
        elif end == END:
            self._finishing += start
        else:
            join = Join(end, tuple(start))
            self._joins[join.name] = join
            self._edges += [(source, join.name) for source in start]
        return self

    def add_conditional_edges(
        self,
        source: str,
        path: Callable[..., Any],
        path_map: Mapping[Hashable, str] | Sequence[str] | None = None,
    ) -> Self:
        """After `source`, call a function to choose what runs next.

        Args:
            source: A node's name, or `START`.
            path: Gets the state, including the update from `source`. It returns a node's name,
                `END`, a `Send`, or a list of those.
            path_map: Maps each value that `path` returns to a node's name. It can also be a list of
                the names that `path` may return.
        """
        function = UserFunction(path)
        known = literal_returns(function) if path_map is None else path_map
        mapping: Any = (
            known if known is None or isinstance(known, Mapping) else {name: name for name in known}
        )
        self._branches.append((source, Branch(function, mapping, self._private(function.hint()))))
        return self

    def add_sequence(self, nodes: Sequence[Action | tuple[str, Action]]) -> Self:
        """Add several nodes, with an edge from each one to the next.

        Args:
            nodes: Functions, compiled graphs, or `(name, function)` pairs.
        """
        if not nodes:
            raise InvalidGraph("a sequence needs at least one node")
        named = [node if isinstance(node, tuple) else (_name_of(node), node) for node in nodes]
        for index, (name, action) in enumerate(named):
            self.add_node(name, action)
            if index:
                self.add_edge(named[index - 1][0], name)
        return self

    def set_entry_point(self, node: str) -> Self:
        """Start the graph at `node`. This is short for `add_edge(START, node)`."""
        return self.add_edge(START, node)

    def set_conditional_entry_point(
        self,
        path: Callable[..., Any],
        path_map: Mapping[Hashable, str] | Sequence[str] | None = None,
    ) -> Self:
        """Choose where to start. This is short for `add_conditional_edges(START, ...)`."""
        return self.add_conditional_edges(START, path, path_map)

    def set_finish_point(self, node: str) -> Self:
        """End the graph after `node`. This is short for `add_edge(node, END)`."""
        return self.add_edge(node, END)

    def compile(
        self,
        checkpointer: Store | bool | None = None,
        *,
        interrupt_before: Sequence[str] | None = (),
        interrupt_after: Sequence[str] | None = (),
        name: str = "graph",
        model: Model | None = None,
        policy: Sequence[Values] | None = None,
        store: Any = None,
    ) -> CompiledGraph[State]:
        """Check the graph, and return a `CompiledGraph` that can run.

        Args:
            checkpointer: The `Store` that keeps runs, so that they can pause and survive a crash.
                For a subgraph, True keeps its state for the whole thread, and False keeps none.
            interrupt_before: The nodes to pause before, or `"*"` for all of them.
            interrupt_after: The nodes to pause after, or `"*"` for all of them.
            name: The graph's name, in its runs and as a node of another graph.
            model: The model that `decide` asks, such as a `LocalModel`.
            policy: A list of rules, as under `policy.rules` in a site file. A tool is called
                `python.NAME` there. A write that no rule covers waits for an approval.
            store: The long-term store that nodes get. The default is the checkpointer's `memory`.

        Raises:
            Invalid: An edge names an unknown node, a node cannot be reached, or a rule is wrong.
        """
        if not isinstance(checkpointer, Store | bool | None):
            raise InvalidGraph(
                f"a checkpointer is an edged.Store, not {checkpointer!r:.60}; "
                "Store() keeps runs in memory, and Store('graph.db') in a file"
            )
        if model is not None and not callable(getattr(model, "score", None)):
            raise InvalidGraph(f"a model is one such as edged.LocalModel(), not {model!r:.60}")
        form = StateFormat(self._format.fields)
        nodes = {
            key: replace(node, format=form, edges=[], branches=[])
            for key, node in self._nodes.items()
        }
        named = [source for source, _ in self._edges + self._branches] + [
            join.target for join in self._joins.values()
        ]
        for wanted in (*named, *self._finishing):
            if wanted not in nodes:
                raise InvalidGraph(f"no node '{wanted}'{suggest(wanted, nodes.keys() - {START})}")
        for source, target in self._edges:
            nodes[source].edges.append(target)
        for source, branch in self._branches:
            nodes[source].branches.append(branch)
        if not (nodes[START].edges or nodes[START].branches):
            raise InvalidGraph("the graph has no way in; add an edge from START")
        graph = Graph(
            name=name,
            keys={key: one.for_the_engine() for key, one in form.fields.items()},
            nodes={key: node.build() for key, node in nodes.items()},
            joins=dict(self._joins),
            break_before=frozenset(nodes_named(interrupt_before, nodes)),
            break_after=frozenset(nodes_named(interrupt_after, nodes)),
            persistence="thread"
            if checkpointer is True
            else "none"
            if checkpointer is False
            else "invocation",
        )
        check(graph)
        rules = NO_POLICY if policy is None else policy_of(policy, Tool.specs)
        return CompiledGraph(
            Layout(graph, nodes, form, self._inputs, self._outputs),
            checkpointer if isinstance(checkpointer, Store) else None,
            rules,
            model,
            store.memory if isinstance(store, Store) else store,
            self._context_schema,
        )

    def _private(self, hint: object) -> Schema:
        """The schema of what a function is given. Its keys join the state."""
        if hint is not self._schema.kind and is_schema(hint) and not self._schema.is_root:
            with suppress(NameError):  # it names a type that is not to be found
                self._format.add(schema := Schema(hint), strictly=False)
                return schema
        return self._schema


def _retry_policies(given: object) -> list[RetryPolicy]:
    several = given if isinstance(given, Sequence) else [given]
    policies: list[Any] = [] if given is None else list(several)
    if not all(isinstance(one, RetryPolicy) for one in policies):
        raise InvalidGraph(f"retry_policy is an edged.RetryPolicy or several, not {given!r:.60}")
    return policies


def _seconds(timeout: float | timedelta | None) -> float | None:
    length = timeout.total_seconds() if isinstance(timeout, timedelta) else timeout
    if length is None or (isinstance(length, int | float) and length > 0):
        return length
    raise InvalidGraph(f"a timeout is a number of seconds above 0, not {timeout!r:.60}")


def _name_of(action: Action) -> str:
    names = (getattr(action, key, None) for key in ("__name__", "name"))
    return next((one for one in names if isinstance(one, str)), type(action).__name__)
