"""The errors edged raises on purpose. Each has a stable code and says what to do next."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Literal, NamedTuple

DeviceError = Literal["timeout", "absent", "owned", "rejected", "bad_reply", "interrupted"]
"""The codes of a `ToolError` that come from a device, and not from the gate."""

INTERNAL = "internal"
"""The code of a `ToolError` that is not the device's fault.

It means a bug in edged, an adapter or a tool, or a lack of something such as memory or a
permission.
"""

_INCONCLUSIVE = (INTERNAL, "bad_reply", "owned", "interrupted", "denied", "invalid")


class Place(NamedTuple):
    """A line of a file."""

    file: str
    line: int = 0

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file


class EdgedError(Exception):
    """The base class of every error that edged raises on purpose.

    Args:
        message: What went wrong and what to do next, for people.
        code: A stable word for programs to test. Each subclass has a default.
        place: The file and line that the error is about. It is put in front of the message.
    """

    code = "error"
    """A stable word for programs to test, such as `invalid` or `timeout`."""

    def __init__(self, message: str, *, code: str | None = None, place: Place | None = None):
        self.message = f"{place}: {message}" if place else message
        """The text for people. Its wording may change between releases."""
        self.code = code or self.code
        super().__init__(self.message)


class Invalid(EdgedError):
    """A file, a graph or a request is wrong, and nothing was done. Its code is `invalid`."""

    code = "invalid"


class Refused(EdgedError):
    """The request is valid, but cannot be carried out at present."""

    code = "refused"


class GraphError(EdgedError):
    """A running graph broke a rule. The run fails: no retry or error route applies."""

    code = "graph"


class InvalidUpdateError(GraphError):
    """A step's writes cannot be merged, as when two nodes replace one key."""

    code = "conflict"


class BudgetSpent(GraphError):
    """The run has used all of one of its budgets."""

    code = "budget"


class StoreError(EdgedError):
    """The store cannot be opened, read or written."""

    code = "store"


class ModelError(EdgedError):
    """The model could not be fetched, loaded or asked."""

    code = "model"


class ToolError(EdgedError):
    """A tool call failed at the device, or edged refused to make it.

    An adapter raises it with one of these codes:

    - `timeout`: the device did not answer in time.
    - `absent`: the device is not there.
    - `owned`: another program or a kernel driver is using it.
    - `rejected`: the device refused, and did nothing.
    - `bad_reply`: the device answered, but the answer cannot be understood.
    - `internal`: the failure is not the device's.

    edged itself adds `invalid`, `denied`, `limited`, `interlocked`, `declined`, `expired` and
    `interrupted`.

    Args:
        code: One of the codes above.
        message: What happened, for people.
        tool: The tool's full name. edged fills it in.
        sent: Pass False only if it is certain that nothing reached the device. Otherwise a failed
            unrepeatable write is in doubt, unless it was `rejected`.
        at_fault: Whether the error shows that the device is failing. Silence does, and an
            unreadable reply does not. By default it follows from `code`.
    """

    def __init__(
        self,
        code: str,
        message: str,
        *,
        tool: str = "",
        sent: bool = True,
        at_fault: bool | None = None,
    ):
        super().__init__(message, code=code)
        self.tool = tool
        self.sent = sent
        self.at_fault = code not in _INCONCLUSIVE if at_fault is None else at_fault


class InDoubt(ToolError):
    """An unrepeatable call may or may not have happened, so edged will not make it again.

    This follows a crash during the call, or a failure after something was sent to the device.
    """


@contextmanager
def located(place: Place) -> Iterator[None]:
    """Add a file and line to an `Invalid` raised by code that knows nothing about files."""
    try:
        yield
    except Invalid as error:
        raise Invalid(error.message, place=place) from error


def suggest(name: str, known: Iterable[str]) -> str:
    """Return the end of a message about an unknown name, to help the user correct it.

    Args:
        name: The unknown name.
        known: The valid names.

    Returns:
        Text such as `; did you mean 'modem'?`. If no name is close, it lists the valid ones.
    """
    import difflib

    names = sorted(known)
    if close := difflib.get_close_matches(name.strip().lower(), names, n=1):
        return f"; did you mean '{close[0]}'?"
    if not names:
        return "; there are none"
    return f"; expected one of: {', '.join(names[:20])}{', ...' if len(names) > 20 else ''}"
