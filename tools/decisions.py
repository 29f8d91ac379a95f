"""Fit the decider's weights, and measure it.

    python tools/decisions.py fit        # on the tuning families; prints weights for weighing.py
    python tools/decisions.py measure    # the shipped weights, on the held-out families

A case is right if it gets its own choice, and wrong if it gets any other. A `healthy` or
`unrelated` case is wrong if it gets one. "Right" is out of the faults, and "wrong" out of all.
"""

import argparse
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from edged.core.model import Choice, Question
from edged.files import Source
from edged.model import cache, weighing
from edged.model.decisions import MIN_CONFIDENCE
from edged.model.messages import Setup
from edged.model.settings import ModelSettings
from edged.model.weighing import Signals, Weights
from edged.model.worker import Worker

RIDGE = 0.003
PARTS = {
    "keywords alone": {"keywords", "well_word", "trouble_word"},
    "language model alone": {"label"},
    "embedding alone": {"meaning"},
    "all but the language model": {"keywords", "well_word", "trouble_word", "meaning"},
}


@dataclass
class Sample:
    signals: Signals
    truth: int
    """The index of its choice, or -1."""
    trouble: bool


def families(split):
    for path in sorted(Path(__file__).with_name("families").glob("*.yaml")):
        family = Source.read(path).load().plain()
        if family["split"] == split:
            choices = tuple(
                Choice(name, one["means"], tuple(one["examples"]))
                for name, one in family["choices"].items()
            )
            yield (
                choices,
                [(text, label) for label, texts in family["cases"].items() for text in texts],
            )


def read(decider, split):
    samples = []
    for choices, cases in families(split):
        names = [choice.name for choice in choices]
        for text, label in cases:
            signals = decider.signals(
                Question(text, choices), text, decider.labels(choices, text)[0]
            )
            samples.append(
                Sample(signals, names.index(label) if label in names else -1, label != "healthy")
            )
    return samples


def regress(designs, truths):
    """Multinomial logistic regression by Newton's method. A design has one row for each option."""
    weights = np.zeros(designs[0].shape[1])
    for _ in range(40):
        gradient, curvature = RIDGE * weights, RIDGE * np.eye(len(weights))
        for design, truth in zip(designs, truths, strict=True):
            scores = design @ weights
            chances = np.exp(scores - np.logaddexp.reduce(scores))
            mean = chances @ design
            gradient += mean - design[truth]
            curvature += (design.T * chances) @ design - np.outer(mean, mean)
        weights -= 0.5 * np.linalg.solve(curvature, gradient)
    return [round(float(weight), 2) for weight in weights]


def fit(samples, keep):
    first = samples[0].signals
    choices, other, trouble = (
        [name for name in group if name in keep | {"base"}]
        for group in (first.choices, first.other, first.trouble)
    )

    def which(signals):
        fits = np.stack([signals.choices[name] for name in choices], 1)
        return np.block(
            [
                [fits, np.zeros((len(fits), len(other)))],
                [np.zeros(len(choices)), np.array([signals.other[name] for name in other])],
            ]
        )

    troubled = [one for one in samples if one.trouble]
    both = regress([which(one.signals) for one in troubled], [one.truth for one in troubled])
    whether = [
        np.array([[0.0] * len(trouble), [one.signals.trouble[name] for name in trouble]])
        for one in samples
    ]
    return Weights(
        dict(zip(choices, both, strict=False)),
        dict(zip(other, both[len(choices) :], strict=True)),
        dict(zip(trouble, regress(whether, [int(one.trouble) for one in samples]), strict=True)),
    )


def verdicts(weights, samples):
    """Each case's confidence, and whether its best choice is its own."""
    chances = [weights.probabilities(one.signals) for one in samples]
    return np.array([one.max() for one in chances]), np.array(
        [one.argmax() == sample.truth for one, sample in zip(chances, samples, strict=True)]
    )


def report(title, weights, samples, thresholds=(MIN_CONFIDENCE,)):
    confidence, correct = verdicts(weights, samples)
    faults = sum(one.truth >= 0 for one in samples)
    for threshold in thresholds:
        chosen = confidence >= threshold
        right, wrong = (chosen & correct).sum() / faults, (chosen & ~correct).mean()
        print(
            f"{title:30} min_confidence {threshold:.1f}   right {right:6.1%}   wrong {wrong:6.1%}"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("action", choices=["fit", "measure"])
    options = parser.parse_args()
    model, embedding = ModelSettings(name="default").files()
    decider = Worker(
        Setup(str(model), str(embedding), 2, 2048, str(cache.folder() / "prefixes"))
    ).decider
    tuning, everything = read(decider, "tuning"), set().union(*PARTS.values())
    if options.action == "fit":
        for name, keep in (
            ("WITH_EMBEDDING", everything),
            ("WITHOUT_EMBEDDING", everything - {"meaning"}),
        ):
            print(name, "=", weights := fit(tuning, keep))
            report("on the tuning families", weights, tuning, (0.5, 0.6, 0.7, 0.8))
        return
    held_out = read(decider, "held-out")
    print(
        f"{len(held_out)} held-out cases, "
        f"of which {sum(one.truth >= 0 for one in held_out)} are faults"
    )
    report("the decider", weighing.WITH_EMBEDDING, held_out, (0.3, 0.5, 0.6, 0.7, 0.8, 0.9))
    report("all but the embedding", weighing.WITHOUT_EMBEDDING, held_out)
    for title, keep in PARTS.items():
        report(title, fit(tuning, keep), held_out)


if __name__ == "__main__":
    main()
