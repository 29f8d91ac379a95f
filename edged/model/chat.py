"""A conversation as tokens, by the model's own chat template, with every message kept as text."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NoReturn

import jinja2
import llama_cpp as c
from jinja2.sandbox import ImmutableSandboxedEnvironment

from edged.core.errors import ModelError
from edged.model.llama import Llama

_PLAIN = "{% for m in messages %}{{ m.role }}: {{ m.content }}\n{% endfor %}assistant:\n"
_MARK = re.compile("\ue000(\\d+)\ue001")


@dataclass(frozen=True)
class Prompt:
    """The tokens before the last message's text, which can be cached, and those after it."""

    prefix: tuple[int, ...]
    suffix: tuple[int, ...]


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
        try:
            self._template = sandbox.from_string(
                llama.chat_template or _PLAIN, names | {"raise_exception": _refuse}
            )
        except jinja2.TemplateError as error:
            raise ModelError(f"the model's chat template cannot be read: {error}") from None

    def prompt(self, instructions: str, turns: Sequence[str]) -> Prompt:
        """`turns` alternate between user and assistant, and the last is the start of the user's."""
        try:
            return self._prompt(["system"], [instructions, *turns])
        except jinja2.TemplateError:  # some templates have no system role
            try:
                return self._prompt([], [f"{instructions}\n\n{turns[0]}", *turns[1:]])
            except jinja2.TemplateError as error:
                raise ModelError(f"the model's chat template fails: {error}") from None

    def _prompt(self, first: list[str], texts: list[str]) -> Prompt:
        # The template sees only numbered marks, so nothing in a message can become a control token.
        roles = first + ["user", "assistant"] * len(texts)
        messages = [{"role": roles[at], "content": f"\ue000{at}\ue001"} for at in range(len(texts))]
        rendered = self._template.render(
            messages=messages, add_generation_prompt=True, enable_thinking=False
        )
        *parts, tail = _MARK.split(rendered)
        llama, tokens = self._llama, []
        for markup, number in zip(parts[::2], parts[1::2], strict=True):
            tokens += llama.tokenize(markup, markup=True) + llama.continuation(texts[int(number)])
        opening = llama.tokenize("", whole=True)[:1]
        return Prompt(
            (*([] if tokens[:1] == opening else opening), *tokens),
            tuple(llama.tokenize(tail, markup=True)),
        )


def _refuse(message: str) -> NoReturn:
    raise jinja2.TemplateError(message)
