"""Makes and records a decision: by a rule if one matches, or else by the model, or else unsure."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from msgspec import structs

from edged.core import entries as e
from edged.core.errors import Invalid, ModelError
from edged.core.journal import Scope
from edged.core.model import Case, Choice, Model, Proposal, Proposer, Question, Scorer, Turn
from edged.core.tools import ToolSpec
from edged.syntax import Fields, Pattern

MIN_CONFIDENCE = 0.6
MAX_EVIDENCE = 64 * 1024

_CUT = f"only the last {MAX_EVIDENCE // 1024} KiB of the evidence was kept"


@dataclass(frozen=True)
class Decision:
    choices: Sequence[Choice]
    min_confidence: float = MIN_CONFIDENCE
    rules: Mapping[str, Sequence[Pattern]] = field(default_factory=dict)
    fills: Mapping[str, ToolSpec] = field(default_factory=dict)
    """For each choice with `fill`: its tool, with only the arguments that the model supplies."""
    topic: str = ""

    async def make(
        self,
        scope: Scope,
        model: Model | None,
        evidence: str,
        cases: Callable[[], Sequence[Case]] = tuple,
    ) -> e.Decided:
        """Decide, or return the recorded decision. `model` scores, and proposes any `fill`."""
        slot, kept = scope.slot(), evidence[-MAX_EVIDENCE:]
        if before := slot.decided(kept):
            return before
        made = e.Decided(
            task=slot.task,
            slot=slot.ordinal,
            evidence=kept,
            choice=None,
            by=None,
            confidence=0,
            topic=self.topic,
            choices=tuple(choice.name for choice in self.choices),
            note=_CUT * (kept != evidence),
        )
        matched = [
            name
            for name, patterns in self.rules.items()
            if any(one.search(evidence) for one in patterns)
        ]
        if len(matched) == 1:
            made = structs.replace(made, choice=matched[0], by="rule", confidence=1)
        if made.choice is None or made.choice in self.fills:
            if not evidence.strip():
                made = _unsure(made, "there is no evidence")
            elif model is None:
                cause = (
                    f"'{made.choice}' needs arguments"
                    if made.choice
                    else f"{'several rules' if matched else 'no rule'} matched"
                )
                made = _unsure(made, f"{cause}, and no model is configured")
            else:
                scope.check_budget("tokens")
                with scope.spending("model_calls"):
                    made = await self._ask_model(
                        scope, model, structs.replace(made, asked_model=True), cases
                    )
        scope.journal.append(made)
        return made

    async def _ask_model(
        self, scope: Scope, model: Model, made: e.Decided, cases: Callable[[], Sequence[Case]]
    ) -> e.Decided:
        from edged.model.text import relevance

        try:
            if made.choice is None:
                made, line = await self._choose(model, made, cases())
            else:
                line = self._matching_line(made.choice, made.evidence)
            if made.choice is None or made.choice not in self.fills:
                return made
            means = next(choice.means for choice in self.choices if choice.name == made.choice)
            turn = Turn(
                instructions_to_fill(means),
                (self.fills[made.choice],),
                (relevance.around(made.evidence, line),),
                self.min_confidence,
            )
            proposal = await propose(scope, model, turn)
        except ModelError as error:
            return _unsure(made, error.message)
        made = structs.replace(
            _noted(made, proposal.note),
            by="model",
            confidence=round(made.confidence * proposal.confidence, 3),
            args=proposal.args,
            tokens=made.tokens + proposal.tokens,
        )
        if not proposal.tool:
            return _unsure(made, f"the model gave no arguments for '{made.choice}'")
        if made.confidence < self.min_confidence:
            short = f"does not reach a confidence of {self.min_confidence}"
            return _unsure(made, f"with its arguments, '{made.choice}' {short}")
        return made

    def _matching_line(self, choice: str, evidence: str) -> str:
        lines = reversed(evidence.splitlines())
        matching = (one for one in lines for rule in self.rules[choice] if rule.search(one))
        return next(matching, "")

    async def _choose(
        self, model: Scorer, made: e.Decided, cases: Sequence[Case]
    ) -> tuple[e.Decided, str]:
        names = [choice.name for choice in self.choices]
        known = tuple(case for case in cases if case.choice is None or case.choice in names)
        scored = await model.score(Question(made.evidence, tuple(self.choices), known))
        scores = {name: round(scored.choices.get(name, 0), 3) for name in names}
        best = max(names, key=scores.__getitem__)
        made = structs.replace(
            _noted(made, scored.note),
            by="model",
            confidence=scores[best],
            scores=scores,
            nearest=scored.nearest,
            tokens=scored.tokens,
        )
        if not scores[best] or scores[best] < self.min_confidence:
            return _unsure(made, f"no choice reaches a confidence of {self.min_confidence}"), ""
        return structs.replace(made, choice=best), scored.line


def instructions_to_fill(means: str) -> str:
    return f"You look after a machine. The user's message has been understood as: {means}."


async def propose(scope: Scope, model: Proposer, turn: Turn) -> Proposal:
    """Get a call from the model, and check that its tool was offered and its arguments fit."""
    proposal = await model.propose(
        turn, lambda text: scope.journal.append(e.Token(task=scope.path, text=text))
    )
    if proposal.tool is None:
        return proposal
    try:
        for tool in turn.tools:
            if tool.name == proposal.tool:
                return structs.replace(
                    proposal, args=Fields(tool.args, "argument").complete(proposal.args)
                )
        raise Invalid(f"'{proposal.tool}' was not offered")
    except Invalid as error:
        return Proposal(
            None, tokens=proposal.tokens, note=f"the model's call was set aside: {error}"
        )


def _noted(made: e.Decided, note: str) -> e.Decided:
    return structs.replace(made, note="; ".join(filter(None, [made.note, note])))


def _unsure(made: e.Decided, why: str) -> e.Decided:
    return structs.replace(
        _noted(made, why),
        choice=None,
        by=made.by if made.by == "model" else None,
        confidence=made.confidence * bool(made.scores),
    )
