"""Turns a conversation into tokens, using the model's chat template. Messages stay plain text."""

import json
import re
from collections.abc import Sequence
from typing import Literal, NamedTuple, NoReturn

import jinja2
import llama_cpp as c
from jinja2.sandbox import ImmutableSandboxedEnvironment

from edged.core.data import Json, Values
from edged.core.errors import ModelError
from edged.model.local.llama import Llama
from edged.model.text.words import escape_control_tokens

_PLAIN = "{% for m in messages %}{{ m.role }}: {{ m.content }}\n{% endfor %}assistant:\n"
_MARK = re.compile("\ue000(\\d+)\ue001")
_TRAINING_TAG = re.compile(r"\{%-?\s*(end)?generation\s*-?%\}")
_OPENING, _CLOSING = "<tool_call>\n", "</tool_call>"
_LISTING = """

Tools:
{}

To call a tool, reply with only {{"name": <tool>, "arguments": <object>}}"""


class Message(NamedTuple):
    role: Literal["user", "assistant", "call", "tool"]
    text: str


class Chat:
    def __init__(self, llama: Llama):
        self._llama = llama
        ends = {
            "bos_token": c.llama_vocab_bos(llama.vocab),
            "eos_token": c.llama_vocab_eos(llama.vocab),
        }
        names = {
            name: llama.piece(token).decode() if token >= 0 else "" for name, token in ends.items()
        }
        sandbox = ImmutableSandboxedEnvironment(
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=not llama.chat_template,
            extensions=["jinja2.ext.loopcontrols"],
        )
        sandbox.filters["tojson"] = _to_json
        # A board's clock may be wrong, and a date would outdate every cached prompt overnight.
        functions = {"raise_exception": _refuse, "strftime_now": lambda _form: "unknown"}
        source = _TRAINING_TAG.sub("", llama.chat_template or _PLAIN)
        try:
            self._template = sandbox.from_string(source, names | functions)
        except jinja2.TemplateError as error:
            raise ModelError(f"the model's chat template cannot be read: {error}") from error
        self._native = _OPENING.strip() in source and '"arguments"' in source.replace("\\", "")
        self.opening = llama.tokenize(_OPENING, markup=True) if self._native else []
        """The tokens that begin a call. Empty if the template has no format for calls."""
        self.closing = llama.tokenize(_CLOSING, markup=True) if self._native else []

    def prompt(
        self, instructions: str, tools: Sequence[Values], messages: Sequence[Message]
    ) -> list[int]:
        """The tokens of the conversation, up to where the model begins its answer."""
        if tools and not self._native:
            instructions += _LISTING.format("\n".join(_to_json(one["function"]) for one in tools))
        texts = [instructions, *(message.text for message in messages)]
        turns = [self._turn(at, one.role) for at, one in enumerate(messages, start=1)]
        listed = _escaped(list(tools)) if tools and self._native else None
        system = [{"role": "system", "content": _mark(0)}] if instructions else []
        try:
            rendered = self._render([*system, *turns], listed)
        except jinja2.TemplateError:  # some templates have no system role
            turns[0]["content"] = f"{_mark(0)}\n\n{_mark(1)}"
            try:
                rendered = self._render(turns, listed)
            except jinja2.TemplateError as error:
                raise ModelError(f"the model's chat template fails: {error}") from error
        *parts, tail = _MARK.split(rendered)
        llama, tokens = self._llama, []
        for markup, number in zip(parts[::2], parts[1::2], strict=True):
            tokens += llama.tokenize(markup, markup=True) + llama.continuation(texts[int(number)])
        first = llama.tokenize("", whole=True)[:1]
        return ([] if tokens[:1] == first else first) + tokens + llama.tokenize(tail, markup=True)

    def _turn(self, number: int, role: str) -> dict[str, str]:
        if role == "call":
            marked = _OPENING + _mark(number) + _CLOSING if self._native else _mark(number)
            return {"role": "assistant", "content": marked}
        is_known = self._native or role != "tool"
        return {"role": role if is_known else "user", "content": _mark(number)}

    def _render(self, messages: Sequence[dict[str, str]], tools: Json) -> str:
        return self._template.render(
            messages=messages, tools=tools, add_generation_prompt=True, enable_thinking=False
        )


def _mark(number: int) -> str:
    """A placeholder for a message. The template sees only these, so no text can become markup."""
    return f"\ue000{number}\ue001"


def _escaped(value: Json) -> Json:
    """Tool descriptions do go through the template, so control tokens in them are escaped."""
    return json.loads(_MARK.sub("", escape_control_tokens(_to_json(value))))


def _to_json(value: Json, indent: int | None = None, **_options: object) -> str:
    """The `tojson` that chat templates expect. Jinja's own sorts the keys and escapes for HTML."""
    return json.dumps(value, ensure_ascii=False, indent=indent)


def _refuse(message: str) -> NoReturn:
    raise jinja2.TemplateError(message)
