"""Instances of the lemmas tagged `[fact]`, chosen by the terms that a goal has."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

from symbound.kernel import symbols as s
from symbound.kernel.polynomials import expand
from symbound.kernel.rules import Theorem
from symbound.kernel.sorts import INT
from symbound.kernel.terms import Term, Var
from symbound.numeric.closed_roots import roots
from symbound.tactics import logic
from symbound.tactics.clauses import Clause
from symbound.tactics.matching import Match
from symbound.tactics.reals.abstraction import is_readable
from symbound.tactics.reals.goals import Goal
from symbound.tactics.reals.hypotheses import Limit, as_signs, limits, possible_sides
from symbound.tactics.reals.region import Region
from symbound.terms import algebra
from symbound.terms.quotients import size
from symbound.terms.shapes import ONE, ZERO, atoms, replace

# A lemma that compares two values of a function is also tried with one of them here.
_LANDMARKS = {s.LN(ONE): ZERO, s.EXP(ZERO): ONE}
_MOST_INSTANCES = 12
_ROUNDINGS = (s.FLOOR, s.CEIL)


@dataclass(frozen=True)
class LemmaBound:
    """A limit on an atom, and the instance of a lemma that should give it."""

    atom: Term
    limit: Limit
    clause: Clause
    match: Match


def bounds(goal: Goal) -> list[LemmaBound]:
    return goal.region.memo(("bounds", goal.gap), lambda: list(_bounds(goal)))


def _bounds(goal: Goal) -> Iterator[LemmaBound]:
    for atom, clause, found in _matches(goal):
        goal.region.context.session.spend(0.1)
        if not all(goal.points.suggest(found.apply(premise)) for premise in clause.premises):
            continue
        for value in map(found.apply, _solutions(clause)):
            for landmark, number in _LANDMARKS.items():
                value = replace(value, landmark, number)
            for side in possible_sides(goal.region, atom, value):
                yield LemmaBound(atom, Limit(value, side), clause, found)


@lru_cache(maxsize=1024)
def _solutions(clause: Clause) -> list[Term]:
    """The clause's conclusion, solved for its first pattern."""
    found = as_signs(clause.conclusion)
    return roots(found[0], _patterns(clause)[0]) if found else []


@lru_cache(maxsize=1024)
def _patterns(clause: Clause) -> list[Term]:
    """What to match in a goal: the tag's terms, or else the lemma's functions, roots last."""
    if not all(map(is_readable, (clause.conclusion, *clause.premises))):
        return []
    found = [
        atom
        for atom in atoms(clause.conclusion)
        if atom.args and atom.free and atom.symbol not in (s.DIV, s.INTERVAL)
    ]
    found.sort(key=lambda atom: (atom.symbol in (s.SQRT, s.ABS), -size(atom)))
    return list(clause.triggers) or found


def _clauses(region: Region, terms: Sequence[Term]) -> list[Clause]:
    heads = dict.fromkeys(term.symbol for term in terms if term.symbol)
    tagged = (region.lemmas.tagged("auto" if h in _ROUNDINGS else "fact", h) for h in heads)
    return [c for c in dict.fromkeys(c for each in tagged for c in each) if _patterns(c)]


def _matches(goal: Goal) -> Iterator[tuple[Term, Clause, Match]]:
    varying = [atom for atom in goal.atoms if atom.free and atom.args]
    # If a lemma's bound serves in an inductive step, it would have served without the induction.
    indices = goal.region.indices
    varying = [a for a in varying if a.sort is not INT or a.free.isdisjoint(indices)]
    others = [*_LANDMARKS, *varying, *_at_limits(goal, varying)]
    for clause in _clauses(goal.region, varying):
        first, *rest = _patterns(clause)
        for atom in (atom for atom in varying if atom.symbol is first.symbol):
            pool = [a for a in dict.fromkeys([*others, *_in_parts(atom)]) if a is not atom]
            for start in islice(clause.solving.matches(first, atom), 1):
                for found in islice(_complete(clause, rest, pool, start), _MOST_INSTANCES):
                    yield atom, clause, found


def _in_parts(atom: Term) -> Iterator[Term]:
    """For `ln(a + b)`, the terms `ln(a)` and `ln(b)`: it is near one if the other is small."""
    inner = expand(atom.args[0]) if atom.symbol is s.LN else {}
    for monomial in algebra.monomials(inner) if len(inner) in (2, 3) else ():
        yield s.LN(algebra.monomial_term(monomial, inner[monomial]))


def _at_limits(goal: Goal, varying: Sequence[Term]) -> Iterator[Term]:
    for x in goal.variables if len(goal.variables) == 1 else ():
        for limit in limits(goal.region, x):
            there = [replace(atom, algebra.as_real(x), limit.value) for atom in varying]
            yield from (a for a in there if not a.free and goal.points.is_defined(a))


def _complete(
    clause: Clause, patterns: Sequence[Term], pool: Sequence[Term], found: Match
) -> Iterator[Match]:
    if clause.is_complete(found):
        yield found
    elif patterns and clause.solving.is_known(patterns[0], found):
        yield from _complete(clause, patterns[1:], pool, found)
    elif patterns:
        for target in (other for other in pool if other.symbol is patterns[0].symbol):
            for extended in islice(clause.solving.matches(patterns[0], target, found), 1):
                yield from _complete(clause, patterns[1:], pool, extended)


def as_written(region: Region, formula: Term) -> list[Theorem]:
    """Instances for the terms of a goal that simplifying would take apart, such as `(1 + x)^n`."""
    present = [atom for atom in atoms(formula) if atom.args and atom.free]
    found: dict[Term, Theorem] = {}
    for clause in _clauses(region, present):
        patterns = _patterns(clause)
        if all(p.symbol is not s.POW and isinstance(arg, Var) for p in patterns for arg in p.args):
            continue
        for match in islice(_complete(clause, patterns, present, Match()), _MOST_INSTANCES):
            theorem = clause.instance(match)
            proofs = [region.side(match.apply(premise)) for premise in clause.premises]
            if all(proofs):
                theorem = logic.detach(theorem, *filter(None, proofs))
                found[theorem.claim] = theorem
    return list(found.values())
