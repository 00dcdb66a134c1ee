"""The counterexample by which `check` refutes a marked step, unless the prose rules it out."""

from contextlib import suppress
from dataclasses import replace

from symbound.checker.proofreading.judging import StepJudge
from symbound.checker.proofreading.screening import SampledModels
from symbound.checker.proofreading.step_prover import StepProver
from symbound.models.counterexample import Counterexample
from symbound.readers.tex.cursor import GREEK
from symbound.readers.tex.documents.evidence import fitted_facts
from symbound.readers.tex.documents.evidence.unsaid import customs
from symbound.readers.tex.documents.marked import MarkedStep
from symbound.readers.tex.documents.readings import StepReading
from symbound.readers.tex.documents.stated_facts import Premise
from symbound.readers.tex.notation import marks
from symbound.readers.tex.notation.marks import parts
from symbound.readers.tex.notation.randomness import random_names
from symbound.readers.tex.notation.said_of_names import DATA, MAYBE_INDEPENDENT, PECULIAR
from symbound.support.budget import Budget
from symbound.support.errors import InputError
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.tree import Expr
from symbound.syntax.printer import show


def counterexample(judge: StepJudge, prover: StepProver, seconds: float) -> Counterexample | None:
    """A model of all the step's facts in which it fails, and which rests on nothing unknown."""
    meanings = [fact for fact in judge.step.facts if fact.source]
    needed = [
        fact
        for fact in meanings
        if not fact.variables or fitted_facts.relevant([fact], judge.claim)
    ]
    plain = [fact for fact in judge.step.facts if not fact.source]
    plain += [fact for fact in fitted_facts.relevant(plain, judge.claim) if fact not in plain]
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


def unheeded_words(marked: MarkedStep) -> str:
    """What the prose says of the step's names in words that no counterexample heeds, if any."""
    step = marked.special
    if isinstance(step.claim, InputError):
        return ""
    declared, random = step.declared, random_names([step.claim], step.declared)[0]
    uses = [e for e in dict.fromkeys(marks.within(step.claim)) if marks.head_of(e) in random]
    is_summed = not marks.bound_names(step.claim).isdisjoint(marks.free_names(*uses))
    is_marked = marked.marked_words.says(DATA, MAYBE_INDEPENDENT)
    if declared.says(DATA, MAYBE_INDEPENDENT) and (uses[1:] or is_summed) and not is_marked:
        names = ", ".join(map(_in_latex, uses))
        return _advice("speaks of independence", rf"{names} \text{{ are independent}}")
    for name in sorted(marks.free_names(step.claim)):
        is_spoken_of = any(name in fact.names for fact in marked.step.facts)
        if declared.says(name, PECULIAR) and not is_spoken_of:
            return _advice(f"says what kind of thing `{name}` is", "...")
    return ""


def unheeded_facts(marked: MarkedStep, prover: StepProver, seconds: float) -> str:
    """The facts of the prose that bear on a refuted step, if no counterexample meets them all."""
    step, known = marked.special, {fact.expr for fact in marked.special.facts}
    if isinstance(step.claim, InputError):
        return ""
    offered = [
        fact
        for fact in marked.in_prose
        if fact.expr not in known and not fitted_facts.is_restatement(fact.expr, step.claim)
    ]
    bearing = (*fitted_facts.relevant(offered, step.claim), *customs.chords(step.claim, offered))
    places = {fact.place for fact in bearing}
    facts = [fact for fact in offered if fact.place in places]
    with suppress(InputError):
        judge = StepJudge(replace(step, facts=(*step.facts, *facts)), is_marked=True)
        # Models of a "for all" are seldom found, so that there is none says little.
        is_general = any(fact.variables for fact in facts)
        is_settled = not facts or counterexample(judge, prover, seconds)
        if not is_settled and (not is_general or judge.proof(prover, seconds)):
            lines = ", ".join(map(str, sorted({place.line for place in places})))
            said = ", ".join(dict.fromkeys(map(_as_marker, facts)))
            return _advice(
                f"has facts that no counterexample was found to meet (line {lines})", said
            )
    return ""


def _advice(objection: str, assumption: str) -> str:
    return (
        f"the prose {objection}; a proof may use that only from `% symbound: assume {assumption}`"
    )


def _as_marker(fact: Premise) -> str:
    name, _, word = fact.source.partition(" is ")
    if word:
        return rf"{_in_latex(tree.Name(name))} \text{{ is {word}}}"
    is_scalar = all(
        isinstance(e, tree.Name) or not marks.head_of(e) for e in marks.within(fact.expr)
    )
    return show(fact.expr) if is_scalar and "\\" not in show(fact.expr) else "..."


def _in_latex(use: Expr) -> str:
    name = marks.head_of(use)
    indices = ",".join(map(show, parts(use))) if isinstance(use, tree.Index) else ""
    return "\\" * (name in GREEK) + name + (f"_{{{indices}}}" if indices else "")


def _for_numbers(fact: Premise) -> Premise:
    def change(expr: Expr) -> Expr | None:
        return tree.call("abs", *parts(expr)) if marks.word_of(expr) == marks.NORM else None

    return replace(fact, expr=marks.rewritten(fact.expr, change))


def _has_a_gradient(*exprs: Expr) -> bool:
    """Whether a derivative is named, which a model would have to tie to its function."""
    names = marks.free_names(*exprs)
    return any(name.startswith(("grad", "hess")) or name.endswith("'") for name in names)
