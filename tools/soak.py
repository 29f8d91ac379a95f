"""Kill a running daemon at random, again and again, and count what the device felt.

    python tools/soak.py --kills 1000

A controller behind a pty doses numbered batches, taking 10 ms over each. edged drives it from a
loop, a fan-out and a subgraph. LangGraph, with its SQLite saver and durability="sync", drives the
same controller from a loop. Each is forked from a process that has its imports loaded, so that a
restart is quick, and each kill is a real SIGKILL.
"""

import argparse
import contextlib
import itertools
import json
import multiprocessing
import os
import random
import sys
import tempfile
import threading
import time
import tty
from collections import Counter
from pathlib import Path

BATCHES = 12
ACTING = 0.010

SITE = r"""
version: 1
devices:
  controller:
    adapter: uart
    port: controller.tty
    late: 100ms
    commands:
      dose:
        effect: unrepeatable
        args: {batch: {type: string}}
        send: "DOSE {{ batch }}\n"
        expect: 'OK\n'
        timeout: 300ms
workflows: {looping: {}, fanning: {}, nesting: {}, careful: {}}
policy: {rules: [{tools: controller.dose, action: allow}]}
"""
HEADER = "version: 1\nname: soak\ndevices: {controller: uart}\ninputs: {job: {type: string}}\n"
LOOP = f"""
state: {{sent: {{type: integer, default: 0, reduce: add}}}}
start: dose
nodes:
  dose:
    call: controller.dose
    with: {{batch: "{{{{ inputs.job }}}}/{{{{ state.sent }}}}"}}
    set: {{sent: 1}}
    next: more
    on_doubt: {{set: {{sent: 1}}, next: more}}
  more: {{next: [{{when: state.sent < {BATCHES}, to: dose}}, {{to: finished}}]}}
  finished: {{end: done}}
"""
FAN_OUT = f"""
start: dose
nodes:
  dose:
    for_each: "{{{{ range({BATCHES}) }}}}"
    call: controller.dose
    with: {{batch: "{{{{ inputs.job }}}}/{{{{ item }}}}"}}
    next: finished
    on_doubt: finished
  finished: {{end: done}}
"""
NESTED = """
start: both
nodes:
  both:
    for_each: [a, b]
    graph: looping
    with: {job: "{{ inputs.job }}{{ item }}"}
    next: finished
  finished: {end: done}
"""
WORKFLOWS = {
    "looping": LOOP,
    "fanning": FAN_OUT,
    "nesting": NESTED,
    "careful": LOOP.replace(
        "    on_doubt: {set: {sent: 1}, next: more}\n", ""
    ),  # waits for a person
}


class Controller:
    def __init__(self, folder):
        self.doses = Counter()
        self.dosed = threading.Event()
        self._master, self._slave = os.openpty()
        tty.setraw(self._slave)
        (folder / "controller.tty").symlink_to(os.ttyname(self._slave))
        threading.Thread(target=self._serve, daemon=True).start()

    def _serve(self):
        with os.fdopen(self._master, "r+b", buffering=0) as wire:
            for request in wire:
                self.doses[request.decode().split()[1]] += 1
                self.dosed.set()
                time.sleep(ACTING)
                wire.write(b"OK\n")

    def repeated(self):
        return sum(count - 1 for count in self.doses.values())


def spawner(preload):
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(preload)
    return context


def kill_at_random(process, controller, rng):
    """One kill in five lands during start-up and recovery, and the rest among the doses."""
    controller.dosed.clear()
    if rng.random() < 0.8:
        controller.dosed.wait(2)
    time.sleep(rng.uniform(0, 0.1))
    process.kill()
    process.join()


def serve(site):
    from edged.cli import cli

    os.dup2(os.open(site.with_name("daemon.log"), os.O_WRONLY | os.O_CREAT | os.O_APPEND), 2)
    cli(["serve", "-c", str(site)])


def soak_edged(folder, kills, rng):
    from edged.core.errors import Refused
    from edged.transports.socket.client import Client

    site, controller = folder / "edged.yaml", Controller(folder)
    site.write_text(SITE)
    for name, text in WORKFLOWS.items():
        (folder / f"{name}.yaml").write_text(HEADER + text)
    context, jobs, acknowledged = spawner(PRELOAD), itertools.count(), set()

    def ask(method, **params):
        with Client(folder / "state" / "edged.sock") as client:
            return client.call(method, **params)

    def operate(stop):
        """Keep work queued, and resolve doubts by looking at the device, as a person would."""
        while not stop.wait(0.02):
            with contextlib.suppress(Refused):
                status = ask("status")
                for doubt in status["doubts"]:
                    time.sleep(2 * ACTING)
                    ask(
                        "resolve",
                        run=doubt["run"],
                        happened=doubt["args"]["batch"] in controller.doses,
                    )
                if sum(status["runs"].values()) < 2:
                    inputs = {"job": f"job{next(jobs)}"}
                    acknowledged.add(
                        ask("run", workflow=rng.choice(list(WORKFLOWS)), inputs=inputs)["id"]
                    )

    operator = threading.Thread(target=operate, args=[stop := threading.Event()])
    operator.start()
    for _ in range(kills):
        (daemon := context.Process(target=serve, args=[site])).start()
        kill_at_random(daemon, controller, rng)
    stop.set()
    operator.join()

    (daemon := context.Process(target=serve, args=[site])).start()
    try:
        while True:
            with contextlib.suppress(Refused):
                if not sum(ask("status")["runs"][state] for state in ("queued", "running")):
                    break
            time.sleep(0.1)
        runs = [ask("show", run=run["id"]) for run in ask("runs", limit=10_000)]
    finally:
        daemon.terminate()
        daemon.join()
    calls = [call for run in runs for call in run["calls"]]
    intents = {call["args"]["batch"] for call in calls if "authority" in call}
    confirmed = {call["args"]["batch"] for call in calls if call["status"] == "ok"}
    return {
        "kills": kills,
        "doses": controller.doses.total(),
        "repeated": controller.repeated(),
        "unrecorded": len(controller.doses.keys() - intents),
        "recorded but never sent": len(confirmed - controller.doses.keys()),
        "in doubt": sum(call["status"] == "doubt" for call in calls),
        "runs lost": len(acknowledged - {run["id"] for run in runs}),
        "runs": dict(Counter(map(fate, runs))),
    }


def fate(run):
    """`interlocked` is a run that was refused its tool while another run's call was in doubt."""
    return (
        run["error"]["code"]
        if run["error"]
        else run["outcome"] or run["waiting_for"] or run["status"]
    )


def langgraph_loop(folder):
    import sqlite3
    from typing import TypedDict

    import serial
    from langgraph.checkpoint.sqlite import SqliteSaver
    from langgraph.graph import START, StateGraph

    class State(TypedDict):
        sent: int

    port = serial.Serial(str(folder / "controller.tty"), timeout=5)

    def dose(state):
        port.write(f"DOSE {state['sent']}\n".encode())
        port.readline()
        return {"sent": state["sent"] + 1}

    saver = SqliteSaver(sqlite3.connect(folder / "langgraph.db", check_same_thread=False))
    graph = (
        StateGraph(State)
        .add_node(dose)
        .add_edge(START, "dose")
        .add_edge("dose", "dose")
        .compile(saver)
    )
    config = {"configurable": {"thread_id": "soak"}, "recursion_limit": 10**9}
    graph.invoke(None if graph.get_state(config).values else {"sent": 0}, config, durability="sync")


def soak_langgraph(folder, kills, rng):
    controller, context = Controller(folder), spawner(PRELOAD)
    for _ in range(kills):
        (process := context.Process(target=langgraph_loop, args=[folder])).start()
        kill_at_random(process, controller, rng)
    return {"kills": kills, "doses": controller.doses.total(), "repeated": controller.repeated()}


PRELOAD = [
    "edged.cli",
    "edged.daemon",
    "edged_adapters.uart",
    "langgraph.graph",
    "langgraph.checkpoint.sqlite",
]


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--kills", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--encrypted", action="store_true", help="and leave LangGraph out")
    options = parser.parse_args()
    results = {}
    for name, soak in [("edged", soak_edged), ("langgraph", soak_langgraph)][
        : 2 - options.encrypted
    ]:
        with tempfile.TemporaryDirectory() as folder:
            if options.encrypted:
                Path(folder, "edged.store-key").write_text("a key for the soak")
                os.environ["CREDENTIALS_DIRECTORY"] = folder
            results[name] = soak(Path(folder), options.kills, random.Random(options.seed))
            for file in Path(folder).rglob("edged.db"):
                results[name]["encrypted"] = not file.read_bytes().startswith(b"SQLite")
    print(json.dumps(results, indent=2))
    ours = results["edged"]
    faults = ("repeated", "unrecorded", "recorded but never sent", "runs lost")
    sys.exit(
        any(ours[fault] for fault in faults)
        or not ours["runs"].keys() <= {"done", "doubt", "interlocked"}
    )


if __name__ == "__main__":
    main()
