"""A line of one of the kernel's GPIO chips, through gpiod."""

import errno
import time
from collections import deque
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

import gpiod
from gpiod.line import Bias, Direction, Value

from edged.devices import ToolError
from edged_adapters.gpio.line import MAX_EDGES, Edge, GpioSettings

_BIAS = {
    "as-is": Bias.AS_IS,
    "disabled": Bias.DISABLED,
    "pull-up": Bias.PULL_UP,
    "pull-down": Bias.PULL_DOWN,
}


class KernelLine:
    def __init__(self, settings: GpioSettings, *, keep_level: bool):
        self._edges: deque[tuple[int, bool]] = deque(maxlen=MAX_EDGES)
        chip, offset = _find(settings.chip, settings.line)
        self._offset = offset
        with chip:
            info = chip.get_line_info(offset)
            wanted = gpiod.LineSettings(
                direction=Direction.OUTPUT if settings.direction == "output" else Direction.INPUT,
                active_low=settings.active_low,
                bias=_BIAS[settings.bias],
                output_value=_value(settings.safe == "active"),
                edge_detection=gpiod.line.Edge.BOTH if settings.edges else gpiod.line.Edge.NONE,
                debounce_period=timedelta(seconds=settings.debounce),
            )
            # Requesting an output drives it, so one that is driven already is first taken as it is.
            adopt = keep_level and info.direction == wanted.direction == Direction.OUTPUT
            first = gpiod.LineSettings(active_low=settings.active_low) if adopt else wanted
            try:
                self._request = chip.request_lines(
                    {offset: first}, consumer="edged", event_buffer_size=MAX_EDGES
                )
            except OSError as error:
                if error.errno != errno.EBUSY:
                    raise
                owner = info.consumer or "another program or a kernel driver"
                raise ToolError(
                    "owned", f"line {offset} of {chip.get_info().label} is held by {owner}"
                ) from None
        if adopt:
            wanted.output_value = self._request.get_value(offset)
            self._request.reconfigure_lines({offset: wanted})

    def get(self) -> bool:
        return self._request.get_value(self._offset) == Value.ACTIVE

    def set(self, active: bool) -> None:
        self._request.set_value(self._offset, _value(active))

    def edges(self) -> list[Edge]:
        while self._request.wait_edge_events(0):
            self._edges += [
                (event.timestamp_ns, event.event_type == event.Type.RISING_EDGE)
                for event in self._request.read_edge_events()
            ]
        now = time.monotonic_ns()
        return [Edge((now - moment) / 1e9, rising) for moment, rising in self._edges]

    def release(self) -> None:
        self._request.release()


def _value(active: bool) -> Value:
    return Value.ACTIVE if active else Value.INACTIVE


def _find(name: str, line: int | str) -> tuple[gpiod.Chip, int]:
    """With no `name`, whichever chip has a line of that name."""
    seen, found = [], []
    for path in [Path(name)] if name.startswith("/") else sorted(Path("/dev").glob("gpiochip*")):
        try:
            with gpiod.Chip(str(path)) as chip:
                info = chip.get_info()
                seen.append(f"{info.label} ({info.num_lines} lines)")
                if name in ("", info.label, info.name, str(path)):
                    with suppress(ValueError, FileNotFoundError):
                        found.append((path, chip.line_offset_from_id(line)))
        except OSError as error:
            seen.append(f"{path} ({error.strerror})")
    if len(found) > 1:
        raise ToolError("absent", f"{len(found)} chips have a line '{line}'; give one's 'chip'")
    if not found:
        which = f"no GPIO chip '{name}' with" if name else "no GPIO chip has"
        raise ToolError(
            "absent", f"{which} a line '{line}'; this board has {', '.join(seen) or 'none'}"
        )
    return gpiod.Chip(str(found[0][0])), found[0][1]
