"""Giving a goal to the arithmetic oracle, with the facts that bear on it."""

from collections.abc import Iterable, Iterator
from itertools import islice

from symbound.kernel import symbols as s
from symbound.kernel.arithmetic import Method
from symbound.kernel.rules import Theorem
from symbound.kernel.sorts import INT
from symbound.kernel.terms import Term, Var, num
from symbound.tactics import logic
from symbound.tactics.ground import enclosure
from symbound.tactics.reals import signs
from symbound.tactics.reals.forms.simplify import PIECEWISE
from symbound.tactics.reals.hypotheses import known
from symbound.tactics.reals.region import Region, StuckError
from symbound.terms import algebra
from symbound.terms.quotients import leaves
from symbound.terms.shapes import CONNECTIVES, is_numeric

EFFORT = 40_000
_LARGE = 10**6
_EFFORT_PER_FUEL = 4_000
_RECURSIVE = frozenset([s.FACTORIAL, s.BINOMIAL, s.POW])
_TRANSPARENT = frozenset([s.SQRT, s.FLOOR, s.CEIL, *PIECEWISE])


def visible(formula: Term) -> Iterator[Term]:
    """The atoms that the oracle sees, once it has the definitions of roots, `abs` and the like."""
    if not is_numeric(formula):
        is_open = formula.symbol in CONNECTIVES or formula.symbol in (s.LE, s.LT, s.EQ)
        for arg in formula.args if is_open else ():
            yield from visible(arg)
        return
    for atom in leaves(formula):
        yield atom
        for arg in atom.args if atom.symbol in _TRANSPARENT | _RECURSIVE else ():
            yield from visible(arg)


def is_algebraic(formula: Term) -> bool:
    return all(
        isinstance(atom, Var) or not atom.free or atom.symbol in _TRANSPARENT
        for atom in visible(formula)
    )


def linear(region: Region, goal: Term) -> Theorem | None:
    return region.context.decide(goal, [each.theorem for each in known(region)])


def decide(region: Region, goal: Term, effort: int = EFFORT) -> Theorem:
    """Ask the oracle with the facts about the goal's atoms, then with all those linked to them."""
    context, own = region.context, set(visible(goal))
    facts = {each.theorem: set(visible(each.theorem.claim)) for each in known(region)}
    facts |= {fact: set(visible(fact.claim)) for fact in region.equations.values()}
    linked = set(own)
    for _ in range(4):
        linked.update(*(found for found in facts.values() if not found.isdisjoint(linked)))
    near = [fact for fact, found in facts.items() if found <= own]
    far = [fact for fact, found in facts.items() if found <= linked or not own]
    for chosen in [near, far] if len(far) > len(near) else [near]:
        seen = dict.fromkeys(a for f in (goal, *(c.claim for c in chosen)) for a in visible(f))
        premises = [*chosen, *(law for atom in seen for law in _about(region, atom))]
        context.session.spend(effort / _EFFORT_PER_FUEL / 4)
        if found := context.decide(goal, premises, Method.NONLINEAR, effort):
            return found
    may_be_empty = not region.points.size and any(atom.sort is INT for atom in own)
    if may_be_empty and (found := context.decide(goal, premises, Method.MIXED, EFFORT)):
        return found
    raise StuckError


def _about(region: Region, atom: Term) -> Iterable[Theorem]:
    if isinstance(atom, Var):
        return []
    if atom.symbol is s.SQRT:
        if region.side(signs.claim(atom.args[0], signs.NON_NEGATIVE)):
            return [region.law("sqrt_def", *atom.args, conditions=1)]
        return [region.law("sqrt_def", *atom.args)]
    if not atom.free:
        return enclosure(algebra.as_real(atom))
    if atom.symbol is s.EXP:
        return [region.law("exp_pos", *atom.args)]
    if atom.symbol is s.LN:
        return [region.signs[atom][1]] if atom in region.signs else []
    return [*_automatic(region, atom), *_whole(region, atom)]


def _whole(region: Region, atom: Term) -> Iterator[Theorem]:
    """Case splits for an integer atom, just outside the values that it is seen to take."""
    seen = [x.unique_fmpz() for x in region.points.values(atom) if abs(x) < _LARGE]
    values = [int(x) for x in seen if x is not None]
    for k in {min(values), max(values) + 1} if values and atom.sort is INT else ():
        yield logic.follows(s.OR(s.LE(atom, num(k - 1, INT)), s.LE(num(k, INT), atom)))


def _automatic(region: Region, atom: Term) -> list[Theorem]:
    """The instances of the `[auto]` lemmas that this atom alone sets off."""
    return [
        clause.instance(found)
        for clause in (region.lemmas.tagged("auto", atom.symbol) if atom.symbol else ())
        if len(clause.triggers) == 1
        for found in islice(clause.exact.matches(clause.triggers[0], atom), 1)
        if clause.is_complete(found)
    ]
