"""Marking a method as an operation, and calling one by name with parameters that came as JSON."""

import functools
import inspect
import typing
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Concatenate, ParamSpec, TypeAlias, TypeVar

import msgspec
from msgspec import Struct, structs

from edged.control.principals import Principal, Right
from edged.core.data import Values
from edged.core.errors import Invalid
from edged.views.events import AnyEvent

Owner = TypeVar("Owner")
Result = TypeVar("Result")
Params = ParamSpec("Params")
Method: TypeAlias = Callable[Concatenate[Owner, Principal, Params], Awaitable[Result]]

EventSink: TypeAlias = Callable[[AnyEvent], Awaitable[None]]


def operation(
    right: Right, *, may_wait: bool = False
) -> Callable[[Method[Owner, Params, Result]], Method[Owner, Params, Result]]:
    """The method is offered by every transport, and refuses a principal that lacks `right`.

    With `may_wait`, it can be left at the broker for a board that is offline. It must then be safe
    to receive late, and twice.
    """

    def decorate(method: Method[Owner, Params, Result]) -> Method[Owner, Params, Result]:
        @functools.wraps(method)
        async def guarded(
            owner: Owner, who: Principal, /, *args: Params.args, **kwargs: Params.kwargs
        ) -> Result:
            who.require(right)
            return await method(owner, who, *args, **kwargs)

        vars(guarded).update(right=right, may_wait=may_wait)
        return guarded

    return decorate


@dataclass(frozen=True)
class Operation:
    """Its method's signature is the schema of its parameters."""

    right: Right
    method: Callable[..., Awaitable[object]]
    may_wait: bool = False

    @property
    def only_looks(self) -> bool:
        return self.right in (Right.VIEW, Right.INSPECT)

    @functools.cached_property
    def streams(self) -> bool:
        """Whether it sends events before it returns, and so may take any length of time."""
        return "send" in inspect.signature(self.method).parameters

    async def call(
        self, control: object, who: Principal, params: Values, send: EventSink | None = None
    ) -> object:
        try:
            parsed = structs.asdict(msgspec.convert(params, self._schema))
        except msgspec.ValidationError as error:
            raise Invalid(str(error)) from error
        return await self.method(control, who, *([send] if self.streams else []), **parsed)

    @functools.cached_property
    def _schema(self) -> type[Struct]:
        hints = typing.get_type_hints(self.method, include_extras=True)
        fields = [
            (name, hints[name], msgspec.NODEFAULT if one.default is one.empty else one.default)
            for name, one in inspect.signature(self.method).parameters.items()
            if name not in ("self", "who", "send")
        ]
        return msgspec.defstruct("Parameters", fields, kw_only=True, forbid_unknown_fields=True)


def operations_of(owner: type) -> dict[str, Operation]:
    """By name. The method `thread_copy` is the operation `thread.copy`."""
    return {
        name.replace("_", "."): Operation(method.right, method, method.may_wait)
        for name, method in vars(owner).items()
        if hasattr(method, "right")
    }
