"""Scoring choices with the language model, by how likely it finds each as a line's label.

Left to generate, a small model mostly names the first choice. So each label's probability is read
off, and divided by its probability for a line that says nothing.
"""

import random
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from edged.core.errors import ModelError
from edged.core.model import Choice
from edged.model.chat import Chat
from edged.model.llama import Floats, Input, Llama, log_softmax
from edged.model.prefixes import Prefixes, Shelf

MAX_EVIDENCE_TOKENS = 256

# These two follow the choices in every prompt, and in every array of scores.
_NO_FAULT = Choice(
    "normal",
    "nothing is wrong",
    ("connection established", "alarm cleared, back to normal", "reading 21.7 C, humidity 44%"),
)
_ANOTHER = Choice(
    "other",
    "a different problem",
    ("ImportError: cannot import name 'Mapping'", "403 Forbidden", "cannot open display"),
)
_MAX_EXAMPLES = 3


class Labeller:
    def __init__(self, llama: Llama, chat: Chat, prefixes: Prefixes, shelf: Shelf):
        self._llama, self._chat, self._prefixes, self._shelf = llama, chat, prefixes, shelf

    def score(self, choices: Sequence[Choice], evidence: Sequence[int]) -> tuple[Floats, int]:
        """Calibrated log-probabilities, and how many tokens the prompt has."""
        everything = [*choices, _NO_FAULT, _ANOTHER]
        names = _distinct([choice.name.replace("_", " ") for choice in everything])
        prefix = self._prefix(everything, names)
        labels = [self._llama.continuation(f" {name}\n") for name in names]
        blank = self._shelf.get(
            [self._llama.identity, prefix, "blank"],
            lambda: self._raw(prefix, self._llama.continuation(" N/A"), labels),
        )
        return log_softmax(self._raw(prefix, evidence, labels) - blank), len(prefix) + len(evidence)

    def _prefix(self, choices: Sequence[Choice], names: Sequence[str]) -> list[int]:
        """With as many examples of each choice as leave room for the evidence."""
        llama, named = self._llama, list(zip(names, choices, strict=True))
        task = "Label each log line with the fault that it reports.\n" + "\n".join(
            f"- {name}: {choice.means}" for name, choice in named
        )
        prompt = self._chat.prompt("You diagnose machines from their logs.", [task])
        for count in range(_MAX_EXAMPLES, -1, -1):
            shots = [
                f"Log: {example}\nLabel: {name}\n\n"
                for name, choice in named
                for example in choice.examples[:count]
            ]
            random.Random(0).shuffle(shots)
            prefix = [*prompt.prefix, *prompt.suffix, *llama.continuation("".join(shots) + "Log:")]
            if len(prefix) + MAX_EVIDENCE_TOKENS + 4 * len(names) < llama.context:
                return prefix
        raise ModelError(
            f"the choices do not fit a context of {llama.context} tokens; raise model.context"
        )

    def _raw(
        self, prefix: list[int], evidence: Sequence[int], labels: Sequence[list[int]]
    ) -> Floats:
        """A label is read only as far as it takes to tell it from the others."""
        llama = self._llama
        self._prefixes.enter(prefix)
        tail = [*evidence, *llama.continuation("\nLabel:")]
        first = log_softmax(llama.extend(tail, len(prefix)))
        scores, start = first[[label[0] for label in labels]], len(prefix) + len(tail)
        sharers: dict[tuple[int, ...], list[int]] = defaultdict(list)
        for index, label in enumerate(labels):
            for length in range(1, len(label)):
                sharers[tuple(label[:length])].append(index)
        stems = [stem for stem, indices in sharers.items() if len(indices) > 1]
        for group in (stems[at : at + 32] for at in range(0, len(stems), 32)):
            inputs = []
            for sequence, stem in enumerate(group, 1):
                llama.fork(sequence)
                inputs += [
                    Input(token, start + at, sequence, at == len(stem) - 1)
                    for at, token in enumerate(stem)
                ]
            for sequence, (stem, logits) in enumerate(
                zip(group, llama.evaluate(inputs), strict=True), 1
            ):
                scores[sharers[stem]] += log_softmax(logits)[
                    [labels[index][len(stem)] for index in sharers[stem]]
                ]
                llama.cut(0, sequence)
        return np.asarray(scores)


def _distinct(names: Sequence[str]) -> list[str]:
    return [f"{name} {at}" if name in names[:at] else name for at, name in enumerate(names)]
