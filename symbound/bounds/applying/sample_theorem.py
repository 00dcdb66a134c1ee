"""Reading off a theorem's statement how it can be applied to a sample.

It must have the shape `whp(1 - delta)[S ~ D^m] ... t <= u`, where u grows with one term
`Rhat(m, F, S)`. What its assumptions say of the values of F's members is found by their shape,
through any definitions.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction

from symbound.kernel import symbols as s
from symbound.kernel.terms import Lam, Num, Symbol, Term, Var, fresh, num, subterms, var
from symbound.support.errors import InputError
from symbound.syntax.printer import show
from symbound.syntax.statements import Statement

Values = Mapping[str, Fraction]

_INCREASING = (s.ADD, s.MIN, s.MAX, s.SQRT, s.LN, s.EXP)
_LARGEST_BITS = 20_000


@dataclass(frozen=True)
class Shape:
    m: Var
    delta: Var
    left: Term
    right: Term
    complexity: Term  # Rhat(m, F, S)
    scope: tuple[str, ...]  # the quantifiers and premises before `left <= right`, in words


@dataclass(frozen=True)
class LossCondition:
    """One thing that is assumed of every value: `relation` is <=, <, >=, > or `in`."""

    relation: str
    terms: tuple[Term, ...]
    source: Term


def read_shape(name: str, statement: Statement, rhat: Symbol) -> Shape:
    unfit = f"`{name}` cannot be applied to a sample"
    claim = statement.claim
    level, chance = claim.args if claim.symbol is s.LE else (claim, claim)
    if not (
        level.symbol is s.SUB
        and rational(level.args[0], {}) == 1
        and isinstance(delta := level.args[1], Var)
        and chance.symbol is s.EXPECT
    ):
        raise InputError(f"{unfit}: it is not of the form whp(1 - delta)[S ~ D^m] ...")
    sample, event = _opened(chance.args[1], statement)
    body = event.args[0] if event.symbol is s.IND else event
    scope = []
    while body.symbol in (s.FORALL, s.IMPLIES):
        if body.symbol is s.IMPLIES:
            premise, body = body.args
            scope.append(f"if {show(premise)}")
            continue
        variable, body = _opened(body.args[0], statement)
        premise = body.args[0] if body.symbol is s.IMPLIES else body
        if premise is not body and premise.symbol is s.IN and premise.args[0] is variable:
            scope.append(f"for every {show(premise)}")
            body = body.args[1]
        else:
            scope.append(f"for every {show(variable)}")
    if body.symbol not in (s.LE, s.LT):
        raise InputError(f"{unfit}: it does not end in an inequality")
    left, right = body.args
    found = [t for t in subterms(right) if t.symbol is rhat and len(t.args) == rhat.arity]
    if len(found) != 1 or found[0].loose or found[0].args[2] is not sample:
        raise InputError(f"{unfit}: its bound, {show(right)}, needs one term Rhat(m, F, S)")
    m, family, _ = found[0].args
    if not isinstance(m, Var) or not family.free <= {*statement.variables} - {delta}:
        raise InputError(f"{unfit}: in {show(found[0])}, m and the class must be fixed beforehand")
    return Shape(m, delta, left, right, found[0], tuple(scope))


def _opened(function: Term, statement: Statement) -> tuple[Var, Term]:
    name, sort = function.hint if isinstance(function, Lam) else "x", function.sort.args[0]
    taken = {v.name for v in (*statement.variables, *function.free)}
    variable = fresh(name, sort) if name in taken else var(name, sort)
    return variable, function(variable)


def rational(term: Term, values: Values) -> Fraction | None:
    """The value of a term of plain arithmetic, or None if it is anything else."""
    if isinstance(term, Num):
        return term.value
    if isinstance(term, Var):
        return values.get(term.name)
    args = [x for arg in term.args if (x := rational(arg, values)) is not None]
    symbol = term.symbol
    if not args or len(args) < len(term.args):
        return None
    a, b = args[0], args[-1]
    size = a.numerator.bit_length() + a.denominator.bit_length()
    if size > _LARGEST_BITS:
        return None
    if symbol is s.POW:
        small = b.denominator == 1 and abs(b) * size <= _LARGEST_BITS
        return a**b.numerator if small and (a or b >= 0) else None
    if symbol is s.DIV:
        return a / b if b else None
    results = {s.ADD: a + b, s.SUB: a - b, s.MUL: a * b, s.NEG: -a, s.TO_REAL: a, s.ABS: abs(a)}
    return results.get(symbol) if symbol else None


def grows_with(term: Term, part: Term, values: Values) -> bool:
    """Whether `term` evidently cannot fall when `part` rises."""
    if term is part or not _holds(term, part):
        return True
    if term.symbol in _INCREASING:
        return all(grows_with(arg, part, values) for arg in term.args)
    if term.symbol not in (s.SUB, s.MUL, s.DIV):
        return False
    moving, fixed = term.args
    if term.symbol is s.MUL and _holds(fixed, part):
        moving, fixed = fixed, moving
    return (
        not _holds(fixed, part)
        and grows_with(moving, part, values)
        and (term.symbol is s.SUB or _not_negative(fixed, values))
    )


def _holds(term: Term, part: Term) -> bool:
    return any(t is part for t in subterms(term))


def _not_negative(term: Term, values: Values) -> bool:
    if (value := rational(term, values)) is not None:
        return value >= 0
    if term.symbol in (s.ADD, s.MUL, s.DIV):
        return all(_not_negative(arg, values) for arg in term.args)
    return term.symbol in (s.SQRT, s.EXP, s.ABS, s.PI)


def limits(statement: Statement, family: Term) -> list[LossCondition]:
    """What the assumptions say of f(z), for every f in `family` and every z."""
    unfolded = _unfolded(family)
    point = fresh("z", family.sort.args[0].args[0])
    member = fresh("f", family.sort.args[0])
    readings = [(member, s.IN(member, family), member(point))]
    if unfolded.symbol is s.IMAGE:
        source, function = unfolded.args
        index = fresh("h", source.sort.args[0])
        readings.append((index, s.IN(index, source), function(index, point)))
    found = [
        LossCondition(relation, terms, assumption.term)
        for variable, guard, value in readings
        for assumption in statement.assumptions
        for fact in _facts(assumption.term, (variable, point), guard)
        for relation, terms in _limits_in(fact, value)
        if not any({variable, point} & term.free for term in terms)
    ]
    value = _unfolded(readings[-1][2])
    if value.symbol is s.IND:
        found.append(LossCondition("in", (num(0), num(1)), value))
    return found


def _unfolded(term: Term) -> Term:
    while term.symbol and term.symbol.body and len(term.args) >= term.symbol.arity:
        term = term.symbol.specialise(term.symbol.body, term.head)(*term.args)
    return term


def _facts(term: Term, variables: tuple[Var, ...], guard: Term) -> Iterator[Term]:
    """What `term` implies of `variables`, given `guard`."""
    term = _unfolded(term)
    if term.symbol is s.AND:
        for part in term.args:
            yield from _facts(part, variables, guard)
    elif term.symbol is s.FORALL:
        for variable in variables:
            if variable.sort is term.args[0].sort.args[0]:
                others = tuple(v for v in variables if v is not variable)
                yield from _facts(term.args[0](variable), others, guard)
    elif term.symbol is s.IMPLIES and term.args[0] is guard:
        yield from _facts(term.args[1], variables, guard)
    else:
        yield term


def _limits_in(fact: Term, value: Term) -> Iterator[tuple[str, tuple[Term, ...]]]:
    if fact.symbol is s.IN and fact.args[0] is value:
        if members := _listed(fact.args[1]):
            yield "in", members
    elif fact.symbol is s.EQ and value in fact.args:
        yield "in", (fact.args[fact.args[0] is value],)
    elif fact.symbol in (s.LE, s.LT):
        (smaller, greater), equal = fact.args, "=" if fact.symbol is s.LE else ""
        if smaller in (value, s.ABS(value)):
            yield f"<{equal}", (greater,)
        if smaller is s.ABS(value):
            yield f">{equal}", (s.NEG(greater),)
        if greater is value:
            yield f">{equal}", (smaller,)


def _listed(members: Term) -> tuple[Term, ...]:
    if members.symbol is s.UNION:
        first, second = map(_listed, members.args)
        return first + second if first and second else ()
    return members.args if members.symbol is s.SINGLETON else ()
