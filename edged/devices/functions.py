"""Users' Python: loading what a file names, and making a tool of a function."""

import asyncio
import contextvars
import functools
import importlib
import importlib.util
import inspect
import sys
import typing
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

import msgspec

from edged.core.clock import format_duration
from edged.core.data import Json, Values, as_text, digest, plain
from edged.core.errors import Invalid, ToolError, suggest
from edged.core.tools import Effect, ToolSpec
from edged.devices.adapter import Adapter, Context, Tool
from edged.devices.bus import BusThread
from edged.devices.pools import current_tool
from edged.syntax import Name, overlay


def load_python(name: Name) -> Any:
    """Import the Python module or object that a YAML file names, and return it.

    Args:
        name: `package.module` or `file.py`, optionally followed by `:attribute`. A file's path is
            relative to the YAML file.

    Raises:
        Invalid: The import failed, or the attribute is missing.
    """
    where, _, attribute = name.partition(":")
    try:
        if where.endswith(".py"):
            path = overlay.resolve(where, name.place.file)
            module, source = _load_file(path.resolve())
            overlay.note_read(path, source)
        else:
            module = importlib.import_module(where)
        return getattr(module, attribute) if attribute else module
    except (Exception, SystemExit) as error:
        message = f"cannot load '{name}': {type(error).__name__}: {error}"
        raise Invalid(message, place=name.place) from error


@functools.cache
def _load_file(path: Path) -> tuple[ModuleType, bytes]:
    """The module, and the source that it was made from. The file may since have changed."""
    spec = importlib.util.spec_from_file_location(f"edged_site_{digest(str(path))[:8]}", path)
    assert spec is not None
    source = path.read_bytes()
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    exec(compile(source, path, "exec", dont_inherit=True), vars(module))
    return module, source


class FunctionTool:
    """A Python function as a tool. `@edged.tool` makes one.

    Args:
        function: A plain or `async` function. Its annotations become the schemas of its arguments,
            and the first line of its docstring becomes its description.
        effect: `read`, `idempotent` or `unrepeatable`.
        timeout: The default time limit, in seconds.
        resource: The name of the argument that says what it acts on.

    Raises:
        Invalid: `effect` is unknown, or `resource` is not an argument of the function.
    """

    def __init__(
        self,
        function: Callable[..., Any],
        effect: Effect,
        timeout: float,
        resource: str | None = None,
    ):
        if effect not in typing.get_args(Effect):
            raise Invalid(f"a tool's effect is read, idempotent or unrepeatable, not {effect!r}")
        self.function = function
        hints = typing.get_type_hints(function, include_extras=True)
        args = {}
        for name, parameter in inspect.signature(function).parameters.items():
            args[name] = msgspec.json.schema(hints.get(name, Any))
            if parameter.default is not parameter.empty:
                args[name]["default"] = plain(parameter.default)
        if resource and resource not in args:
            name = function.__name__
            raise Invalid(f"{name} has no argument '{resource}'{suggest(resource, args)}")
        self._hints = hints
        description = inspect.cleandoc(function.__doc__ or "").partition("\n")[0]
        self.spec = ToolSpec(
            name=function.__name__,
            effect=effect,
            description=description,
            args=args,
            resource=resource,
        )
        self._timeout = timeout

    def bind(self, thread: BusThread) -> Tool:
        """Return it as a `Tool`. If the function is not `async`, it will run on `thread`."""
        return Tool(self.spec, functools.partial(self._run, thread), self._timeout)

    async def _run(self, thread: BusThread, args: Values, timeout: float) -> Json:
        typed = {
            name: msgspec.convert(arg, self._hints.get(name, Any)) for name, arg in args.items()
        }
        call = functools.partial(self.function, **typed)
        if not inspect.iscoroutinefunction(self.function):
            in_context = functools.partial(contextvars.copy_context().run, call)
            return await thread.run(in_context, timeout, f"{self.spec.name} {as_text(args)}")
        token = current_tool.set(self.function)
        try:
            async with asyncio.timeout(timeout):
                return await call()
        except TimeoutError:
            raise ToolError("timeout", f"no result after {format_duration(timeout)}") from None
        finally:
            current_tool.reset(token)


class Functions(Adapter):
    """An adapter whose tools are Python functions. The plain ones share one thread.

    Args:
        functions: The tools.
        wiring: Text that identifies the physical device. See `Adapter.wiring`.
        context: The `Context` that the adapter was given.
    """

    def __init__(self, functions: Iterable[FunctionTool], wiring: str, context: Context):
        super().__init__(None, context)
        self._wiring = wiring
        self._thread = BusThread(context.name)
        self._tools = [function.bind(self._thread) for function in functions]

    @property
    def wiring(self) -> str:
        """The text that was given to the constructor."""
        return self._wiring

    def tools(self) -> Sequence[Tool]:
        """Return one `Tool` for each function."""
        return self._tools

    async def close(self) -> None:
        """End the thread that the functions run on."""
        self._thread.close()
