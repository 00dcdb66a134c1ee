"""A region's facts in simple form, and the limits that they put on each atom."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from math import ceil

from symbound.kernel import rules
from symbound.kernel import symbols as s
from symbound.kernel.arithmetic import Method
from symbound.kernel.polynomials import UNIT, TooLargeError, add, expand, ring
from symbound.kernel.rules import Theorem
from symbound.kernel.sorts import INT, REAL
from symbound.kernel.terms import Term, Var, num
from symbound.numeric.closed_roots import mentions, roots
from symbound.tactics import logic
from symbound.tactics.reals import signs
from symbound.tactics.reals.forms.field import settle
from symbound.tactics.reals.forms.simplify import PIECEWISE, branches, definition, simple, simplify
from symbound.tactics.reals.region import Region, Signs, StuckError
from symbound.terms import algebra
from symbound.terms.quotients import leaves, product, quotient, scaled
from symbound.terms.shapes import ONE, atoms, is_comparison, replace

_RELATIONS = {s.LE: signs.NON_NEGATIVE, s.LT: signs.POSITIVE, s.EQ: signs.NULL}


@dataclass(frozen=True)
class Known:
    """A fact. If it is a comparison, `theorem` gives the signs of `gap`."""

    theorem: Theorem
    gap: Term | None = None


@dataclass(frozen=True)
class Limit:
    """The atom lies on one side of a value: above it if `side` is 1, below it if that is -1."""

    value: Term
    side: int
    is_strict: bool = False

    def claim(self, term: Term) -> Term:
        relation = s.LT if self.is_strict else s.LE
        return relation(self.value, term) if self.side > 0 else relation(term, self.value)


def as_signs(formula: Term) -> tuple[Term, Signs] | None:
    """A comparison, or the denial of one, as the signs of a difference."""
    if found := signs.read(formula):
        return found
    if formula.symbol is s.NOT:
        inner = as_signs(formula.args[0])
        return inner and (inner[0], signs.ANY - inner[1])
    if not is_comparison(formula):
        return None
    assert formula.symbol is not None
    left, right = map(algebra.as_real, formula.args)
    return s.SUB(right, left), _RELATIONS[formula.symbol]


def known(region: Region) -> list[Known]:
    """The region's facts in simple form; or, while they are being simplified, as they stand."""
    return [each for parts in by_fact(region).values() for each in parts]


def by_fact(region: Region) -> dict[Theorem, list[Known]]:
    """What each fact comes to in simple form. Simplifying asks for this too, and gets a part."""
    found: dict[Theorem, list[Known]] = region.memo("digest", dict)
    if found or not region.facts:
        return found
    inherited = by_fact(region.parent) if region.parent else {}
    for fact in region.facts:
        _note_equation(region, fact)
    is_same = region.parent and region.equations.keys() == region.parent.equations.keys()
    for fact in region.facts:
        found[fact] = (inherited.get(fact) if is_same else None) or [Known(fact)]
    for fact, parts in sorted(found.items(), key=lambda pair: len(atoms(pair[0].claim))):
        if any(part.gap is None or _is_unsettled(part.gap) for part in parts):
            found[fact] = [k for piece in _pieces(region, fact) for k in digest(region, piece)]
            region.failures.clear()
            region.simplified.clear()
    return found


def digest(region: Region, fact: Theorem) -> list[Known]:
    """Simplify a comparison, divide it by the factors that have a sign, and put it on record."""
    found = as_signs(fact.claim)
    if found is None:
        return [Known(fact)]
    gap, possible = found
    try:
        theorem = fact if signs.read(fact.claim) else logic.follows(signs.claim(*found), fact)
        if equation := simplify(region, gap):
            theorem = settle(region, signs.transported(theorem, equation, possible))
        return [_cancel(region, theorem, simple(region, gap), possible)]
    except (StuckError, TooLargeError):
        return [Known(fact)]


def _cancel(region: Region, theorem: Theorem, gap: Term, possible: Signs) -> Known:
    whole, direction = quotient(gap), 1
    signed, kept = [], list(whole.factors)
    for factor in sorted(kept, key=lambda pair: (pair[1] > 0, len(expand(pair[0])))):
        seen = region.points.signs(factor[0])
        is_last = len(kept) == 1 and factor[1] > 0
        is_signed = seen in (signs.POSITIVE, signs.NEGATIVE) and not is_last
        if is_signed and region.side(signs.claim(factor[0], seen)):
            kept.remove(factor)
            signed.append(factor)
            direction *= min(seen) ** abs(factor[1])
    rest, scale = product(kept), scaled(whole.coefficient, product(signed))
    if not whole.coefficient or rest is ONE:
        return Known(theorem, gap)
    if scale is not ONE:
        way = frozenset([direction if whole.coefficient > 0 else -direction])
        split = settle(region, region.promise(s.EQ(gap, s.MUL(scale, rest))))
        theorem = signs.transported(theorem, split, possible)
        theorem = signs.cancelled(theorem, possible, region.require(signs.claim(scale, way)), way)
        possible = signs.times(possible, way)
    signs.record(region, rest, possible, theorem)
    return Known(theorem, rest)


def _is_unsettled(gap: Term) -> bool:
    return any(atom.symbol in PIECEWISE or atom.symbol is s.POW for atom in atoms(gap))


def _pieces(region: Region, fact: Theorem) -> Iterator[Theorem]:
    """The fact, with what it says of each branch of `abs` or `max`, or of a whole number."""
    found = as_signs(fact.claim)
    rounded = found and _rounded(*found)
    yield (rounded and region.context.decide(rounded, [fact])) or fact
    for atom in leaves(found[0]) if found else ():
        if found and atom.symbol in (s.ABS, s.MAX, s.MIN):
            for _, value in branches(atom):
                weaker = signs.claim(replace(found[0], atom, value), found[1])
                if region.points.allow(weaker) and (
                    piece := region.context.decide(weaker, [fact, *definition(region, atom)])
                ):
                    yield from _pieces(region, piece)


def _rounded(gap: Term, possible: Signs) -> Term | None:
    """`n > 2` and `n >= 5/2` are both `n >= 3`."""
    with suppress(TooLargeError):
        polynomial = add({}, expand(gap), 1 if 1 in possible else -1)
        constant = polynomial.get(UNIT, 0)
        varying = add(polynomial, {UNIT: -constant} if constant else {})
        is_one_sided = len(possible - {0}) == 1
        if varying and is_one_sided and algebra.is_integral(varying):
            least = ceil(-constant) if 0 in possible else -ceil(constant) + 1
            if least != -constant:
                return s.LE(num(least, INT), algebra.to_term(varying, INT))
    return None


def _note_equation(region: Region, fact: Theorem) -> None:
    """If the fact can be solved for a variable, have that variable replaced from now on."""
    if fact.claim.symbol is not s.EQ or not is_comparison(fact.claim):
        return
    try:
        gap = algebra.slack(fact.claim)
    except TooLargeError:
        return
    taken = frozenset().union(*(key.free for key in region.equations))
    variables = [a for a in reversed(algebra.atoms_of(gap)) if isinstance(a, Var)]
    for x in sorted(variables, key=lambda x: (x is not fact.claim.args[0], x.sort is INT)):
        parts = algebra.linear_in(gap, x) if taken.isdisjoint([x]) else None
        if not parts or not (scale := algebra.value(parts[0])):
            continue
        value = algebra.over(parts[1], UNIT, -scale)
        sort = INT if x.sort is INT and algebra.is_integral(value) else REAL
        solution = algebra.to_term(value, sort)
        if not solution.free.isdisjoint(taken | {x}):
            continue
        claim = s.EQ(x if sort is x.sort else s.TO_REAL(x), solution)
        equation = region.context.decide(claim, [fact], Method.NONLINEAR)
        if equation and sort is INT:
            region.equations[x] = equation
            equation = rules.congruence(s.TO_REAL(x).head, [equation])
            equation = logic.then(equation, ring(s.TO_REAL(solution), algebra.to_term(value)))
        if equation:
            region.equations[algebra.as_real(x)] = equation
            return


def limits(region: Region, atom: Term) -> list[Limit]:
    """The values that the facts seem to keep the atom to one side of."""

    def compute() -> list[Limit]:
        gaps = [each.gap for each in known(region) if each.gap and mentions(each.gap, atom)]
        return list(dict.fromkeys(b for gap in gaps for b in _limits_from(region, gap, atom)))

    return region.memo(("limits", atom, len(by_fact(region)), len(known(region))), compute)


def _limits_from(region: Region, gap: Term, atom: Term) -> Iterator[Limit]:
    is_strict = 0 not in signs.apparent(region, gap)
    for root in roots(gap, atom):
        for side in possible_sides(region, atom, root):
            with suppress(TooLargeError):
                yield Limit(quotient(root).term, side, is_strict)


def possible_sides(region: Region, atom: Term, value: Term) -> Iterable[int]:
    """The sides of a value on which the atom may always lie, going by the region's points."""
    seen = region.points.sides(algebra.as_real(atom), value)
    return (seen or (1, -1)) if len(seen) < 2 and region.points.is_defined(value) else ()
