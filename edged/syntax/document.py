"""Parses YAML 1.2 into a tree of items, each with its line number."""

import io
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn, Self

import msgspec
from ruamel.yaml import YAML, nodes
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.representer import SafeRepresenter

from edged.core.data import Json
from edged.core.errors import Invalid, Place
from edged.syntax import overlay

MAX_BYTES = 1 << 20
MAX_DEPTH = 50
MAX_ITEMS = 100_000
"""The most values in a file, counted with aliases expanded. This stops a YAML bomb."""

_TAG = "tag:yaml.org,2002:"
_KNOWN_TAGS = {"map", "seq", "str", "int", "float", "bool", "null", "timestamp", "value", "merge"}
_HINTS = {
    "'\\t'": "indent with spaces, not tabs",
    "mapping values are not allowed": "check the indentation, and quote a value that holds ': '",
    "expected <block end>": "check the indentation, here and in the lines above",
    "'`'": "remove the Markdown fence",
    "unknown escape": "put patterns in single quotes",
    "while scanning a tag": "put quotes around a value that starts with !",
    "but got '{'": "put quotes around a value that holds {{ }}",
}


@dataclass(frozen=True, slots=True)
class Item:
    """A value from a YAML file, with its line. For a value in a mapping, that is its key's line."""

    value: "dict[str, Item] | list[Item] | str | float | bool | None"
    place: Place
    text: str = ""
    """A scalar as it was typed."""

    @classmethod
    def of(cls, value: Json, place: Place) -> "Item":
        """Python data as if it had been written at `place`. Items inside it keep their own."""
        if isinstance(value, Item):
            return value
        if isinstance(value, dict):
            return cls({key: cls.of(one, place) for key, one in value.items()}, place)
        if isinstance(value, list | tuple):
            return cls([cls.of(one, place) for one in value], place)
        return cls(value, place, str(value))

    def plain(self) -> Json:
        if isinstance(self.value, dict):
            return {key: item.plain() for key, item in self.value.items()}
        if isinstance(self.value, list):
            return [item.plain() for item in self.value]
        return self.value

    def fail(self, message: str) -> NoReturn:
        raise Invalid(message, place=self.place)

    def describe(self) -> str:
        if self.value is None:
            return "nothing"
        if isinstance(self.value, dict | list):
            return "a mapping" if isinstance(self.value, dict) else "a list"
        return f"'{self.text}'"

    def mapping(self) -> "dict[str, Item]":
        """The items by key. A key with nothing under it is an empty mapping."""
        if self.value is None:
            return {}
        if not isinstance(self.value, dict):
            self.fail(f"expected 'key: value' pairs, found {self.describe()}")
        return self.value

    def string(self) -> str:
        if self.value is None or isinstance(self.value, dict | list):
            comment = "; if it starts with #, put it in quotes" if self.value is None else ""
            self.fail(f"expected text, found {self.describe()}{comment}")
        return self.text

    def split(self, keys: "tuple[str, ...]") -> "tuple[Item, Item]":
        """This mapping as two: the given keys, and the rest."""
        items = self.mapping().items()
        return (
            Item({key: item for key, item in items if key in keys}, self.place),
            Item({key: item for key, item in items if key not in keys}, self.place),
        )


class Source(msgspec.Struct, frozen=True):
    """A file's name and content. A run stores the sources of its workflows."""

    file: str
    content: bytes

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            with path.open("rb") as file:
                content = file.read(MAX_BYTES + 1)
        except OSError as error:
            raise Invalid(f"cannot read it: {error.strerror}", place=Place(str(path))) from None
        if len(content) > MAX_BYTES:
            raise Invalid("the file is larger than the limit of 1 MiB", place=Place(str(path)))
        overlay.note_read(path, content)
        return cls(str(path), content)

    def load(self) -> Item:
        yaml = YAML(typ="safe", pure=True)
        try:
            root = yaml.compose(self.content)
        except MarkedYAMLError as error:
            raise self._syntax_error(error) from error
        except YAMLError as error:
            problem = f"not readable as text ({str(error).splitlines()[0]}); save it as UTF-8"
            raise Invalid(problem, place=Place(self.file)) from error
        except RecursionError:
            raise Invalid(
                f"nested deeper than {MAX_DEPTH} levels", place=Place(self.file)
            ) from None
        if root is None:
            raise Invalid("the file is empty", place=Place(self.file))
        return _Builder(self.file, yaml).item(root, root, 0)

    def _syntax_error(self, error: MarkedYAMLError) -> Invalid:
        message = f"not valid YAML: {error.problem}"
        if error.context and error.context_mark:
            message += f" ({error.context} at line {error.context_mark.line + 1})"
        if "\N{NO-BREAK SPACE}".encode() in self.content:
            message += "; the file holds no-break spaces, which YAML does not accept; replace them"
        message += next((f"; {hint}" for sign, hint in _HINTS.items() if sign in message), "")
        return Invalid(message, place=Place(self.file, error.problem_mark.line + 1))


class _Builder:
    def __init__(self, file: str, yaml: YAML):
        self._file = file
        self._yaml = yaml
        self._sizes: dict[int, int] = {}

    def item(self, node: nodes.Node, anchor: nodes.Node, depth: int) -> Item:
        here = Item(None, Place(self._file, anchor.start_mark.line + 1))
        if not depth and self._expanded_size(node, depth) > MAX_ITEMS:
            here.fail(f"the file holds more than {MAX_ITEMS:,} values once aliases are expanded")
        if depth > MAX_DEPTH:
            here.fail(f"nested deeper than {MAX_DEPTH} levels")
        if str(node.tag).removeprefix(_TAG) not in _KNOWN_TAGS:
            here.fail(f"tags such as '{node.tag}' are not supported; put the value in quotes")
        if isinstance(node, nodes.MappingNode):
            return Item(self._mapping(node, here, depth + 1), here.place)
        if isinstance(node, nodes.SequenceNode):
            return Item([self.item(child, child, depth + 1) for child in node.value], here.place)
        return Item(self._scalar(node, here), here.place, node.value)

    def _expanded_size(self, node: nodes.Node, depth: int) -> int:
        """How many values it will expand to, found without expanding it."""
        if isinstance(node, nodes.ScalarNode) or depth > MAX_DEPTH:
            return 0
        if id(node) not in self._sizes:
            self._sizes[id(node)] = 0  # one that holds itself is refused for its depth
            inner = [one[1] if isinstance(one, tuple) else one for one in node.value]
            self._sizes[id(node)] = sum(1 + self._expanded_size(one, depth + 1) for one in inner)
        return self._sizes[id(node)]

    def _scalar(self, node: nodes.Node, here: Item) -> str | float | bool | None:
        if str(node.tag).removeprefix(_TAG) not in ("int", "float", "bool", "null"):
            return str(node.value)
        try:
            value: float | bool | None = self._yaml.constructor.construct_object(node)
        except (ValueError, KeyError):
            return str(node.value)
        if isinstance(value, float) and not math.isfinite(value):
            here.fail(f"'{node.value}' is not a finite number")
        return value

    def _mapping(self, node: nodes.Node, here: Item, depth: int) -> dict[str, Item]:
        own: dict[str, Item] = {}
        merged: dict[str, Item] = {}
        for key, value in node.value:
            if not isinstance(key, nodes.ScalarNode):
                here.fail("a value that starts with {{ must be in quotes")
            item = self.item(value, key, depth)
            if str(key.tag) == _TAG + "merge":
                for base in item.value if isinstance(item.value, list) else [item]:
                    merged = base.mapping() | merged
            elif key.value in own:
                item.fail(
                    f"'{key.value}' is given twice (first at line {own[key.value].place.line})"
                )
            else:
                own[key.value] = item
        return merged | own


def one_line(value: Json) -> str:
    """Data as YAML in flow style, with no more quotes than it needs."""
    yaml, text = YAML(typ="safe", pure=True), io.StringIO()
    yaml.Representer, yaml.default_flow_style, yaml.width = _OnOneLine, True, MAX_BYTES
    yaml.sort_base_mapping_type_on_output = False  # type: ignore[assignment]
    yaml.dump(value, text)
    return text.getvalue().strip()


class _OnOneLine(SafeRepresenter):
    def ignore_aliases(self, data: object) -> bool:
        return True

    def represent_scalar(self, tag: Any, value: Any, style: Any = None, anchor: Any = None) -> Any:
        return super().represent_scalar(tag, value, style if value.isprintable() else '"', anchor)


def yaml_files(folder: Path) -> list[Path]:
    """The YAML files of a folder. Where both `a.yml` and `a.yaml` exist, `a.yaml` is the later."""
    return [*sorted(folder.glob("*.yml")), *sorted(folder.glob("*.yaml"))]
