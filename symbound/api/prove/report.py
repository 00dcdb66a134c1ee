"""What `prove` returns."""

import re
from dataclasses import dataclass, field
from typing import Any

from symbound.api.prove.question import Question
from symbound.checker.claims.scheduler import Outcome
from symbound.models.counterexample import Counterexample
from symbound.support.status import Status

_PLAIN_WORDS = {
    Status.PROVED: "the claim holds, and is defined, wherever the assumptions hold",
    Status.VACUOUS: "the assumptions contradict each other",
}
_LONG_ZEROS = re.compile(r"(?<![\d.])(\d*?[1-9])(0{9,})(?![\d.])")


@dataclass(frozen=True)
class Answer:
    """`status` is "proved", "refuted", "undefined", "vacuous" or "unknown".

    `witness` holds exact values as text. `claim` and `given` are what was read. Under the
    assumption `suggestion`, put before the others, the claim is proved. A line of a batch has its
    `id`, and the status "error" if it could not be read.
    """

    status: Status
    message: str
    witness: dict[str, str] | None = None
    suggestion: str | None = None
    steps: tuple[str, ...] = ()
    claim: str = ""
    given: tuple[str, ...] = ()
    id: Any = field(default=None, repr=False)
    finite_support: bool = False  # it is shown only for finitely supported distributions

    def __bool__(self) -> bool:
        return self.status is Status.PROVED

    def to_json(self) -> dict[str, Any]:
        return {
            "status": self.status,
            "witness": self.witness,
            "message": self.message,
            "suggestion": self.suggestion,
            "steps": list(self.steps),
            "claim": self.claim,
            "given": list(self.given),
            "finite_support": self.finite_support,
        }

    def __str__(self) -> str:
        return f"{self.status}{' *' if self and self.finite_support else ''}: {self.message}"

    def _repr_markdown_(self) -> str:
        given = ", ".join(f"`{each}`" for each in self.given)
        lines = [f"**{self.status}**: `{self.claim}`" + (f", given {given}" if given else "")]
        lines += ["", "````text", self.message, *self.steps, "````"]
        return "\n".join(lines)


@dataclass(frozen=True)
class Answers:
    """The verdicts on a batch, in the order of its lines."""

    results: tuple[Answer, ...]

    def __bool__(self) -> bool:
        return all(self.results)

    def to_json(self) -> dict[str, Any]:
        return {"results": [batch_line(result) for result in self.results]}

    def __str__(self) -> str:
        return "\n".join(f"{result.id}: {result}" for result in self.results)

    def _repr_markdown_(self) -> str:
        return "\n".join(f"    {line}" for line in str(self).splitlines())


def batch_line(verdict: Answer) -> dict[str, Any]:
    return {"id": verdict.id, **verdict.to_json()}


def verdict_on(question: Question, outcome: Outcome) -> Answer:
    found, witness = outcome.counterexample, None
    if found is not None:
        witness = {question.spellings.get(x, x): value for x, value in found.witness.items()}
        message = _failure(found, outcome.suggestion, question)
    elif outcome.status is Status.UNKNOWN:
        message = "neither a proof nor a counterexample was found"
        message += f"; {outcome.message}" if outcome.message else ""
    else:
        message = outcome.message or _PLAIN_WORDS[outcome.status]
    if outcome.mark:
        message += f", but only for finitely supported distributions: {outcome.mark}"
    return Answer(
        outcome.status,
        message,
        witness,
        outcome.suggestion,
        outcome.steps,
        question.claim,
        question.given,
        finite_support=outcome.mark is not None,
    )


def _failure(found: Counterexample, suggestion: str | None, question: Question) -> str:
    values = {name: _LONG_ZEROS.sub(_as_power, value) for name, value in found.witness.items()}
    message = Counterexample(found.status, values, found.reason).message
    if suggestion is None:
        return message
    where = " first" if found.reason.startswith("an assumption") and question.given else ""
    return f"{message}. It is proved if you assume `{suggestion}`{where}"


def _as_power(match: re.Match[str]) -> str:
    power = f"10^{len(match[2])}"
    return power if match[1] == "1" else f"({match[1]}*{power})"
