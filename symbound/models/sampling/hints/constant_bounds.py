"""What a statement keeps its values to: constants for numbers, and continuity for functions."""

from collections import Counter
from contextlib import suppress

from symbound.kernel import symbols as s
from symbound.kernel.sorts import REAL, VEC
from symbound.kernel.terms import Num, Term, Var, fresh, num, sort_variables, subterms
from symbound.models.evaluation.evaluate import Evaluator
from symbound.models.evaluation.values import Listed
from symbound.models.sampling.assumed_clauses import AssumedClause, Limits, entry_of
from symbound.numeric.rigorous import EXACT, Number, rational
from symbound.numeric.truth import Undefined, Unknown, Value
from symbound.terms.folding import put
from symbound.terms.shapes import deep_subterms, is_call, opened, uncast


def _constant(term: Term) -> Value:
    """Evaluate a term with no variables, or give None if that is not quickly done."""
    with suppress(Undefined, Unknown):
        is_open = term.free or term.loose or sort_variables(term)  # as the size of a type is
        return None if is_open else Evaluator(work=100).value(term)
    return None


def _alternatives(formula: Term) -> list[Term]:
    is_choice = is_call(formula, s.OR)
    return [x for part in formula.args for x in _alternatives(part)] if is_choice else [formula]


def _listed(members: Term) -> list[Value]:
    found = _constant(members) if members.sort.args[0] is REAL else None
    return found.items if isinstance(found, Listed) else []


def _is_size(term: Term) -> bool:
    return is_call(term, s.ABS) or (is_call(term, s.POW) and term.args[1] is num(2))


def limits_in(clause: AssumedClause, drawn: list[Var]) -> tuple[Var, Limits] | None:
    """The variable whose entries the clause bounds by constants, if any, and how."""
    body, cases = clause.body, _alternatives(clause.body)
    if len(cases) > 1 and all(is_call(t, s.EQ) and t.args[0] is cases[0].args[0] for t in cases):
        entry, ends = cases[0].args[0], [_constant(t.args[1]) for t in cases]
        found = Limits(choices=ends if entry.args else [])
    elif is_call(body, s.IN) and body.args[0].args and (listed := _listed(body.args[1])):
        entry, ends = body.args[0], listed
        found = Limits(choices=ends)
    elif is_call(body, s.EQ) and _is_size(body.args[0]) and body.args[1] is num(1):
        entry, ends = body.args[0].args[0], [-1, 1]
        found = Limits(choices=ends if entry.args else [])
    elif body.symbol not in (s.LE, s.LT):
        return None
    elif not body.args[0].free:
        entry, ends = body.args[1], [_constant(body.args[0])]
        found = Limits(low=ends[0])
    else:
        entry, ends = body.args[0], [_constant(body.args[1])]
        if is_call(entry, s.ABS) and type(ends[0]) in EXACT:
            entry, ends = entry.args[0], [ends[0], -ends[0]]
        found = Limits(ends[1] if ends[1:] else None, ends[0])
    found.excluded = ends if body.symbol is s.LT else []
    table, keys = entry_of(uncast(entry))
    if isinstance(table, Var) and table in clause.variables and keys:  # a member of a class
        table = clause.ranges[clause.variables.index(table)] or table
    is_every = len(set(keys) & set(clause.variables)) == len(keys) and not clause.guards
    is_known = isinstance(table, Var) and table in drawn
    is_exact = all(type(end) in EXACT for end in ends)
    return (table, found) if isinstance(table, Var) and is_known and is_every and is_exact else None


def _function_in(curve: Term) -> Term:
    """The l of `l(z)`, or of `fun w => l(w, z)`."""
    return opened(curve)[1].head


def continuous_in(clause: AssumedClause) -> set[Term]:
    """The functions whose values at two points it ties to how those points lie.

    Convexity, smoothness and Lipschitz conditions are such. Sampled points often miss a jump.
    """
    if is_call(clause.body, s.HAS_DERIV):
        return {_function_in(clause.body.args[0])}
    points = {x for x in clause.variables if x.sort in (REAL, VEC)}
    calls = [t for t in subterms(clause.body) if isinstance(t.head, Var) and t.free & points]
    calls = [t for t in calls if t.args and not t.loose]
    rest = put(clause.body, {t: fresh("y", t.sort) for t in calls})
    counts = Counter(t.head for t in {*calls, *subterms(clause.body)} if t.args and not t.loose)
    is_tied = is_call(clause.body, s.LE) and points & rest.free
    return {t.head for t in calls if counts[t.head] > 1 and is_tied}


def looks_convex(clause: AssumedClause, f: Term) -> bool:
    """Whether f is said to lie below a chord, or above a tangent at every point."""
    if not is_call(clause.body, s.LE):
        return False
    (low, high), count = clause.body.args, sum(x.sort in (REAL, VEC) for x in clause.variables)
    return (low.head is f and count == 3) or (high.head is f and count == 2)


def looks_smooth(clause: AssumedClause, f: Term) -> bool:
    """Whether f is said to lie below a parabola at every point."""
    points = [x for x in clause.variables if x.sort in (REAL, VEC)]
    if not (is_call(clause.body, s.LE) and len(points) == 2 and f in clause.body.args[0].free):
        return False
    squares = (t for t in subterms(clause.body.args[1]) if is_call(t, s.POW))
    return any(t.free.issuperset(points) and f not in t.free for t in squares)


def derivative_in(clause: AssumedClause) -> tuple[Term, Term] | None:
    """A function that is said to have a derivative at every number, and that derivative."""
    is_said = is_call(clause.body, s.HAS_DERIV) and clause.body.args[1] in clause.variables
    return (_function_in(clause.body.args[0]), clause.body.args[2].head) if is_said else None


def palettes_of(assumptions: list[Term], terms: list[Term]) -> list[list[Number]]:
    """The sets of numbers, such as {-1, 1}, that are written out or compared with entries."""
    parts = (t for term in assumptions for t in subterms(term) if is_call(t, s.UNION))
    found = [_constant(part) for part in parts if part.sort.args[0] is REAL]
    listed = [members.items for members in found if isinstance(members, Listed)]
    equations = (t.args for term in terms for t in deep_subterms(term) if is_call(t, s.EQ))
    tested = {
        rational(number.value)
        for entry, number in equations
        if isinstance(number, Num) and entry.args and entry.symbol in (None, s.INDEX)
    }
    listed += [sorted(tested if len(tested) > 1 else {0, *tested})] if any(tested) else []
    return [items for items in listed if all(type(x) in EXACT for x in items)]
