"""Assumptions that no small finite model meets, and the special case that is tested instead.

Each is an instance of the statement, so a counterexample to it is one to the statement.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

from symbound.kernel import symbols as s
from symbound.kernel.sorts import BOOL, INT, REAL, Sort, function
from symbound.kernel.terms import (
    Term,
    Var,
    fresh,
    lam,
    num,
    substitute,
    substitute_sorts,
    subterms,
    var,
)
from symbound.models.evaluation.inspection import recognition
from symbound.models.sampling.search_space import Fixed
from symbound.syntax.printer import show
from symbound.syntax.statements import Statement
from symbound.terms.shapes import conjuncts, is_call, opened, unfolded


@dataclass(frozen=True)
class SpecialCase(Statement):
    """Variables that were `given` a term in new `parameters`, and the types taken as `reals`."""

    given: Mapping[Var, Term] = field(default_factory=dict)
    parameters: tuple[Var, ...] = ()
    reals: tuple[Sort, ...] = ()
    may_lack_guards: bool = False  # a term may now stand before the assumption that it needs

    def restated(self, witness: dict[str, str]) -> dict[str, str]:
        """A witness to this case, in the variables of the statement."""
        values = {x: var(witness.pop(x.name), x.sort) for x in self.parameters}
        given = {x.name: show(substitute(term, values)) for x, term in self.given.items()}
        return {sort.name: "real" for sort in self.reals} | witness | given


def special_case(statement: Statement, fixed: Fixed) -> Statement:
    """The statement itself, unless it has such an assumption about a variable that is drawn."""
    drawn = [x for x in statement.variables if x.sort.is_a("dist") and x not in fixed.values]
    for part in (part for each in statement.assumptions for part in conjuncts(each.term)):
        for source in (x for x in drawn if x in part.free):
            sort = source.sort.args[0]
            is_free = sort is REAL or (sort.is_variable and not fixed.types)
            if (
                is_free
                and not any(x.sort.args for x in fixed.values)
                and _has_no_atoms(part, source)
            ):
                return _on_an_interval(statement, source)
            if sort.is_a("seq") and (factors := _endless_factors(unfolded(part), source)):
                return _random_at_first(statement, part, source, factors)
    return statement


def _has_no_atoms(formula: Term, source: Var) -> bool:
    if not is_call(formula := unfolded(formula), s.FORALL):
        return False
    y, body = opened(formula.args[0])
    if body.symbol not in (s.EQ, s.LE) or body.args[1] is not num(0):
        return False
    return recognition.single_outcome(body.args[0]) is y and body.args[0].args[0] is source


def _on_an_interval(statement: Statement, source: Var) -> SpecialCase:
    sort = source.sort.args[0]
    low, high = var(f"the least of {source.name}", REAL), var(f"the most of {source.name}", REAL)
    given = {
        var(source.name, substitute_sorts(source, {sort: REAL}).sort): s.UNIFORM_REAL(low, high)
    }

    def change(term: Term) -> Term:
        return substitute(substitute_sorts(term, {sort: REAL}), given)

    case = _changed(statement, change, s.LT(low, high))
    sorts = tuple(each for each in statement.sorts if each is not sort)
    reals = () if sort is REAL else (sort,)
    return replace(
        case,
        sorts=sorts,
        variables=(*case.variables, low, high),
        given=given,
        parameters=(low, high),
        reals=reals,
    )


def _endless_factors(formula: Term, source: Var) -> Var | None:
    """The P of a formula which says that any first m draws are those of `indep(m, P)`."""
    products = (t for t in subterms(formula) if is_call(t, s.INDEP))
    factors = next((t.args[1] for t in products if isinstance(t.args[1], Var)), None)
    if (
        not isinstance(factors, Var)
        or factors.sort.args[0].args[0] is not source.sort.args[0].args[0]
    ):
        return None
    m, i, x = fresh("m", INT), fresh("i", INT), fresh("x", source.sort.args[0])
    p = fresh("p", function(x.sort, BOOL))
    first = s.TABULATE(s.INTERVAL(num(1, INT), m), lam(i, s.INDEX(x, i)))
    here, there = (
        s.EXPECT(d, lam(x, s.IND(p(y)))) for d, y in ((source, first), (s.INDEP(m, factors), x))
    )
    meant = s.forall([m], s.IMPLIES(s.LE(num(0, INT), m), s.forall([p], s.EQ(here, there))))
    return factors if formula is meant else None


def _random_at_first(statement: Statement, part: Term, source: Var, factors: Var) -> SpecialCase:
    """So many draws are random. Every later one is certain to be what `indep` leaves there."""
    length, i = var(f"the length of {source.name}", INT), fresh("i", INT)
    given, z = {source: s.INDEP(length, factors)}, fresh("z", source.sort.args[0].args[0])
    is_blank = s.EQ(z, s.INDEX(s.BLANK.at(source.sort.args[0]), i))
    is_certain = s.EQ(s.EXPECT(s.INDEX(factors, i), lam(z, s.IND(is_blank))), num(1))
    later = s.forall([i], s.IMPLIES(s.LT(length, i), is_certain))

    def change(term: Term) -> Term:
        parts = [later if each is part else each for each in conjuncts(term)]
        return substitute(s.conjunction(parts) if later in parts else term, given)

    case = _changed(statement, change, s.LE(num(0, INT), length))
    return replace(case, variables=(length, *case.variables), given=given, parameters=(length,))


def _changed(statement: Statement, change: Callable[[Term], Term], condition: Term) -> SpecialCase:
    """The assumptions keep their numbers, by which a report names them."""
    first, *others = (replace(each, term=change(each.term)) for each in statement.assumptions)
    return SpecialCase(
        statement.sorts,
        tuple(x for x in map(change, statement.variables) if isinstance(x, Var)),
        (replace(first, term=s.AND(condition, first.term)), *others),
        change(statement.claim),
        statement.place,
        tuple(replace(each, term=change(each.term)) for each in statement.abbreviations),
    )
