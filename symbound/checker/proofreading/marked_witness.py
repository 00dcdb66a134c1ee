"""The counterexample by which `check` refutes a marked step."""

from contextlib import suppress
from dataclasses import replace

from symbound.checker.proofreading.judging import StepJudge
from symbound.checker.proofreading.screening import SampledModels
from symbound.checker.proofreading.step_prover import StepProver
from symbound.models.counterexample import Counterexample
from symbound.readers.tex.documents.evidence import fitted_facts
from symbound.readers.tex.documents.readings import StepReading
from symbound.readers.tex.documents.stated_facts import Premise
from symbound.readers.tex.notation import marks
from symbound.readers.tex.notation.marks import parts
from symbound.support.budget import Budget
from symbound.support.errors import InputError
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.tree import Expr


def counterexample(judge: StepJudge, prover: StepProver, seconds: float) -> Counterexample | None:
    """A model of all the step's facts in which it fails, and which rests on nothing unknown."""
    meanings = [fact for fact in judge.step.facts if fact.source]
    needed = [
        fact
        for fact in meanings
        if not fact.variables or fitted_facts.relevant([fact], judge.claim)
    ]
    plain = [fact for fact in judge.step.facts if not fact.source]
    if not _has_a_gradient(judge.claim, *(fact.expr for fact in plain)):
        needed = [fact for fact in meanings if not _has_a_gradient(fact.expr)]
    if {f.source for f in needed if f.variables} != {f.source for f in meanings if f.variables}:
        return None
    # Only for numbers is "for all" decided, so they are tried first.
    for meant in ([_for_numbers(fact) for fact in needed], needed):
        with suppress(InputError):
            reading = StepReading(judge.claim, [*plain, *meant], judge.step.declared, special=True)
            if not (reading.left_out or reading.translator.unknowns):
                facts = [*(fact.term for fact in reading.facts), *prover.domain(reading.claim)]
                screen = SampledModels(facts, reading.to_refute())
                return screen.witness(2000, Budget(seconds=seconds))
    return None


def _for_numbers(fact: Premise) -> Premise:
    def change(expr: Expr) -> Expr | None:
        return tree.call("abs", *parts(expr)) if marks.word_of(expr) == marks.NORM else None

    return replace(fact, expr=marks.rewritten(fact.expr, change))


def _has_a_gradient(*exprs: Expr) -> bool:
    """Whether a derivative is named, which a model would have to tie to its function."""
    names = marks.free_names(*exprs)
    return any(name.startswith(("grad", "hess")) or name.endswith("'") for name in names)
