"""Telling a slip from a missing fact: a slip is false, and one small edit makes it follow."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from symbound.checker.proofreading.edits import Edit, edited, edits_of, in_source
from symbound.checker.proofreading.screening import SampledModels
from symbound.checker.proofreading.step_prover import StepProver
from symbound.kernel import symbols as s
from symbound.kernel.sorts import INT, REAL
from symbound.kernel.terms import Term, Var, num
from symbound.models.counterexample import Counterexample
from symbound.readers.tex.documents.rows import WrittenStep
from symbound.support.budget import Budget
from symbound.support.errors import InputError
from symbound.terms.shapes import atoms, is_numeric, order, symbols_in

_MODELS, _FEWEST_MODELS, _MOST_EDITS, _MOST_PROOFS = 60, 4, 250, 4
_CLOSE = 1e-9


@dataclass(frozen=True)
class NearMiss:
    what: str
    fix: str
    witness: Counterexample
    used: frozenset[Term]


@dataclass
class _Candidate:
    edit: Edit
    claim: Term
    is_tight: bool = False  # its sides were equal, and not 0, in a model where the step failed
    is_identity: bool = True


def positivity(claim: Term) -> list[Term]:
    """That each plain number is positive, as authors take their parameters to be."""
    numbers = sorted((x for x in claim.free if x.sort in (REAL, INT)), key=order)
    return [s.LT(num(0, x.sort), x) for x in numbers if x.name != "outcome"]


def near_miss(
    step: WrittenStep,
    read: Callable[[WrittenStep], Term],
    facts: Sequence[Term],
    lines: Sequence[str],
    prover: StepProver,
    budget: Budget,
    *,
    signs_only: bool = False,
) -> NearMiss | None:
    """`read` gives the claim of the step, or of an edited copy."""
    claim = read(step)
    if claim.symbol not in (s.EQ, s.LE, s.LT):
        return None
    if signs_only and (claim.symbol is s.EQ or s.EXPECT in symbols_in(claim)):
        return None
    screen = SampledModels(facts, claim)
    if all(screen.models(20, budget.seconds_left() / 4)):
        return None
    # A step that only lacks the sign of a value such as c(t) needs a fact, and has no slip.
    values = [t for t in atoms(claim) if isinstance(t.head, Var) and t.args and t.sort is REAL]
    signed = SampledModels([*facts, *(s.LE(num(0), t) for t in values)], claim)
    if values and all(signed.models(_MODELS, budget.seconds_left() / 4)):
        return None
    live = []
    edits = [edit for edit in edits_of(step) if edit.what == "a sign" or not signs_only]
    for edit in edits[:-1][:_MOST_EDITS] + edits[-1:]:  # the direction comes last
        with suppress(InputError):
            if not budget.is_late() and (changed := read(edited(step, edit))).free <= claim.free:
                live += [_Candidate(edit, changed)] if changed.symbol is claim.symbol else []
    budget.allow(max(budget.seconds_left(), 1))
    failures = strictly_held = 0
    for has_held in screen.models(_MODELS, budget.seconds_left()):
        failures += not has_held
        sides = screen.sides(_as_numbers(claim))
        strictly_held += has_held and sides is not None and not _are_equal(*sides)
        live = [each for each in live if _survives(each, screen, has_held)]
        if not live:
            return None
    if failures < _FEWEST_MODELS:
        return None
    budget.allow(max(budget.seconds_left(), 1))
    for candidate in [c for c in live if _is_telling(c, claim, strictly_held)][:_MOST_PROOFS]:
        if fix := in_source(step, candidate.edit, lines):
            proof = prover.prove(facts, candidate.claim, budget, has_model=True)
            if proof is not None and (witness := screen.witness(20 * _MODELS, Budget(seconds=2))):
                return NearMiss(candidate.edit.what, fix, witness, proof[0])
    return None


def _as_numbers(claim: Term) -> Term:
    """A comparison of vectors is screened by their first entries."""
    left, right = claim.args
    while not is_numeric(left):
        left, right = (s.INDEX(side, num(1, INT)) for side in (left, right))
    return claim if left is claim.args[0] else s.EQ(left, right)


def _are_equal(left: float, right: float) -> bool:
    return abs(left - right) <= _CLOSE * max(abs(left), abs(right), _CLOSE)


def _survives(candidate: _Candidate, screen: SampledModels, has_held: bool) -> bool:
    if (sides := screen.sides(_as_numbers(candidate.claim))) is None:
        return True
    is_equal = _are_equal(*sides)
    # Any bound on a probability or an indicator is met where it is 1.
    is_trivial = _are_equal(sides[0], 1) and s.IND in symbols_in(candidate.claim)
    candidate.is_tight |= is_equal and not has_held and sides[0] != 0 and not is_trivial
    candidate.is_identity &= is_equal
    return is_equal or (candidate.claim.symbol is not s.EQ and sides[0] < sides[1])


def _is_telling(candidate: _Candidate, claim: Term, strictly_held: int) -> bool:
    """Whether a missing fact is unlikely to be what makes the step differ from this edit of it."""
    if candidate.claim.args[0] is candidate.claim.args[1]:
        return False  # no author writes `x = x`
    if claim.symbol is s.EQ:
        return candidate.is_tight
    if candidate.edit.what == "the direction":
        return not strictly_held
    if any(end > start and text in ("", "1") for start, end, text in candidate.edit.changes):
        # Without one of its factors a bound is often true, and tight where that factor is 1.
        return candidate.is_tight and not strictly_held
    # An inequality that holds for some values may well have a condition, such as a small step size.
    return candidate.is_tight and (not candidate.is_identity or not strictly_held)
