"""The Jinja environment for templates. It counts all work, and an undefined name is an error."""

import functools
import operator
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import jinja2
from jinja2 import filters
from jinja2.runtime import Context, LoopContext
from jinja2.sandbox import ImmutableSandboxedEnvironment, SandboxedFormatter

from edged.core.clock import format_duration
from edged.core.data import shorten
from edged.syntax import costs
from edged.syntax.comparisons import Strictness, check_comparable, check_comparable_to_items
from edged.syntax.meter import CHARACTERS, MAX_BITS, MAX_STEPS, MAX_TURNS, Meter, current_meter
from edged.syntax.patterns import Pattern

CALLED = "()"
"""A suffix that marks an attribute which is about to be called."""

_MAX_INTEGER = 4 * MAX_BITS
_SCALARS = frozenset({str, int, float, bool, type(None)})
_NUMBERS = frozenset({int, float, bool, type(None)})
_WHOLESALE = _SCALARS - {float}
_DIGITS = re.compile(r"\d+")
_COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "eq": operator.eq,
    "ne": operator.ne,
    "gt": operator.gt,
    "gteq": operator.ge,
    "lt": operator.lt,
    "lteq": operator.le,
}

# While a template is compiled there is no meter, so this raises. That stops Jinja from evaluating
# constant expressions at compile time, where nothing would limit them.
_meter = current_meter.get


class _Sandbox(ImmutableSandboxedEnvironment):
    intercepted_binops = frozenset({"+", "-", "*", "/", "//", "%", "**"})

    def getattr(self, obj: Any, attribute: str) -> Any:
        _meter().spend(costs.LOOKUP)
        name = attribute.removesuffix(CALLED)
        if isinstance(obj, dict) and name in obj:
            return obj[name]
        _meter().spend(costs.CALL)
        found = super().getattr(obj, name)
        return found if name != attribute else self._data(found, obj, name)

    def getitem(self, obj: Any, argument: Any) -> Any:
        meter = _meter()
        meter.spend(costs.LOOKUP)
        if type(argument) is not int:
            meter.spend_on(argument)
        return self._data(super().getitem(obj, argument), obj, argument)

    def _data(self, found: Any, owner: Any, name: str) -> Any:
        """Treat a method as undefined. Otherwise a missing key such as `values` would be true."""
        if callable(found) and not isinstance(found, jinja2.Undefined):
            found = self.undefined(obj=owner, name=name)
        if isinstance(found, jinja2.Undefined):
            _meter().spend(costs.CALL)
        return found

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        costs.pay_for_operator(_meter(), operator, left, right)
        return _bounded(self.binop_table[operator](left, right))

    def call(__self, __context: Context, __obj: Any, *args: Any, **kwargs: Any) -> Any:
        if isinstance(__obj, jinja2.Undefined):
            __obj._fail_with_undefined_error()
        args = tuple(map(_listed, args))
        named = [one for key, one in kwargs.items() if key not in ("_loop_vars", "_block_vars")]
        name, owner = getattr(__obj, "__name__", ""), getattr(__obj, "__self__", None)
        costs.pay_for_method(_meter(), name, owner, [*args, *named])
        return _bounded(super().call(__context, __obj, *args, **kwargs))

    def wrap_str_format(self, value: Any) -> Callable[..., str] | None:
        if super().wrap_str_format(value) is None:
            return None

        def formatted(*args: Any, **kwargs: Any) -> str:
            form = value.__self__
            _meter().spend(len(form) / 4 + costs.CALL * (form.count("{") + form.count("}")))
            if value.__name__ == "format_map":
                [mapping] = args
                return _Formatter(self).vformat(form, (), mapping)
            return _Formatter(self).vformat(form, args, kwargs)

        return formatted


class _Formatter(SandboxedFormatter):
    def convert_field(self, value: Any, conversion: str | None) -> Any:
        _meter().spend_on(value, 2)
        return super().convert_field(value, conversion)

    def format_field(self, value: Any, format_spec: str) -> Any:
        meter = _meter()
        meter.spend(len(format_spec))
        costs.pay_for_widths(meter, _DIGITS.findall(format_spec))
        return super().format_field(value, format_spec)


def _bounded(result: Any) -> Any:
    if type(result) is int and result.bit_length() > _MAX_INTEGER:
        raise OverflowError(f"a number has more than {_MAX_INTEGER:,} bits")
    return result


def _listed(value: Any) -> Any:
    """Turn an iterator into a list, so that it can be sized."""
    lazy = isinstance(value, Iterator) and not isinstance(value, LoopContext)
    return list(value) if lazy else value


def _paid_for(items: Iterator[Any], meter: Meter) -> Iterator[Any]:
    for item in items:
        meter.spend(6)
        yield item


def _filter(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
    at = int(hasattr(function, "jinja_pass_arg"))
    keeps_lazy = name in costs.LAZY or name in ("first", "default", "d")

    @functools.wraps(function)
    def metered(*args: Any, **kwargs: Any) -> Any:
        meter, value = _meter(), args[at] if keeps_lazy else _listed(args[at])
        costs.pay_for_filter(meter, name, value, (*args[at + 1 :], *kwargs.values()))
        result = function(*args[:at], value, *args[at + 1 :], **kwargs)
        return _paid_for(result, meter) if isinstance(result, Iterator) else _bounded(result)

    return metered


def _test(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
    at = int(hasattr(function, "jinja_pass_arg"))
    # The other tests of a type are how a template asks whether an optional key is there.
    of_value = name in ("none", "true", "false", "sameas", "in")

    @functools.wraps(function)
    def metered(*args: Any, **kwargs: Any) -> Any:
        if of_value and isinstance(args[at], jinja2.Undefined):
            args[at]._fail_with_undefined_error()
        if name == "in":
            args = tuple(map(_listed, args))
        costs.pay_for_test(_meter(), name, args[at], (*args[at + 1 :], *kwargs.values()))
        return function(*args, **kwargs)

    return metered


def _counted(items: Iterable[Any], steps: int) -> Iterator[Any]:
    return _turns(items, steps, _meter())


def _turns(items: Iterable[Any], steps: int, meter: Meter) -> Iterator[Any]:
    meter.spend(costs.LOOKUP)
    for item in items:
        meter.turns -= 1
        meter.left -= steps
        if meter.turns < 0:
            raise OverflowError(f"its loops take more than {MAX_TURNS:,} turns")
        if meter.left < 0:
            meter.spend(0)
        yield item


def _metered(value: Any) -> Any:
    meter = _meter()
    meter.spend(costs.LOOKUP)
    meter.spend_on(value, 1 if isinstance(value, str) else 2)
    return value


def _copied(value: Any) -> Any:
    _meter().spend(costs.LOOKUP + costs.copying(value))
    return value


def _compared(left: Any, op: str, right: Any, strictness: Strictness) -> Any:
    meter = _meter()
    meter.spend(costs.LOOKUP if op not in ("in", "notin") else costs.CALL)
    strictly = strictness == "verdict" and op in ("eq", "in")
    if op in ("in", "notin"):
        if isinstance(left, jinja2.Undefined):
            left._fail_with_undefined_error()
        costs.pay_for_search(meter, left, right := _listed(right))
        if strictness != "none":
            check_comparable_to_items(left, right, strictly=strictly)
        return (left in right) == (op == "in")
    if type(left) not in _NUMBERS and type(right) not in _NUMBERS:
        meter.spend_on(min(left, right, key=operator.length_hint))
    if strictness != "none" and op in ("eq", "ne"):
        check_comparable(left, right, strictly=strictly)
    return _COMPARISONS[op](left, right)


def _strict(convert: Callable[..., Any]) -> Callable[..., Any]:
    """Make `int` or `float` fail on bad input. Jinja's gives 0, which looks like a reading."""

    def converted(value: Any, **options: Any) -> Any:
        if (number := convert(value, None, **options)) is None:
            raise ValueError(f"{shorten(repr(value), 40)} is not a number")
        return number

    return converted


def _shift_left(value: int, places: int) -> int:
    if places > MAX_BITS:
        raise OverflowError("the result of shift_left would be too large")
    return value << places


def _bits(value: int, high: int, low: int) -> int:
    return (value >> low) & (_shift_left(1, high - low + 1) - 1)


def _signed(value: int, width: int) -> int:
    return _bits(value, width - 1, 0) - _shift_left(_bits(value, width - 1, width - 1), width)


def defined(value: Any) -> Any:
    """`value` as plain data. Raises if it contains an undefined name or a method."""
    return _as_data(value, _meter())


def _as_data(value: Any, meter: Meter) -> Any:
    if type(value) in _SCALARS or isinstance(value, str):
        meter.spend_on(value)
        return value
    if isinstance(value, jinja2.Undefined):
        value._fail_with_undefined_error()
    if callable(value):
        raise TypeError(f"there is no key '{getattr(value, '__name__', value)}'")
    if isinstance(value, dict):
        return _as_mapping(value, meter)
    if isinstance(value, Sequence) and 3 * len(value) > min(meter.left, MAX_STEPS):
        meter.spend(3 * len(value))  # before it is even copied
    items = list(value)
    if isinstance(value, range) or _WHOLESALE.issuperset(map(type, items)):
        meter.spend_on(value if isinstance(value, range) else items)
        return items
    meter.spend(2 * costs.LOOKUP + len(items))
    return [_as_data(one, meter) for one in items]


def _as_mapping(value: dict[Any, Any], meter: Meter) -> dict[Any, Any]:
    meter.spend(costs.LOOKUP + 7 * len(value))
    data, characters = {}, 0
    for key, one in value.items():
        characters += len(key) if type(key) is str else int(meter.spend_on(key))
        kind = type(one)
        if kind is str:
            characters += len(one)
        elif kind not in _NUMBERS or (kind is int and one.bit_length() > 64):
            one = _as_data(one, meter)
        data[key] = one
    meter.spend(characters / CHARACTERS)
    return data


def _finalized(value: Any) -> Any:
    """Check a value that is about to be written out as text."""
    data = defined(value)
    _meter().spend(costs.LOOKUP + (0 if type(data) in _SCALARS else 2 * len(data)))
    return data


@functools.cache
def sandbox() -> _Sandbox:
    made = _Sandbox(
        undefined=jinja2.StrictUndefined, keep_trailing_newline=True, finalize=_finalized
    )
    made.globals = {"range": made.globals["range"]}
    offered: dict[str, Callable[..., Any]] = made.filters | {
        "bit": lambda value, place: bool(_bits(value, place, place)),
        "bits": _bits,
        "signed": _signed,
        "duration": format_duration,
        "search": lambda text, pattern: bool(Pattern(pattern).search(text)),
        "bitwise_and": operator.and_,
        "bitwise_or": operator.or_,
        "bitwise_xor": operator.xor,
        "shift_left": _shift_left,
        "shift_right": operator.rshift,
        "_strict_int": _strict(filters.do_int),
        "_strict_float": _strict(filters.do_float),
    }
    del offered["random"]  # a replay must ask for the same call again
    made.filters = {name: _filter(name, one) for name, one in offered.items()} | {
        "_counted": _counted,
        "_metered": _metered,
        "_copied": _copied,
        "_compared": _compared,
    }
    tests: dict[str, Any] = made.tests
    made.tests = {name: _test(name, one) for name, one in tests.items()}
    return made
