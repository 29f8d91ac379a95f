"""The adapter contract. An adapter imports nothing else from edged."""

from edged.core.clock import Clock, spell
from edged.core.data import Json, Values, shorten
from edged.core.errors import Invalid, ToolError
from edged.core.tools import ToolSpec
from edged.devices.adapter import Adapter, Context, Exchange, Reply, Tool
from edged.devices.board import Power, read_power
from edged.devices.bus import BusThread
from edged.devices.functions import Functions, FunctionTool, load_python
from edged.files import Duration, Name, Pattern, Spec, Text, seconds

__all__ = [
    "Adapter",
    "BusThread",
    "Clock",
    "Context",
    "Duration",
    "Exchange",
    "FunctionTool",
    "Functions",
    "Invalid",
    "Json",
    "Name",
    "Pattern",
    "Power",
    "Reply",
    "Spec",
    "Text",
    "Tool",
    "ToolError",
    "ToolSpec",
    "Values",
    "load_python",
    "read_power",
    "seconds",
    "shorten",
    "spell",
]
