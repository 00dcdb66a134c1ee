"""Special cases in which a table is replaced by a formula, as no drawn table would do.

No table of rationals meets an equation with `exp` or the like, and balls could never show that it
holds. The formula meets it by construction, so the equation is dropped. `refuted` rests on that.
"""

from dataclasses import replace
from functools import partial, reduce
from typing import NamedTuple

from symbound.kernel import symbols as s
from symbound.kernel.sorts import INT, REAL, Sort, function
from symbound.kernel.terms import Num, Term, Var, fresh, lam, num, substitute, subterms, var
from symbound.models.evaluation.inspection import ranging
from symbound.models.sampling.assumed_clauses import AssumedClause, clauses_of, entry_of
from symbound.models.sampling.search_space import Fixed
from symbound.models.special_cases import SpecialCase
from symbound.syntax.printer import show
from symbound.syntax.statements import Abbreviation, Statement
from symbound.terms import shapes
from symbound.terms.folding import rebuilt
from symbound.terms.shapes import conjuncts, is_call

_IRRATIONAL = (s.EXP, s.LN, s.SQRT)


class _Definition(NamedTuple):
    table: Var
    formula: Term
    start: tuple[Term, Var] | None = None  # the first entry of a recurrence, and its new name


def by_formulas(statement: Statement, fixed: Fixed) -> SpecialCase | None:
    """The case in which each such table has its formula, if the statement has any."""
    if not any(ranging.mentions(each.term, *_IRRATIONAL) for each in statement.assumptions):
        return None
    tables = {x for x in statement.variables if x.sort.args and x not in fixed.values}
    tables -= {x for t in fixed.values.values() if isinstance(t, Term) for x in t.free}
    assumed = [
        [c.term for part in conjuncts(a.term) for c in clauses_of(part)]
        for a in statement.assumptions
    ]
    claim, given, starts, is_needed = statement.claim, dict[Var, Term](), list[Var](), False
    names = list(statement.abbreviations)
    # What is defined outright goes first, as a recurrence may run through it.
    for define in (_outright, _recurrence):
        for parts, k in [(each, k) for each in assumed for k in range(len(each))]:
            clause, *others = clauses_of(parts[k])
            is_equation = is_call(clause.body, s.EQ) and not others and _is_a_table(clause)
            found = define(clause) if is_equation else None
            if found is None or found.table not in tables - given.keys():
                continue
            is_needed |= ranging.mentions(clause.body, *_IRRATIONAL)
            parts[k], given[found.table] = s.TRUE(), found.formula
            starts += found.start[1:] if found.start else ()
            for each in assumed:
                each[:] = [_put(part, found) for part in each]
            claim = _put(claim, found)
            names = [replace(each, term=_put(each.term, found)) for each in names]
            names.append(Abbreviation(found.table.name, found.formula, statement.place, 0))
    if not is_needed:
        return None
    pairs = zip(statement.assumptions, assumed, strict=True)
    return SpecialCase(
        statement.sorts,
        (*(x for x in statement.variables if x not in given), *starts),
        tuple(replace(each, term=s.conjunction(parts)) for each, parts in pairs),
        claim,
        statement.place,
        tuple(names),
        may_lack_guards=True,
        given=given,
        parameters=tuple(starts),
    )


def by_functions(statement: Statement, fixed: Fixed) -> SpecialCase | None:
    """The case in which each sequence that is assumed to be so at endless indices is a function.

    A drawn sequence is blank beyond its end, while a function has a value there.
    """
    endless = {
        table
        for assumption in statement.assumptions
        for clause in clauses_of(assumption.term)
        for x, members in zip(clause.variables, clause.ranges, strict=True)
        if x.sort is INT and members is None
        for table, keys in map(entry_of, subterms(clause.body))
        if x in keys and table.sort.is_a("seq")
    }
    tables = [x for x in statement.variables if x in endless and x not in fixed.values]
    if not tables or any(isinstance(t, Term) and t.free for t in fixed.values.values()):
        return None
    functions, definitions = list[Var](), list[_Definition]()
    for table in tables:
        is_nested = table.sort.args[0].is_a("seq")
        keys = [fresh(name, INT) for name in "ij"[: 1 + is_nested]]
        sort = table.sort.args[0].args[0] if is_nested else table.sort.args[0]
        for _ in keys:
            sort = function(INT, sort)
        functions.append(var(table.name, sort))
        definitions.append(_Definition(table, _table(table.sort, keys, functions[-1](*keys))))
    put = partial(reduce, _put, definitions)
    return SpecialCase(
        statement.sorts,
        (*(x for x in statement.variables if x not in tables), *functions),
        tuple(replace(each, term=put(each.term)) for each in statement.assumptions),
        put(statement.claim),
        statement.place,
        tuple(replace(each, term=put(each.term)) for each in statement.abbreviations),
        given={each.table: each.formula for each in definitions},
        parameters=tuple(functions),
    )


def _is_a_table(clause: AssumedClause) -> bool:
    """Whether it speaks of finitely many places, or of every real number."""
    is_everywhere = not clause.guards and all(members is None for members in clause.ranges)
    return clause.is_finite or (is_everywhere and all(x.sort is REAL for x in clause.variables))


def _put(term: Term, found: _Definition) -> Term:
    def read(t: Term) -> Term:
        is_read = t.symbol is s.INDEX and len(t.args) > 1 and is_call(t.args[0], s.SEQUENCE)
        return t.args[0].args[0](*t.args[1:]) if is_read else t

    if found.table not in term.free:
        return term
    term = shapes.replace(term, *found.start) if found.start else term
    return rebuilt(substitute(term, {found.table: found.formula}), read)


def _entry(table: Term, key: Term) -> Term:
    return table(key) if table.sort.is_function else s.INDEX(table, key)


def _table(sort: Sort, keys: list[Var], entry: Term) -> Term:
    if not keys:
        return entry
    function = lam(keys[0], _table(sort.args[-1], keys[1:], entry))
    return function if sort.is_function else s.SEQUENCE(function)


def _where_given(clause: AssumedClause) -> Term | None:
    """Its right side, which need not be defined where the clause says nothing."""
    value, pairs = clause.body.args[1], zip(clause.variables, clause.ranges, strict=True)
    conditions = [
        *(s.IN(x, members) for x, members in pairs if members is not None),
        *clause.guards,
    ]
    if not (value.sort is REAL or value.sort.is_a("seq")):
        return None
    other = num(0) if value.sort is REAL else s.BLANK.at(value.sort)
    return s.IF(s.conjunction(conditions), value, other) if conditions else value


def _own_keys(keys: tuple[Term, ...], clause: AssumedClause) -> list[Var] | None:
    """The keys, if they are just the clause's variables."""
    own = [x for x in keys if isinstance(x, Var)]
    is_whole = len(own) == len(keys) == len(clause.variables) and {*own} == {*clause.variables}
    return own if is_whole and own else None


def _outright(clause: AssumedClause) -> _Definition | None:
    """From `forall i in 1..n: p[i] = ...`."""
    (table, keys), value = entry_of(clause.body.args[0]), _where_given(clause)
    own = _own_keys(keys, clause)
    if not (isinstance(table, Var) and own and value) or table in value.free:
        return None
    return _Definition(table, _table(table.sort, own, value))


def _recurrence(clause: AssumedClause) -> _Definition | None:
    """From `forall t in 1..T: x[t + 1] = ... x[t] ...`, or the same with t and t - 1."""
    (table, keys), value, one = entry_of(clause.body.args[0]), _where_given(clause), num(1, INT)
    if not (isinstance(table, Var) and keys and value) or keys[0].sort is not INT:
        return None
    is_ahead = is_call(keys[0], s.ADD) and keys[0].args[1] is one
    own = _own_keys((keys[0].args[0] if is_ahead else keys[0], *keys[1:]), clause)
    times = own and clause.ranges[clause.variables.index(own[0])]
    if not (own and times and is_call(times, s.INTERVAL) and isinstance(times.args[0], Num)):
        return None
    t, least = own[0], int(times.args[0].value)
    before = _entry(table, t if is_ahead else s.SUB(t, one))
    state = fresh(table.name, before.sort)
    after = _table(before.sort, own[1:], shapes.replace(value, before, state))
    if table in after.free:
        return None
    first = least if is_ahead else least - 1
    first_entry = _entry(table, num(first, INT))
    start = var(show(first_entry), before.sort)
    step = s.lambdas([t, state], substitute(after, {t: _shifted(t, least - 1)}))
    formula = s.ITERATE(start, step)
    if first != 1 or table.sort.is_function:
        formula = _table(table.sort, [t], s.INDEX(formula, _shifted(t, 1 - first)))
    return _Definition(table, formula, (first_entry, start))


def _shifted(t: Var, by: int) -> Term:
    return (s.ADD if by > 0 else s.SUB)(t, num(abs(by), INT)) if by else t
