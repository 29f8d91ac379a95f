"""Reading edged's YAML files into typed values, with errors that name the line."""

from edged.syntax.document import Item, Source, one_line, yaml_files
from edged.syntax.expressions import Expression, Reference, Template, Text, Verdict
from edged.syntax.parsing import (
    Name,
    Spec,
    check_keys,
    comparable,
    fields_of,
    keys_of,
    parse,
    program_path,
)
from edged.syntax.patterns import Match, Pattern
from edged.syntax.scalars import Duration, Version, seconds
from edged.syntax.schema import Fields, Schema

__all__ = [
    "Duration",
    "Expression",
    "Fields",
    "Item",
    "Match",
    "Name",
    "Pattern",
    "Reference",
    "Schema",
    "Source",
    "Spec",
    "Template",
    "Text",
    "Verdict",
    "Version",
    "check_keys",
    "comparable",
    "fields_of",
    "keys_of",
    "one_line",
    "parse",
    "program_path",
    "seconds",
    "yaml_files",
]
