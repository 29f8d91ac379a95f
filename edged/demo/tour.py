"""The demo's script. It drives the daemon over its socket, as any client would."""

import shutil
import signal
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import click

from edged.core.errors import ModelError, Refused
from edged.demo import commands
from edged.demo.plant import FAULTS, Plant
from edged.demo.process import Daemon
from edged.model import libraries
from edged.model.files import hub
from edged.views import terminal
from edged.views.events import AnyEvent, Called, StatusChanged
from edged.views.runs import RunDetail, RunSummary
from edged.views.terminal import line
from edged.views.waits import Approval

_SITE = Path(__file__).with_name("edged.yaml")

_NEXT = """
Try next:
  edged demo --fault airlock       another fault, and so another choice (or: leak)
  edged demo --says "your words"   describe the fault yourself
  edged demo --no-model            rules alone: it escalates, and resets nothing
  edged demo --stay                keep the daemon running, and try the other commands
"""


def run_demo(fault: str, says: str | None, *, with_model: bool, stay: bool) -> None:
    with_model = with_model and _get_model()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="edged-demo-")))
        site = folder / "edged.yaml"
        site.write_text(_SITE.read_text() + "\nmodel: {name: default}\n" * with_model)
        plant = Plant(
            folder, replace(FAULTS[fault], words=" ".join(says.split())) if says else FAULTS[fault]
        )
        stack.callback(plant.close)
        daemon = Daemon(site)
        stack.callback(daemon.stop)
        real = "daemon, store and model are" if with_model else "daemon and store are"
        click.echo(f"A cooling loop is overheating. Its devices are simulated; the {real} real.\n")
        daemon.start()
        _Tour(daemon, plant).go()
        if fault == "hung" and not says:  # someone who is trying other faults has seen the rest
            commands.show_why(site, with_model=with_model)
            if with_model:
                commands.show_do(site, plant)
        if stay:
            _stay(site)
        else:
            click.echo(_NEXT.replace("edged", command_name()), nl=False)


def _get_model() -> bool:
    try:
        libraries.require_llama()
    except ModelError as error:
        click.echo(f"The demo uses rules alone, because {error}.\n", err=True)
        return False
    try:
        for name in hub.parts_of("default"):
            hub.pull(name, lambda text: click.echo(f"{text} (needed once)", err=True))
    except ModelError as error:
        raise ModelError(f"{error}. `edged demo --no-model` needs none") from error
    return True


def command_name() -> str:
    """How the user can call edged: under `make demo` it is not on the PATH."""
    return (
        "edged"
        if shutil.which("edged")
        else sys.argv[0]
        if Path(sys.argv[0]).name == "edged"
        else "python -m edged"
    )


def _stay(site: Path) -> None:
    click.echo(f"\nThe daemon is still running. In another terminal:\n  export EDGED_CONFIG={site}")
    for command in (
        "status",
        "runs",
        "audit",
        "tools",
        "call controller.temperature",
        "call controller.reset",
        "do 'how hot is it?'",
    ):
        click.echo(f"  {command_name()} {command}")
    click.echo("Press Ctrl-C here to finish.")
    with suppress(KeyboardInterrupt):
        signal.pause()


class _Tour:
    def __init__(self, daemon: Daemon, plant: Plant):
        self._daemon, self._plant = daemon, plant
        self._printer = terminal.EventPrinter()
        self._dead = False
        self._untold = ""
        self._kills = 0
        self._fan_is_on = False
        plant.before_reply = lambda: self._kill(
            f"the controller has {plant.commands[-1]}, and its OK is not back yet"
        )

    def go(self) -> None:
        with self._daemon.client() as client:
            run_id = client.fetch(RunSummary, "run", workflow="cooling").id
        while (run := self._follow(run_id)).waiting_for == "approval":
            self._approve(run)
        click.echo("\n".join(terminal.result_lines(run)))
        self._plant.before_reply = lambda: None
        received = ", ".join(self._plant.commands) or "no command"
        click.echo(
            "\nCounted at the devices: "
            f"the fan relay closed {_times(self._plant.relay_levels.count('1'))}, and the "
            f"controller received {received}.\nThe daemon was killed {_times(self._kills)}. The "
            f"loop is at {self._plant.celsius} °C."
        )
        if run.status != "completed":
            raise Refused("the demo's run did not complete")

    def _follow(self, run: str) -> RunDetail:
        while True:
            with self._expecting_a_kill(), self._daemon.client() as client:
                found = client.follow(
                    self._see,
                    run=run,
                    after=self._printer.seq,
                    types=terminal.TYPES,
                    until="person",
                )
                if not self._dead:
                    self._tell_of_kill()
                    return found
            self._daemon.kill()  # only to reap it: the plant's thread may not have got that far
            self._dead = False
            self._daemon.start()

    @contextmanager
    def _expecting_a_kill(self) -> Iterator[None]:
        try:
            yield
        except Refused:
            if not self._dead:
                raise

    def _see(self, event: AnyEvent) -> None:
        # What came before the kill may only now have been read.
        if isinstance(event.data, StatusChanged) and event.data.crashed:
            self._tell_of_kill()
        self._printer(event)
        tool = event.data.tool if isinstance(event.data, Called) else None
        if self._fan_is_on and not self._kills and tool == "controller.temperature":
            self._kill("it waits to see whether the fan is enough")
        self._fan_is_on |= tool == "fan.write"

    def _kill(self, circumstances: str) -> None:
        self._dead, self._untold = True, circumstances
        self._kills += 1
        self._daemon.kill()

    def _tell_of_kill(self) -> None:
        if self._untold:
            click.echo(line("kill -9", f"the daemon, while {self._untold}", "red"))
        self._untold = ""

    def _approve(self, run: RunDetail) -> None:
        [request] = run.waiting
        assert isinstance(request, Approval)
        click.echo(line("approval", f"{request.tool} needs one. {request.why}", "yellow"))
        approved = True
        if sys.stdin.isatty() and sys.stdout.isatty():
            approved = click.confirm(line("", "Approve it?"), default=True)
        else:
            click.echo(line("", "There is no terminal to ask on, so the demo approves it."))
        with self._expecting_a_kill(), self._daemon.client() as client:
            client.call("approve" if approved else "deny", approval=request.id)


def _times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count} times")
