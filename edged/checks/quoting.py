"""Puts a check's text into a workflow, so that none of it is taken for a template."""

import json
import re
import shlex

from edged.core.data import Json
from edged.syntax import Item

_SHELL_SYNTAX = re.compile(r"\|\|?|&&?|;|\d?[<>].*|\$[\w{(].*|`.*")


def literal(value: Json) -> Json:
    """The value, for a key that takes a template."""
    if isinstance(value, dict):
        return {key: literal(one) for key, one in value.items()}
    if isinstance(value, list):
        return list(map(literal, value))
    if isinstance(value, str) and ("{{" in value or "{%" in value):
        return in_template(value)
    return value


def in_template(text: str) -> str:
    """The text, for a place among the other parts of a template."""
    return text.replace("{", "{{ '{' }}")


def in_expression(value: Json) -> str:
    return json.dumps(value, ensure_ascii=False)


def command(item: Item) -> list[str]:
    """A program and its arguments, given as a list or as one line. No shell will run them."""
    if isinstance(item.value, list):
        words = [one.string() for one in item.value]
    else:
        try:
            words, as_typed = shlex.split(item.string()), shlex.split(item.text, posix=False)
        except ValueError:
            item.fail(f"a quote is not closed in: {item.text}")
        for word in filter(_SHELL_SYNTAX.fullmatch, as_typed):
            item.fail(f"no shell runs this, so '{word}' would not work; write [sh, -c, '...']")
    if not words or isinstance(item.value, bool):
        item.fail("expected a program and its arguments")
    return list(map(literal, words))
