"""The daemon's status as lines for a person: the watches at a glance, and then the rest."""

from collections import Counter
from collections.abc import Iterator, Sequence

import click
from msgspec import structs

from edged.core.clock import format_duration
from edged.core.data import call_text, printable, shorten
from edged.views.status import Incident, Phase, Status, WatchStatus
from edged.views.terminal import line, waiting_lines

_WORST_FIRST: dict[Phase, str] = {
    "failing": "red",
    "stuck": "red",
    "unknown": "red",
    "repairing": "yellow",
    "queued": "yellow",
    "clearing": "yellow",
    "muted": "yellow",
    "starting": "yellow",
    "healthy": "green",
}
_LONGEST_CAUSE = 300
_SHORTEST_DETAIL = 20


def status_lines(found: Status, width: int) -> Iterator[str]:
    """What a healthy watch has read is cut to fit `width`. A cause is not."""
    if found.watches:
        yield from _table(found.watches, width)
        yield ""
    yield from _attention(found)
    yield from _daemon(found)


def _table(watches: Sequence[WatchStatus], width: int) -> Iterator[str]:
    watches = sorted(watches, key=lambda one: list(_WORST_FIRST).index(one.state))
    rows = [("WATCH", "STATE", "SAMPLED"), *map(_cells, watches)]
    sizes = [max(map(len, column)) + 2 for column in zip(*rows, strict=True)]
    heading, *padded = ([*map(str.ljust, row, sizes)] for row in rows)
    yield "".join(heading) + "DETAIL"
    for watch, (name, state, age) in zip(watches, padded, strict=True):
        room = max(width - sum(sizes), _SHORTEST_DETAIL)
        detail = shorten(watch.detail, _LONGEST_CAUSE) or shorten(watch.reading, room)
        state = click.style(state, fg=_WORST_FIRST[watch.state], bold=watch.state != "healthy")
        yield f"{name}{state}{age}{printable(' '.join(detail.split()))}".rstrip()
    counts = ", ".join(f"{n} {state}" for state, n in Counter(one.state for one in watches).items())
    yield f"{len(watches)} {'watch' if len(watches) == 1 else 'watches'}: {counts}"


def _cells(watch: WatchStatus) -> tuple[str, str, str]:
    """Trouble is in capitals, so that it shows without colour too."""
    state = watch.state.upper() if _WORST_FIRST[watch.state] == "red" else watch.state
    age = "never" if watch.age is None else f"{format_duration(round(watch.age))} ago"
    return printable(watch.workflow), state, age


def _attention(found: Status) -> Iterator[str]:
    watches = {one.workflow: one for one in found.watches}
    for one in found.incidents:
        yield line("incident", _incident(one, watches.get(one.workflow)), "red")
    yield from (line("warning", warning, "red") for warning in _warnings(found) if warning)
    for wait in (*found.approvals, *found.questions):
        yield from waiting_lines(wait, str(wait.run))
    for doubt in found.doubts:
        if doubt.cause:
            yield line("doubt", f"{call_text(doubt.tool, doubt.args)}: {doubt.cause}")
        yield from waiting_lines(doubt, str(doubt.run))


def _incident(incident: Incident, watch: WatchStatus | None) -> str:
    since = incident.opened[:19].replace("T", " ")
    text = f"{incident.id} of {incident.workflow}, since {since} UTC"
    if watch and not watch.repairs:
        return f"{text}; it has no repair"
    if incident.run:
        text += f"; run {incident.run}: {incident.outcome}"
    if watch and watch.gave_up:
        text += f"\nits run gave up, and `again` is not set; `edged run {watch.workflow}` retries"
    return text


def _daemon(found: Status) -> Iterator[str]:
    store, model = found.store, found.model
    yield line("edged", f"{found.version}, process {found.pid}, {found.site}")
    if version := found.site_version:
        source = {"files": "its own files", "deploy": "a deploy", "rollback": "a rollback"}
        text = f"version {version.no} ({version.name}), from {source[version.origin]}"
        if version.origin != "files":
            text += f" by {version.by}" + "; it is on trial" * (version.stage == "trial")
        yield line("site", text)
    yield line("store", f"{store.path}, {store.bytes / 1e6:.1f} MB")
    yield line(
        "model", f"{model.name}: {model.state}" if model else "none: decisions go by rules alone"
    )
    for device in found.devices:
        notes = [
            device.wiring,
            "simulated" if device.simulated else None,
            device.held_by and f"held by run {device.held_by}",
            device.problem,
        ]
        text = f"{device.name}: {', '.join(filter(None, notes))}"
        yield line("device", text, "yellow" if device.problem else None)
    watched = {one.workflow for one in found.watches}
    if not found.workflows:
        yield line("workflows", "none")
    elif others := [one.name for one in found.workflows if one.name not in watched]:
        yield line("workflows", f"{', '.join(others)} (not watched)")
    counts = structs.asdict(found.runs)
    yield line("runs", ", ".join(f"{count} {state}" for state, count in counts.items()))
    for queued in found.queued:
        yield line("queued", f"run {queued.run} of {queued.workflow}, behind run {queued.behind}")


def _warnings(found: Status) -> Iterator[str | None]:
    yield from (f"{one.about}: {one.cause}" for one in found.problems)
    if (change := found.site_change) and change.is_settled:
        yield f"version {change.no} ({change.name}) was {change.stage}: {change.reason}"
    if found.log_dropped:
        yield f"{found.log_dropped:,} line(s) of its log were dropped"
    for one in found.notify:
        if one.refused:
            yield f"{one.name} refused {one.refused} notification(s): {one.refusal}"
        if one.problem:
            yield f"{one.waiting} notification(s) wait for {one.name}: {one.problem}"
    yield found.store.problem
    if found.store.reserve_spent:
        yield "the disk is full or nearly so, and the store has no reserve"
    if found.store.lost:
        yield f"writes are refused until `edged acknowledge`: {found.store.lost}"
    if found.model:
        yield found.model.problem
    if found.maintenance:
        yield f"writes are held for maintenance, {found.maintenance}"
    yield from (f"{tool} is switched off {note}" for tool, note in found.disabled.items())
