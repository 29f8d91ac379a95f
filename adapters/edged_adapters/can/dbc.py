"""Messages and signals by name, from a DBC file, through cantools."""

from pathlib import Path

import cantools.database as cantools
from cantools.database.errors import DecodeError, EncodeError, Error
from cantools.database.namedsignalvalue import NamedSignalValue

from edged.devices import ToolError, Values
from edged_adapters.can.wire import Filter, Frame


class Dbc:
    def __init__(self, path: Path):
        try:
            database = cantools.load_file(path, "dbc")
        except (OSError, Error) as error:
            raise ValueError(f"cannot read {path} as a DBC file: {error}") from None
        assert isinstance(database, cantools.Database)
        self.messages = {message.name: message for message in database.messages}

    def filter(self, name: str) -> Filter:
        return Filter(self.messages[name].frame_id, self.messages[name].is_extended_frame)

    def encode(self, name: str, signals: Values) -> Frame:
        message = self.messages[name]
        try:
            return Frame(message.frame_id, message.encode(signals), message.is_extended_frame)
        except (EncodeError, KeyError, TypeError, OverflowError) as error:
            raise ToolError("invalid", f"cannot encode {name}: {error}", sent=False) from None

    def decode(self, name: str, frame: Frame) -> Values:
        try:
            signals = self.messages[name].decode_simple(frame.data)
        except DecodeError as error:
            raise ToolError("bad_reply", f"{frame} is not a {name}: {error}") from None
        return {
            key: value.name if isinstance(value, NamedSignalValue) else value
            for key, value in signals.items()
        }
