"""The decider: keywords, an embedding model and the language model, weighed together."""

import functools
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from edged.core.model import Choice, Neighbour, Question, Scores
from edged.files import Source
from edged.model import weighing
from edged.model.embedding import Embedder, unit
from edged.model.labelling import MAX_EVIDENCE_TOKENS, Labeller
from edged.model.llama import Floats, Llama
from edged.model.weighing import Signals
from edged.model.words import Keywords, cues

_RIDGE = 2
_SAME_FAULT = 0.5
"""A background line this like one of a choice's examples is that choice, and no other fault."""
_NEAREST = 3


@functools.cache
def _background() -> tuple[list[str], list[str]]:
    lines = Source.read(Path(__file__).with_name("background.yaml")).load().plain()
    return lines["healthy"], lines["faulty"]


@functools.lru_cache(16)
def _keywords(documents: tuple[str, ...]) -> Keywords:
    healthy, faulty = _background()
    return Keywords(documents, healthy + faulty)


class Decider:
    def __init__(self, llama: Llama, labeller: Labeller, embedder: Embedder | None):
        self._llama, self._labeller, self._embedder = llama, labeller, embedder

    def score(self, question: Question) -> Scores:
        names = [choice.name for choice in question.choices]
        for case in reversed(question.cases):
            if case.text.split() == question.evidence.split():
                certain = {name: float(name == case.choice) for name in names}
                return Scores(
                    certain,
                    (Neighbour(case.text, case.choice, 1),),
                    note="an operator has ruled on this very evidence",
                )
        whole = " ".join(question.evidence.split())
        evidence = self._llama.shorten(whole, MAX_EVIDENCE_TOKENS)
        note = (
            ""
            if evidence == whole
            else (
                f"the evidence was trimmed to {MAX_EVIDENCE_TOKENS} tokens, "
                "from its beginning and its end"
            )
        )
        labels, tokens = self.labels(question.choices, evidence)
        weights = weighing.WITH_EMBEDDING if self._embedder else weighing.WITHOUT_EMBEDDING
        probabilities = weights.probabilities(self.signals(question, evidence, labels)).tolist()
        return Scores(
            dict(zip(names, probabilities, strict=False)),
            self._nearest(question, evidence),
            tokens,
            note,
        )

    def labels(self, choices: Sequence[Choice], evidence: str) -> tuple[Floats, int]:
        return self._labeller.score(choices, self._llama.continuation(" " + evidence))

    def signals(self, question: Question, evidence: str, labels: Floats) -> Signals:
        """Cases that fit no choice take part as choices of their own, after the real ones."""
        groups = [
            [
                choice.means,
                *choice.examples,
                *(case.text for case in question.cases if case.choice == choice.name),
            ]
            for choice in question.choices
        ]
        documents = [
            " ".join([choice.name, *group])
            for choice, group in zip(question.choices, groups, strict=True)
        ]
        strays = [case.text for case in question.cases if case.choice is None]
        count = len(groups)
        of_choices = np.logaddexp.reduce(labels[:count]) - np.log(count)
        of_trouble = np.logaddexp.reduce(np.delete(labels, count)) - np.log(count + 1)
        well, trouble = cues(evidence)
        faults = [self._is_fault(group) for group in groups]
        signals = Signals(
            choices={
                "keywords": np.sqrt(_keywords((*documents, *strays)).similarities(evidence)),
                "label": np.append(labels[:count] - of_choices, np.zeros(len(strays), np.float32)),
            },
            other={"base": 1, "label": float(labels[-1] - of_choices)},
            trouble={
                "base": 1,
                "well_word": well,
                "trouble_word": trouble,
                "label": float(of_trouble - labels[count]),
            },
            faults=(*faults, *[any(faults)] * len(strays)),
        )
        if self._embedder:
            self._add_meaning(signals, self._embedder, groups, strays, evidence)
        return signals

    def _add_meaning(
        self,
        signals: Signals,
        embed: Embedder,
        groups: list[list[str]],
        strays: list[str],
        evidence: str,
    ) -> None:
        [vector], healthy, faulty = embed([evidence]), *map(embed.fixed, _background())
        members = [embed(group) for group in groups]
        centres = [unit(one.mean(0)) for one in members] + [embed([stray])[0] for stray in strays]
        signals.choices["meaning"] = np.stack(centres) @ vector
        others = faulty[(faulty @ np.vstack(members).T).max(1) < _SAME_FAULT]
        signals.other["meaning"] = float(np.sort(np.append(others @ vector, [0, 0]))[-2:].mean())
        sides = [(healthy, False), (faulty, True), *zip(members, signals.faults, strict=False)]
        signals.trouble["meaning"] = float(vector @ _direction(sides))

    def _is_fault(self, texts: Sequence[str]) -> bool:
        """A choice counts as a fault unless its meaning and examples clearly say otherwise."""
        leaning = float(np.mean([trouble - well for well, trouble in map(cues, texts)]))
        if self._embedder:
            healthy, faulty = map(self._embedder.fixed, _background())
            leaning += float(
                self._embedder(texts).mean(0) @ _direction([(healthy, False), (faulty, True)])
            )
        return leaning > -0.15

    def _nearest(self, question: Question, evidence: str) -> tuple[Neighbour, ...]:
        known = [
            (text, choice.name)
            for choice in question.choices
            for text in (choice.means, *choice.examples)
        ]
        pool = [*known, *((case.text, case.choice) for case in question.cases)]
        texts = tuple(text for text, _ in pool)
        similarity = (
            self._embedder(texts) @ self._embedder([evidence])[0]
            if self._embedder
            else np.array(_keywords(texts).similarities(evidence))
        )
        return tuple(
            Neighbour(pool[at][0], pool[at][1], round(float(similarity[at]), 2))
            for at in np.argsort(-similarity)[:_NEAREST]
        )


def _direction(sides: Sequence[tuple[Floats, bool]]) -> Floats:
    """The direction from healthy to faulty, by ridge regression."""
    vectors = np.vstack([vectors for vectors, _ in sides])
    targets = np.concatenate(
        [np.full(len(vectors), 1.0 if faulty else -1.0) for vectors, faulty in sides]
    )
    gram = vectors.T @ vectors + _RIDGE * np.eye(vectors.shape[1])
    return np.asarray(np.linalg.solve(gram, vectors.T @ targets), np.float32)
