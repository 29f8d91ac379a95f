"""Expressions and templates: sandboxed Jinja, compiled once from a file and never from data."""

import functools
import itertools
import operator
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple, Self

import jinja2
from jinja2 import meta, nodes
from jinja2.runtime import Context
from jinja2.sandbox import ImmutableSandboxedEnvironment

from edged.core.data import Json, shorten
from edged.core.errors import GraphError, Invalid, Place
from edged.files.document import Item

MAX_REPEAT = 1 << 20
MAX_BITS = 4096
MAX_TURNS = 200_000
"""Of all the loops of one template together."""
MAX_TEXT = 16 << 20

# Jinja turns every line ending into "\n", but a device that wants "\r" must get it.
_CARRIAGE_RETURN = "\U000f000d"

_UNWANTED = (nodes.Macro, nodes.CallBlock, nodes.Block, nodes.Extends, nodes.Include, nodes.Import)
_QUOTED = re.compile(r"""'[^']*'|"[^"]*\"""")
_BRACES = re.compile(r"\{[{%]|^[^{]*\}\}")


class _Sandbox(ImmutableSandboxedEnvironment):
    intercepted_binops = frozenset({"*", "**"})

    def getattr(self, obj: Any, attribute: str) -> Any:
        if isinstance(obj, dict) and attribute in obj:
            return obj[attribute]
        return super().getattr(obj, attribute)

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        if operator == "**":
            too_big = isinstance(left, int) and right * left.bit_length() > MAX_BITS
        else:
            many, times = (right, left) if isinstance(left, int) else (left, right)
            too_big = isinstance(many, str | list | tuple) and len(many) * times > MAX_REPEAT
        if too_big:
            raise OverflowError(f"the result of '{operator}' would be too large")
        return super().call_binop(context, operator, left, right)


def _shift_left(value: int, places: int) -> int:
    if places > MAX_BITS:
        raise OverflowError("the result of shift_left would be too large")
    return value << places


def _bits(value: int, high: int, low: int) -> int:
    return (value >> low) & (_shift_left(1, high - low + 1) - 1)


def _signed(value: int, width: int) -> int:
    return _bits(value, width - 1, 0) - _shift_left(_bits(value, width - 1, width - 1), width)


@jinja2.pass_context
def _counted(context: Context, items: Iterable[Any]) -> Iterator[Any]:
    for item in items:
        if next(context["__turns"]) > MAX_TURNS:
            raise OverflowError(f"its loops take more than {MAX_TURNS:,} turns")
        yield item


def _limit(tree: nodes.Template) -> None:
    """Count the turns of its loops. Macros and the like could go round that, and are not needed."""
    for one in filter(None, map(tree.find, _UNWANTED)):
        raise SyntaxError(
            f"a template may use if, for and set, and not {type(one).__name__.lower()}"
        )
    for loop in list(tree.find_all(nodes.For)):
        if loop.recursive:
            raise SyntaxError("a loop may not be recursive")
        loop.iter = nodes.Filter(loop.iter, "_counted", [], [], None, None, lineno=loop.lineno)


def _joined(pieces: Iterable[str]) -> str:
    kept, size = [], 0
    for piece in pieces:
        if (size := size + len(piece)) > MAX_TEXT:
            raise OverflowError(f"it gives more than {MAX_TEXT >> 20} MiB of text")
        kept.append(piece)
    return "".join(kept)


def _defined(value: Any) -> Any:
    """`value`, once it is known to hide no undefined name and no method."""
    if isinstance(value, str | int | float) or value is None:
        return value
    if isinstance(value, jinja2.Undefined):
        value._fail_with_undefined_error()
    if isinstance(value, dict):
        return {key: _defined(one) for key, one in value.items()}
    if callable(value):
        raise TypeError(f"there is no key '{getattr(value, '__name__', value)}'")
    return [_defined(one) for one in value]


@functools.cache
def _sandbox() -> _Sandbox:
    sandbox = _Sandbox(
        undefined=jinja2.StrictUndefined, keep_trailing_newline=True, finalize=_defined
    )
    sandbox.globals = {"range": sandbox.globals["range"]}
    sandbox.filters |= {
        "bit": lambda value, place: bool(_bits(value, place, place)),
        "bits": _bits,
        "_counted": _counted,
        "signed": _signed,
        "bitwise_and": operator.and_,
        "bitwise_or": operator.or_,
        "bitwise_xor": operator.xor,
        "shift_left": _shift_left,
        "shift_right": operator.rshift,
    }
    del sandbox.filters["random"]  # a replay must ask for the same call again
    return sandbox


class Reference(NamedTuple):
    """A use of a name, such as `results.probe.celsius`, as far as its keys are written out."""

    name: str
    keys: tuple[str, ...]
    place: Place


class _Jinja:
    """One compiled string."""

    def __init__(self, source: str, place: Place, *, as_text: bool = False):
        self._source, self._place = source, place
        try:
            tree = _sandbox().parse(source.replace("\r", _CARRIAGE_RETURN))
            _restore_carriage_returns(tree)
            _limit(tree)
            free = meta.find_undeclared_variables(tree)
            self.references = [ref for ref in _references(tree, place) if ref.name in free]
            lone = None if as_text else _lone_expression(tree)
            if lone:
                tree = nodes.Template([nodes.Assign(nodes.Name("_", "store"), lone)], lineno=1)
            self._keeps_type = lone is not None
            self._template = _sandbox().from_string(tree)
        except (jinja2.TemplateSyntaxError, RecursionError, SyntaxError) as error:
            hint = "; write and, or and not" * bool(re.search(r"&&|\|\||!\w", source))
            raise Invalid(f"cannot read '{self}': {error}{hint}", place=place) from None

    def __str__(self) -> str:
        return shorten(self._source.strip(), 80)

    def __call__(self, names: Mapping[str, Json]) -> Json:
        template = self._template
        try:
            known = {**_sandbox().globals, **names, "__turns": itertools.count()}
            context = template.new_context(known, shared=True)
            text = _joined(template.root_render_func(context))
            return _defined(context.vars["_"]) if self._keeps_type else text
        except Exception as error:
            cause = str(error).replace("'dict object' has no attribute", "there is no key")
            message = f"cannot evaluate '{self}': {cause}"
            raise GraphError(message, code="expression", place=self._place) from None


def _restore_carriage_returns(tree: nodes.Template) -> None:
    for data in tree.find_all(nodes.TemplateData):
        data.data = data.data.replace(_CARRIAGE_RETURN, "\r")
    for const in tree.find_all(nodes.Const):
        if isinstance(const.value, str):
            const.value = const.value.replace(_CARRIAGE_RETURN, "\r")


def _lone_expression(tree: nodes.Template) -> nodes.Expr | None:
    match tree.body:
        case [nodes.Output(nodes=[only])] if not isinstance(only, nodes.TemplateData):
            return only
    return None


def _references(node: nodes.Node, place: Place, keys: tuple[str, ...] = ()) -> Iterator[Reference]:
    match node:
        case nodes.Name(ctx="load"):
            yield Reference(node.name, keys, place)
        case nodes.Getattr():
            yield from _references(node.node, place, (node.attr, *keys))
        case nodes.Getitem(arg=nodes.Const(value=str(key))):
            yield from _references(node.node, place, (key, *keys))
        case nodes.Call(node=nodes.Getattr(node=owner)):  # a method's name is not a key
            for child in (owner, *node.args, *node.kwargs):
                yield from _references(child, place)
        case _:
            for child in node.iter_child_nodes():
                yield from _references(child, place)


class Expression:
    """A bare expression, as `when`, `ok` and `require` take."""

    def __init__(self, source: str, place: Place):
        self.source = source.strip()
        if self.source.startswith("{{") and self.source.endswith("}}"):
            self.source = self.source[2:-2].strip()
        # Text is always true, so a condition must never quietly become a template.
        if _BRACES.search(_QUOTED.sub("", self.source)):
            raise Invalid(f"write '{source}' as one expression, without {{{{ }}}}", place=place)
        self._jinja = _Jinja(f"{{{{ {self.source} }}}}", place)
        self.references = self._jinja.references

    @classmethod
    def parse(cls, item: Item) -> Self:
        return cls(item.string(), item.place)

    def __call__(self, names: Mapping[str, Json]) -> Json:
        return self._jinja(names)


class Template:
    """Any value, whose strings may hold `{{ }}`. A string that is one `{{ }}` keeps its type."""

    def __init__(self, item: Item, *, as_text: bool = False):
        self.item = item
        self.references: list[Reference] = []
        self.constant = True
        self._render = self._compile(item, as_text)

    @classmethod
    def parse(cls, item: Item) -> Self:
        return cls(item)

    def __call__(self, names: Mapping[str, Json]) -> Json:
        return self._render(names)

    def _compile(self, item: Item, as_text: bool) -> Callable[[Mapping[str, Json]], Json]:
        value = item.string() if as_text else item.value
        if isinstance(value, dict):
            by_key = {key: self._compile(one, as_text) for key, one in value.items()}
            return lambda names: {key: render(names) for key, render in by_key.items()}
        if isinstance(value, list):
            in_order = [self._compile(one, as_text) for one in value]
            return lambda names: [render(names) for render in in_order]
        if isinstance(value, str) and ("{{" in value or "{%" in value):
            jinja = _Jinja(value, item.place, as_text=as_text)
            self.references += jinja.references
            self.constant = False
            return jinja
        return lambda _names: value


class Text(Template):
    """A template that always gives text."""

    @classmethod
    def parse(cls, item: Item) -> Self:
        return cls(item, as_text=True)

    def __call__(self, names: Mapping[str, Json]) -> str:
        return str(super().__call__(names))
