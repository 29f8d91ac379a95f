"""What the command line needs of a daemon, however it reaches one."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import TypeVar

import msgspec

from edged.core.data import Json, Values
from edged.core.errors import Refused
from edged.views.events import AnyEvent, decode_event
from edged.views.runs import RunDetail

View = TypeVar("View")


def as_view(result: Json, view: type[View]) -> View:
    try:
        return msgspec.convert(result, view)
    except msgspec.ValidationError as error:
        message = f"the daemon's answer cannot be read ({error}); after an upgrade, restart it"
        raise Refused(message) from error


class DaemonClient(ABC):
    @abstractmethod
    def call(
        self, method: str, on_event: Callable[[Values], object] | None = None, /, **params: Json
    ) -> Json:
        """A method's result, as JSON. Parameters that are None are left out."""

    def fetch(self, view: type[View], method: str, /, **params: Json) -> View:
        """A method's result, as a view."""
        return as_view(self.call(method, **params), view)

    def follow(self, on_event: Callable[[AnyEvent], object], /, **params: Json) -> RunDetail:
        ended = self.call("follow", lambda event: on_event(decode_event(event)), **params)
        return as_view(ended, RunDetail)
