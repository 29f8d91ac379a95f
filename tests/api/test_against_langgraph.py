"""The same graphs on edged and on the real langgraph package. EDGED_GRAPHS says how many."""

import copy
import os
from collections import Counter
from types import SimpleNamespace

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.errors import InvalidUpdateError
from langgraph.graph import StateGraph
from langgraph.types import Command, Send, interrupt

import edged
from edged.core.errors import GraphError
from tests.api import generated

LANGGRAPH = SimpleNamespace(StateGraph=StateGraph, Command=Command, Send=Send, interrupt=interrupt)
GRAPHS = int(os.environ.get("EDGED_GRAPHS", "300"))
CONFIG = {"configurable": {"thread_id": "t", "unit": "cm"}, "recursion_limit": 5000}


def observe(graph, lib):
    """What was asked at each pause, the nodes and state of each step, and how it ended.

    Steps are read from the live stream. LangGraph's history can list a join a step before it ran.
    """
    pauses, steps, given = [], {}, {"log": [], "total": 0}
    try:
        while given is not None:
            asked = []
            for mode, chunk in graph.stream(
                given, CONFIG, stream_mode=["checkpoints", "updates"], context={"gain": 3}
            ):
                if mode == "updates":
                    asked += chunk.get("__interrupt__", ())
                elif chunk["next"] != ["__start__"]:
                    key = (
                        chunk.get("checkpoint_id")
                        or chunk["config"]["configurable"]["checkpoint_id"]
                    )
                    steps.setdefault(key, (sorted(chunk["next"]), copy.deepcopy(chunk["values"])))
            pauses.append(sorted(one.value for one in asked))
            given = (
                lib.Command(resume={one.id: one.value.upper() for one in asked}) if asked else None
            )
        output = graph.get_state(CONFIG).values
    except InvalidUpdateError:
        output = "conflict"
    except GraphError as error:
        output = error.code
    return pauses, list(steps.values()), output


@pytest.mark.slow
@pytest.mark.timeout(GRAPHS)
def test_generated_graphs_take_the_same_steps_to_the_same_state():
    endings, features = Counter(), Counter()
    for seed in range(GRAPHS):
        plan = generated.plan(seed)
        with edged.Store() as store:
            ours = observe(generated.build(plan, edged, checkpointer=store), edged)
        theirs = observe(generated.build(plan, LANGGRAPH, checkpointer=InMemorySaver()), LANGGRAPH)
        _, steps, output = ours
        if isinstance(output, str):
            # A join that cannot fill is a deliberate difference. The steps before it must agree.
            assert output == "join" or theirs[2] == output, seed
            shared = min(len(steps), len(theirs[1]))
            assert steps[:shared] == theirs[1][:shared], seed
        else:
            assert ours == theirs, seed
            features.update(plan.features())
        endings[output if isinstance(output, str) else "finished"] += 1
    print(dict(endings), dict(features))
    assert endings["finished"] > 0.6 * GRAPHS
    assert min(features.values()) > GRAPHS / 20
    assert len(features) == 16


@pytest.mark.parametrize("lib", [edged, LANGGRAPH], ids=["edged", "langgraph"])
class TestBothAgree:
    @staticmethod
    def saver(lib):
        return edged.Store() if lib is edged else InMemorySaver()

    @staticmethod
    def note(name):
        return lambda _state: {"log": [name]}

    def test_a_command_to_the_parent_ends_the_subgraph(self, lib):
        inner = lib.StateGraph(generated.State)
        inner.add_node("first", self.note("first"))
        inner.add_node(
            "leave",
            lambda _: lib.Command(update={"log": ["left"]}, goto="other", graph=lib.Command.PARENT),
        )
        inner.add_edge("__start__", "first").add_edge("first", "leave")
        outer = lib.StateGraph(generated.State)
        outer.add_node("inner", inner.compile(), destinations=("other",)).add_node(
            "other", self.note("other")
        )
        outer.add_edge("__start__", "inner")
        assert outer.compile().invoke({"log": []})["log"] == ["left", "other"]

    @pytest.mark.parametrize(
        ("persistence", "counts"), [(None, [1, 1, 1]), (False, [1, 1, 1]), (True, [1, 2, 3])]
    )
    def test_a_subgraph_keeps_its_state_as_long_as_it_is_told_to(self, lib, persistence, counts):
        inner = lib.StateGraph(generated.State).add_node("count", lambda _: {"total": 1})
        inner = inner.add_edge("__start__", "count").compile(checkpointer=persistence)
        outer = lib.StateGraph(generated.State)
        outer.add_node("call", lambda _: {"log": [inner.invoke({"log": []})["total"]]})
        graph = outer.add_edge("__start__", "call").compile(checkpointer=self.saver(lib))
        assert [graph.invoke({"log": []}, CONFIG)["log"][-1] for _ in range(3)] == counts

    def test_breakpoints_editing_and_going_on(self, lib):
        builder = lib.StateGraph(generated.State)
        builder.add_sequence([(name, self.note(name)) for name in "abc"]).add_edge("__start__", "a")
        graph = builder.compile(
            checkpointer=self.saver(lib), interrupt_before=["b"], interrupt_after=["b"]
        )
        assert graph.invoke({"log": []}, CONFIG)["log"] == ["a"]
        assert graph.get_state(CONFIG).next == ("b",)
        graph.update_state(CONFIG, {"log": ["edit"]})
        assert graph.invoke(None, CONFIG)["log"] == ["a", "edit", "b"]
        assert graph.invoke(None, CONFIG)["log"] == ["a", "edit", "b", "c"]
        assert graph.get_state(CONFIG).next == ()

    def test_replaying_and_forking_from_history(self, lib):
        builder = lib.StateGraph(generated.State)
        builder.add_node("a", self.note("a")).add_node("low", self.note("low")).add_node(
            "high", self.note("high")
        )
        builder.add_conditional_edges("a", lambda state: "high" if state["total"] else "low")
        graph = builder.add_edge("__start__", "a").compile(checkpointer=self.saver(lib))
        graph.invoke({"log": []}, CONFIG)
        [before] = [one for one in graph.get_state_history(CONFIG) if one.next == ("low",)]
        assert graph.invoke(None, before.config)["log"] == ["a", "low"]
        assert graph.invoke(None, graph.update_state(before.config, {"total": 1}))["log"] == [
            "a",
            "high",
        ]
        assert graph.invoke({"log": ["again"]}, CONFIG)["log"] == [
            "a",
            "high",
            "again",
            "a",
            "high",
        ]

    def test_only_the_failed_task_of_a_step_runs_again(self, lib):
        ran = Counter()

        def counted(name):
            def node(_state):
                ran[name] += 1
                if name == "flaky" and ran[name] == 1:
                    raise ValueError("once")
                return {"log": [name]}

            return node

        builder = lib.StateGraph(generated.State)
        for name in ("a_steady", "flaky"):
            builder.add_node(name, counted(name)).add_edge("__start__", name)
        graph = builder.compile(checkpointer=self.saver(lib))
        with pytest.raises(ValueError, match="once"):
            graph.invoke({"log": []}, CONFIG | {"max_concurrency": 1})
        assert graph.invoke(None, CONFIG)["log"] == ["a_steady", "flaky"]
        assert ran == {"a_steady": 1, "flaky": 2}

    def test_streams_of_updates_and_values(self, lib):
        builder = lib.StateGraph(generated.State)
        graph = (
            builder.add_sequence([(name, self.note(name)) for name in "ab"])
            .add_edge("__start__", "a")
            .compile()
        )
        assert list(graph.stream({"log": []})) == [{"a": {"log": ["a"]}}, {"b": {"log": ["b"]}}]
        assert [one["log"] for one in graph.stream({"log": []}, stream_mode="values")] == [
            [],
            ["a"],
            ["a", "b"],
        ]
