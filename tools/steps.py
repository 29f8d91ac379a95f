"""What a step costs, beside LangGraph with its SQLite saver.

    python tools/steps.py [--folder ON_THE_DISK_TO_MEASURE]

edged runs YAML workflows through a real daemon, timed from the request to the result. The
`python` and `langgraph` sides run one program in this process, on each library. All sync every
step, and the floor is one synced insert a step. The sides take turns,
and each time is the median of the rounds.
"""

import argparse
import operator
import sqlite3
import statistics
import tempfile
import time
from collections import defaultdict
from contextlib import closing, contextmanager
from pathlib import Path
from types import SimpleNamespace
from typing import Annotated, TypedDict

import langgraph.graph
import langgraph.types
from langgraph.checkpoint.sqlite import SqliteSaver

import edged
from edged.demo.process import Daemon

ITEM = "x" * 200
HEADER = """
version: 1
name: benchmark
inputs: {count: {type: integer}, pause: {type: boolean, default: false}}
state: {items: {type: array, items: {type: string}, reduce: append}}
budget: {steps: 100000}
start: grow
"""
LOOP = f"""
nodes:
  grow:
    set: {{items: [{ITEM}]}}
    next:
      - {{when: state.items | length < inputs.count, to: grow}}
      - {{when: inputs.pause, to: pause}}
      - {{to: finished}}
  pause: {{ask: Go on?, next: finished}}
  finished: {{end: done}}
"""
FAN_OUT = f"""
nodes:
  grow: {{for_each: "{{{{ range(inputs.count) }}}}", set: {{items: [{ITEM}]}}, next: finished}}
  finished: {{end: done}}
"""


def bytes_written(pid="self"):
    """What the process has sent to the block layer."""
    fields = dict(line.split(": ") for line in Path(f"/proc/{pid}/io").read_text().splitlines())
    return int(fields["write_bytes"])


def measure(work, pid="self"):
    written, began = bytes_written(pid), time.perf_counter()
    work()
    return {"seconds": time.perf_counter() - began, "written": bytes_written(pid) - written}


def on_edged(folder, shape, count):
    (folder / "work.yaml").write_text(HEADER + (FAN_OUT if shape == "fan-out" else LOOP))
    (folder / "edged.yaml").write_text("version: 1\nworkflows: {work: {}}\n")
    daemon = Daemon(folder / "edged.yaml")

    def go(method, **params):
        with daemon.client() as client:
            run = client.call(
                "follow", run=client.call(method, **params)["id"], types=[], until="person"
            )
        assert len(run["state"]["items"]) == count, run["reason"]
        return run

    daemon.start()
    try:
        if shape == "resume":
            question = go("run", workflow="work", inputs={"count": count, "pause": True})[
                "waiting"
            ][0]["id"]
            result = resume_on_edged(daemon, lambda: go("answer", question=question))
        else:
            result = measure(
                lambda: go("run", workflow="work", inputs={"count": count}), daemon.process.pid
            )
    finally:
        daemon.stop()
    return result | {"size": (folder / "state" / "edged.db").stat().st_size}


def resume_on_edged(daemon, answer):
    """The daemon loads open runs as it starts, so that load is timed here and added."""
    from edged.store import Store

    daemon.stop()
    with Store(daemon.site.parent / "state" / "edged.db") as store:
        loading = measure(lambda: [store.journal(row) for row in store.runs.open()])
    daemon.start()
    result = measure(answer, daemon.process.pid)
    return result | {"seconds": result["seconds"] + loading["seconds"]}


class State(TypedDict):
    items: Annotated[list, operator.add]


def on_langgraph(folder, shape, count):
    @contextmanager
    def saver(path):
        with closing(sqlite3.connect(path, check_same_thread=False)) as connection:
            connection.execute("PRAGMA synchronous = FULL")
            yield SqliteSaver(connection)

    names = SimpleNamespace(**vars(langgraph.graph) | vars(langgraph.types))
    return in_python(names, saver, folder, shape, count)


def on_python(folder, shape, count):
    return in_python(edged, edged.Store, folder, shape, count)


def in_python(lib, saver, folder, shape, count):
    """One program, on either library."""
    path = folder / "graph.db"
    config = {"configurable": {"thread_id": "t"}, "recursion_limit": 100_000}
    builder = lib.StateGraph(State).add_node("grow", lambda _: {"items": [ITEM]})
    if shape == "fan-out":
        sends = [lib.Send("grow", {}) for _ in range(count)]
        builder.add_conditional_edges(lib.START, lambda _: sends)
    else:
        builder.add_node("pause", lambda _: lib.interrupt("Go on?") and None)
        last = "pause" if shape == "resume" else lib.END
        builder.add_edge(lib.START, "grow")
        builder.add_conditional_edges(
            "grow", lambda state: "grow" if len(state["items"]) < count else last
        )

    def go(given):
        with saver(path) as checkpointer:
            graph = builder.compile(checkpointer)
            graph.get_state(config)  # makes its tables, as the daemon has by the time it is timed
            result = measure(lambda: outputs.append(graph.invoke(given, config, durability="sync")))
        assert len(outputs.pop()["items"]) == count
        return result

    outputs = []
    result = go({"items": []})
    result = go(lib.Command(resume="yes")) if shape == "resume" else result
    return result | {"size": path.stat().st_size}


def on_floor(folder, _shape, count):
    import apsw

    connection = apsw.Connection(str(folder / "floor.db"))
    connection.execute(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE steps (item)"
    ).fetchall()
    result = measure(
        lambda: [connection.execute("INSERT INTO steps VALUES (?)", [ITEM]) for _ in range(count)]
    )
    connection.close()
    return result | {"size": (folder / "floor.db").stat().st_size}


CASES = [
    ("loop", 1000, (on_edged, on_python, on_langgraph, on_floor)),
    ("loop", 10_000, (on_edged, on_floor)),  # LangGraph would write 10 GB
    ("fan-out", 1000, (on_edged, on_python, on_langgraph)),
    ("resume", 1000, (on_edged, on_python, on_langgraph)),
]


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--folder", type=Path)
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    results = defaultdict(list)
    for _ in range(options.rounds):
        for shape, count, sides in CASES:
            for side in sides:
                with tempfile.TemporaryDirectory(dir=options.folder) as folder:
                    results[shape, count, side.__name__[3:]].append(
                        side(Path(folder), shape, count)
                    )
    medians = {
        case: {key: statistics.median(one[key] for one in rounds) for key in rounds[0]}
        for case, rounds in results.items()
    }
    row = "{:16}{:11}{:>9}{:>9}{:>9}{:>10}{:>9}{:>17}".format
    print(row("", "", "total ms", "ms each", "x edged", "store MB", "x edged", "kB written each"))
    for (shape, count, side), one in medians.items():
        ours, seconds, size = medians[shape, count, "edged"], one["seconds"], one["size"]
        figures = [seconds * 1e3, seconds * 1e3 / count, seconds / ours["seconds"], size / 1e6]
        figures += [size / ours["size"], one["written"] / count / 1e3]
        print(row(f"{shape} {count:,}", side, *(f"{figure:.2f}" for figure in figures)))


if __name__ == "__main__":
    main()
