"""A line of one of the kernel's GPIO chips, through gpiod."""

import errno
from pathlib import Path

import gpiod
from gpiod.line import Bias, Direction, Value

from edged.devices import ToolError
from edged_adapters.gpio.line import GpioSettings

_BIAS = {
    "as-is": Bias.AS_IS,
    "disabled": Bias.DISABLED,
    "pull-up": Bias.PULL_UP,
    "pull-down": Bias.PULL_DOWN,
}


class KernelLine:
    def __init__(self, settings: GpioSettings, *, keep_level: bool):
        self._offset = offset = settings.line
        with _find_chip(settings.chip) as chip:
            if offset >= (count := chip.get_info().num_lines):
                raise ToolError(
                    "absent", f"{settings.chip} has lines 0 to {count - 1}, not {offset}"
                )
            info = chip.get_line_info(offset)
            wanted = gpiod.LineSettings(
                direction=Direction.OUTPUT if settings.direction == "output" else Direction.INPUT,
                active_low=settings.active_low,
                bias=_BIAS[settings.bias],
                output_value=_value(settings.safe == "active"),
            )
            # Requesting an output drives it, so one that is driven already is first taken as it is.
            adopt = keep_level and info.direction == wanted.direction == Direction.OUTPUT
            first = gpiod.LineSettings(active_low=settings.active_low) if adopt else wanted
            try:
                self._request = chip.request_lines({offset: first}, consumer="edged")
            except OSError as error:
                if error.errno != errno.EBUSY:
                    raise
                owner = info.consumer or "another program or a kernel driver"
                raise ToolError(
                    "owned", f"line {offset} of {settings.chip} is held by {owner}"
                ) from None
        if adopt:
            wanted.output_value = self._request.get_value(offset)
            self._request.reconfigure_lines({offset: wanted})

    def get(self) -> bool:
        return self._request.get_value(self._offset) == Value.ACTIVE

    def set(self, active: bool) -> None:
        self._request.set_value(self._offset, _value(active))

    def release(self) -> None:
        self._request.release()


def _value(active: bool) -> Value:
    return Value.ACTIVE if active else Value.INACTIVE


def _find_chip(name: str) -> gpiod.Chip:
    seen = []
    for path in [Path(name)] if name.startswith("/") else sorted(Path("/dev").glob("gpiochip*")):
        try:
            chip = gpiod.Chip(str(path))
        except OSError as error:
            seen.append(f"{path} ({error.strerror})")
            continue
        info = chip.get_info()
        if name in (info.label, info.name, str(path)):
            return chip
        seen.append(info.label)
        chip.close()
    raise ToolError("absent", f"no GPIO chip '{name}'; this board has {', '.join(seen) or 'none'}")
