"""Everything that an adapter needs. An adapter imports nothing else from edged."""

from edged.core.clock import Clock, format_duration
from edged.core.data import Json, Values, shorten
from edged.core.errors import INTERNAL, Invalid, ToolError, suggest
from edged.core.tools import ToolSpec
from edged.devices import ros_messages
from edged.devices.adapter import Adapter, Context, Exchange, Reply, Step, Tool, at_step
from edged.devices.binary import HEX, Layout, Payload
from edged.devices.board import Board, Disk, Power, Readings, hottest, read_memory, read_power
from edged.devices.bus import BusThread
from edged.devices.functions import Functions, FunctionTool, load_python
from edged.devices.ros import Ros
from edged.devices.simulation import Script, Simulated
from edged.syntax import (
    Duration,
    Expression,
    Match,
    Name,
    Pattern,
    Spec,
    Template,
    Text,
    program_path,
    seconds,
)

spell = format_duration
"""An earlier name of `format_duration`. Use that one in new code."""

__all__ = [
    "HEX",
    "INTERNAL",
    "Adapter",
    "Board",
    "BusThread",
    "Clock",
    "Context",
    "Disk",
    "Duration",
    "Exchange",
    "Expression",
    "FunctionTool",
    "Functions",
    "Invalid",
    "Json",
    "Layout",
    "Match",
    "Name",
    "Pattern",
    "Payload",
    "Power",
    "Readings",
    "Reply",
    "Ros",
    "Script",
    "Simulated",
    "Spec",
    "Step",
    "Template",
    "Text",
    "Tool",
    "ToolError",
    "ToolSpec",
    "Values",
    "at_step",
    "format_duration",
    "hottest",
    "load_python",
    "program_path",
    "read_memory",
    "read_power",
    "ros_messages",
    "seconds",
    "shorten",
    "spell",
    "suggest",
]
