"""Decides whether the failure of a file or a program is the device's fault or edged's own."""

import errno
import re
from pathlib import Path

from edged.devices import INTERNAL, ToolError, mounts

READ_ALL = "its service needs the drop-in read-all.conf"

_GONE = {
    errno.ENOENT,
    errno.ENODEV,
    errno.ENXIO,
    errno.ESRCH,
    errno.EIO,
    errno.EREMOTEIO,
    errno.ETIMEDOUT,
    errno.ESTALE,
    errno.ENOTCONN,
    errno.EHOSTDOWN,
}
_EDGED_ERRNOS = {
    errno.EACCES,
    errno.EPERM,
    errno.EROFS,
    errno.EMFILE,
    errno.ENFILE,
    errno.ENOMEM,
    errno.EISDIR,
    errno.ENOTDIR,
    errno.ELOOP,
    errno.ENAMETOOLONG,
}
# Programs run with LANG=C.UTF-8, so these words do not change with the board's language.
_LACKED_ACCESS = re.compile(
    r"Permission denied|Operation not permitted|Access denied|[Aa]uthentication required"
    r"|Too many open files|Cannot allocate memory|Failed to connect to (\w+ scope )?bus"
    r"|no new privileges|ModuleNotFoundError"
)
# At the start of a line, so that a log that the program only quotes does not count.
_BUG_IN_SCRIPT = re.compile(
    r"^(Name|Syntax|Indentation|Tab|Attribute|Type|Import|UnboundLocal|Reference)Error\b"
    r"|^\S+: (-c: )?(line )?\d+: (syntax error|bad substitution|\S+: (unbound|parameter not set))"
    r"|^\S+: (\d+: )?(can't open file|cannot open \S+\.sh)",
    re.MULTILINE | re.IGNORECASE,
)
_SANDBOXED = "Read-only file system"
_NOT_RUN = (126, 127)
"""How a shell, env and the dynamic loader say that a program could not be started."""
_PROCESS_FINDERS = {"pgrep", "pidof", "pkill", "ps", "killall", "fuser", "lsof"}
_OF_A_PROCESS = re.compile(r"/proc/\d+(/|$)")
_HIDDEN = "other users' processes are hidden from edged; take ProtectProc= out of its unit"


def of_file(error: OSError, path: str) -> ToolError:
    code, cause = "bad_reply", error.strerror
    if error.errno == errno.ENOENT and _OF_A_PROCESS.match(path) and _processes_are_hidden():
        code, cause = INTERNAL, _HIDDEN
    elif error.errno in _EDGED_ERRNOS:
        code = INTERNAL
    elif error.errno in _GONE:
        code = "absent"
    elif error.errno == errno.EBUSY:
        code = "owned"
    return ToolError(code, f"{path}: {cause}", sent=False)


def of_program(code: str, program: str, status: int, output: str, quoted: str) -> ToolError:
    """The error for a non-zero exit status. It shows a fault only if the program could check."""
    message = f"{program} exited with status {status}: {quoted}"
    if _is_blind(program):
        return ToolError(code, f"{message}; {_HIDDEN}", at_fault=False)
    return ToolError(code, message, at_fault=status > 0 and _got_to_work(status, output))


def refuse_unless_it_worked(
    program: str, status: int, output: str, quoted: str, *, writes: bool
) -> None:
    """For a step that takes any status: raise if this one says nothing of the program's job."""
    # A stop script often kills its own shell. A reading from a killed program is worthless.
    ended = status > 0 or writes
    if ended and _got_to_work(status, output) and not _is_blind(program):
        if _SANDBOXED not in _end_of(output):
            return
        quoted += "; if edged's sandbox is the cause, see the drop-in scripts.conf"
    raise ToolError(INTERNAL, of_program(INTERNAL, program, status, output, quoted).message)


def _got_to_work(status: int, output: str) -> bool:
    broken = lacked_access(output) or _BUG_IN_SCRIPT.search(_end_of(output))
    return status not in _NOT_RUN and not broken


def _is_blind(program: str) -> bool:
    return Path(program).name in _PROCESS_FINDERS and _processes_are_hidden()


def lacked_access(output: str) -> bool:
    """Whether the end of a program's output says that it lacked a permission or a resource."""
    return bool(_LACKED_ACCESS.search(_end_of(output)))


def _end_of(output: str) -> str:
    return "\n".join(output.strip().splitlines()[-3:])


def refuse_hidden_processes() -> None:
    """Raise if a process that cannot be found may be running all the same."""
    if _processes_are_hidden():
        raise ToolError(INTERNAL, _HIDDEN, sent=False)


def refuse_hidden_path(path: str) -> None:
    """Raise if a path that cannot be found may exist all the same, outside edged's sandbox."""
    mount = mounts.holding(mounts.read("self"), Path(path).resolve())
    if mount and re.search(r"/systemd-private-|^/systemd/inaccessible", mount.root):
        raise ToolError(INTERNAL, f"{mount.point} is hidden from edged; {READ_ALL}", sent=False)


def _processes_are_hidden() -> bool:
    try:
        return not Path("/proc/1/stat").read_bytes()
    except OSError as error:
        return error.errno in (errno.ENOENT, errno.EACCES, errno.EPERM)
