"""Finds a process, and reads what it uses."""

import asyncio
import os
import re
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TypeVar

import psutil

from edged.devices import INTERNAL, Pattern, ToolError, Values, format_duration
from edged_adapters.host import failures
from edged_adapters.host.probes.files import open_regular
from edged_adapters.host.probes.prober import NO_OWNER, Counters, Prober, owner, percent

T = TypeVar("T")

_INTERPRETER = re.compile(r"(python|pypy|perl|ruby|node|lua|php)[\d.]*|(ba|da|a)?sh")
_MAX_REMEMBERED = 1000
_MAX_COMMAND_LINE = 8192
_POLL = 0.1
_NOT_RUNNING: Values = (
    {"running": False, "state": ""}
    | NO_OWNER
    | dict.fromkeys(("pid", "ppid", "uptime", "children", "threads", "memory", "total_memory"), 0)
    | dict.fromkeys(("memory_percent", "total_memory_percent"), 0)
    | dict.fromkeys(("cpu_percent", "total_cpu_percent"), 0)
)


async def process(prober: Prober, by: str, process: str, family: bool, timeout: float) -> Values:
    """CPU use is a share of what its threads could use, as in monit. So it is at most 100."""
    measure = partial(_measure, family=family)
    if not (pid := await find(prober, by, process, timeout)):
        return _NOT_RUNNING

    async def count() -> Counters:
        return (await _inspect(prober, pid, measure, timeout))[1]

    try:
        result, counters, threads = await _inspect(prober, pid, measure, timeout)
        rates = await prober.rates(("cpu", pid, family), counters, count)
    except psutil.NoSuchProcess:  # it has just ended, and another may have taken its place
        if await find(prober, by, process, timeout):
            raise ToolError("bad_reply", f"process {pid} was replaced while it was read") from None
        return _NOT_RUNNING
    cores = os.cpu_count() or 1
    return result | {
        "cpu_percent": min(100, percent(rates["own"], min(result["threads"], cores))),
        "total_cpu_percent": min(100, percent(rates["total"], min(threads, cores))),
    }


async def process_io(prober: Prober, by: str, process: str, timeout: float) -> Values:
    def transferred(found: psutil.Process) -> Counters:
        counters = found.io_counters()
        return {"disk_read": counters.read_bytes, "disk_write": counters.write_bytes}

    def files(found: psutil.Process) -> Values:
        # Asking with prlimit would need a capability of its own.
        limits = Path(f"/proc/{found.pid}/limits").read_text()
        most, count = re.search(r"Max open files +(\d+)", limits), found.num_fds()
        return {
            "open_files": count,
            "open_files_percent": percent(count, int(most[1]) if most else 0),
        }

    if pid := await find(prober, by, process, timeout):
        count = partial(_inspect, prober, pid, transferred, timeout)
        with suppress(psutil.NoSuchProcess):
            rates = await prober.rates(("io", pid), await count(), count)
            rounded = {name: round(rate) for name, rate in rates.items()}
            return await _inspect(prober, pid, files, timeout) | rounded
    raise ToolError("absent", "the process is not running")


async def find(prober: Prober, by: str, wanted: str, timeout: float) -> int | None:
    """The id of a live process. Of several that match, it is the oldest."""
    machine = prober.machine
    if by == "unit":
        pid = await prober.systemd.running_pid(wanted, timeout)
    elif by == "pidfile":
        pid = await _read_pidfile(prober, wanted, timeout)
    else:
        matches = partial(_is_named, wanted) if by == "name" else partial(_runs, Pattern(wanted))
        search = partial(_search, matches, prober.pids.pop((by, wanted), 0))
        pid = await machine.read_sensor(f"the search for {wanted}", search, timeout)
        if pid and len(prober.pids) < _MAX_REMEMBERED:
            prober.pids[by, wanted] = pid
    if pid and await machine.read_sensor(f"process {pid}", partial(_is_alive, pid), timeout):
        return pid
    failures.refuse_hidden_processes()
    return None


async def wait_for_end(prober: Prober, pid: int, timeout: float) -> None:
    read = partial(prober.machine.read_sensor, f"process {pid}", partial(_is_alive, pid), timeout)
    try:
        async with asyncio.timeout(timeout):
            while await read():
                await asyncio.sleep(_POLL)
    except TimeoutError:
        message = (
            f"process {pid} is still running after {format_duration(timeout)}, so no more was done"
        )
        raise ToolError("timeout", message) from None


async def _read_pidfile(prober: Prober, path: str, timeout: float) -> int:
    def read() -> bytes:
        try:
            with open_regular(path) as file:
                return file.read(100)
        except FileNotFoundError:
            return b"0"

    text = (await prober.machine.use_file(path, read, timeout)).decode(errors="replace")
    if not (found := re.match(r"\s*(\d{1,9})(\s|$)", text)):
        # The process may be running all the same, and must not be started a second time.
        raise ToolError("bad_reply", f"{path} holds no process id")
    return int(found[1])


async def _inspect(
    prober: Prober, pid: int, read: Callable[[psutil.Process], T], timeout: float
) -> T:
    try:
        work = lambda: read(psutil.Process(pid))  # noqa: E731
        return await prober.machine.read_sensor(f"process {pid}", work, timeout)
    except psutil.AccessDenied as error:
        message = f"edged may not look into process {pid}; {failures.READ_ALL}"
        raise ToolError(INTERNAL, message, sent=False) from error


def _measure(found: psutil.Process, *, family: bool) -> tuple[Values, Counters, int]:
    """Its readings, its CPU seconds, and the threads of all its family."""
    with found.oneshot():
        times, memory, threads = found.cpu_times(), found.memory_info().rss, found.num_threads()
        result = {
            "running": True,
            "pid": found.pid,
            "ppid": found.ppid(),
            "state": found.status(),
            "uptime": round(max(0, time.time() - found.create_time()), 1),
            "threads": threads,
            "memory": memory,
        } | owner(found.uids().real, found.gids().real)
    children, total_memory, total_time = 0, memory, sum(times[:4])
    for child in found.children(recursive=True) if family else ():  # which reads every process
        with suppress(psutil.NoSuchProcess), child.oneshot():
            total_memory += child.memory_info().rss
            total_time += sum(child.cpu_times()[:4])
            threads += child.num_threads()
            children += 1
    installed = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    result |= {
        "children": children,
        "total_memory": total_memory,
        "memory_percent": percent(memory, installed),
        "total_memory_percent": percent(total_memory, installed),
    }
    return result, {"own": times.user + times.system, "total": total_time}, threads


def _search(matches: Callable[[str, list[str]], bool], known: int) -> int:
    """`matches` takes a name and a command line. They are read directly, since psutil is slow."""

    def start_time(pid: int) -> float | None:
        with suppress(psutil.Error, FileNotFoundError, ProcessLookupError, PermissionError):
            name, line = _text_of(pid, "comm").rstrip("\n"), _text_of(pid, "cmdline").rstrip("\0")
            if matches(name, line.split("\0" if "\0" in line else " ")) and _is_alive(pid):
                return psutil.Process(pid).create_time()
        return None

    if known and start_time(known) is not None:
        return known
    found = [(began, pid) for pid in psutil.pids() if (began := start_time(pid)) is not None]
    return min(found)[1] if found else 0


def _text_of(pid: int, file: str) -> str:
    descriptor = os.open(f"/proc/{pid}/{file}", os.O_RDONLY)
    try:
        return os.read(descriptor, _MAX_COMMAND_LINE).decode(errors="replace")
    finally:
        os.close(descriptor)


def _is_alive(pid: int) -> bool:
    """A process whose first thread has ended shows as a zombie, though its others run on."""
    try:
        found = psutil.Process(pid)
        return found.status() != psutil.STATUS_ZOMBIE or found.num_threads() > 1
    except psutil.NoSuchProcess:
        return False


def _is_named(wanted: str, name: str, words: list[str]) -> bool:
    """By the kernel's name for it, by its program, or by the script that it interprets."""
    program, arguments = words[0].rpartition("/")[2], words[1:]
    if wanted in (name, program):
        return True
    if not _INTERPRETER.fullmatch(program) or "-c" in arguments[:1]:
        return False
    script = next((Path(one) for one in arguments if not one.startswith("-")), Path())
    return wanted in (script.name, script.stem)


def _runs(pattern: Pattern, name: str, words: list[str]) -> bool:
    """`edged run collector` must not be taken for the collector."""
    is_edged = any(one.rpartition("/")[2] == "edged" for one in words[:3])
    return not is_edged and bool(pattern.search(" ".join(words) or name))
