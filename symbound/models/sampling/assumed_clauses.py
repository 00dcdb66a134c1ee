"""Assumptions taken apart into clauses, and what they say of the tables that they read."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

from flint import fmpq

from symbound.kernel import symbols as s
from symbound.kernel.sorts import INT, VEC
from symbound.kernel.terms import Lam, Term, Var, substitute
from symbound.models.evaluation.evaluate import Evaluator
from symbound.models.evaluation.inspection import ranging, recognition
from symbound.models.evaluation.sets import sample
from symbound.models.evaluation.values import Described
from symbound.numeric.rigorous import Number
from symbound.numeric.truth import LIKELY, Unknown, Value
from symbound.terms.binders import AS_FINITE
from symbound.terms.shapes import fresh_argument, is_call, is_defined, unfolded

Bindings = dict[Var, Value]

_MOST_CLAUSES, _MOST_VISITS = 24, 3000


@dataclass(frozen=True)
class AssumedClause:
    """`body` holds for all the `variables`, each in its one of `ranges`, that meet the `guards`."""

    body: Term
    variables: tuple[Var, ...] = ()
    ranges: tuple[Term | None, ...] = ()
    guards: tuple[Term, ...] = ()

    @cached_property
    def term(self) -> Term:
        return self.at(())

    def at(self, given: tuple[Term, ...]) -> Term:
        """The clause as a formula, in which the `given` ones of its variables are left free."""
        term = s.implies(self.guards, self.body)
        for x, members in zip(self.variables[::-1], self.ranges[::-1], strict=True):
            term = term if members is None else s.IMPLIES(s.IN(x, members), term)
            term = term if x in given else s.forall([x], term)
        return term

    @cached_property
    def is_finite(self) -> bool:
        pairs = zip(self.variables, self.ranges, strict=True)
        return all(members is not None or x.sort.is_variable for x, members in pairs)

    def instances(self, context: Evaluator) -> list[Bindings]:
        """The values of its variables at which it says something, if it `is_finite`."""
        found: list[Bindings] = [{}]
        for x, members in zip(self.variables, self.ranges, strict=True):
            shorter, found = found, []
            for given in shorter:
                among = context.of(members, given) if members else context.everything(x.sort)
                if isinstance(among, Described):
                    raise Unknown("cannot list the instances of an assumption")
                found += [given | {x: value} for value in sample(context, among)]
                context.spend(len(found) // len(shorter))
        guard = s.conjunction(self.guards)
        return [given for given in found if not self.guards or context.of(guard, given) >= LIKELY]


def _spelt_out(membership: AssumedClause) -> Term:
    """Its set, or TRUE if it is better to pick from that than to meet its condition."""
    member, members = membership.body.args
    if member.sort is VEC and is_call(whole := unfolded(members), s.FILTER):
        return whole if is_call(whole.args[0], s.ALL) else members
    return members if membership.variables else s.TRUE()


def clauses_of(formula: Term) -> list[AssumedClause]:
    def split(clause: AssumedClause) -> Iterator[AssumedClause]:
        body = clause.body
        if is_call(body, s.AND):
            for part in body.args:
                yield from split(replace(clause, body=part))
        elif is_call(body, s.IMPLIES):
            yield from split(
                replace(clause, body=body.args[1], guards=(*clause.guards, body.args[0]))
            )
        elif is_call(body, s.IN) and is_call(members := _spelt_out(clause), s.FILTER):
            member, (among, condition) = body.args[0], members.args
            yield from split(replace(clause, body=s.AND(s.IN(member, among), condition(member))))
        elif is_call(body, s.IN) and is_call(body.args[1], s.ALL) and body.args[0].sort is VEC:
            return
        elif is_defined(body):
            yield from split(replace(clause, body=unfolded(body)))
        elif is_call(body, s.FORALL) and not recognition.has_own_rule(body):
            shape = ranging.quantified(body, len(clause.variables))
            variables, ranges = (*clause.variables, shape.variable), (*clause.ranges, shape.within)
            inner = AssumedClause(shape.body, variables, ranges, clause.guards)
            yield from [clause] if shape.of_subsets else split(inner)
        else:
            yield clause

    found = [
        clause
        for _, clause in zip(range(_MOST_CLAUSES), split(AssumedClause(formula)), strict=False)
    ]
    return found if len(found) < _MOST_CLAUSES else [AssumedClause(formula)]


def entry_of(term: Term) -> tuple[Term, tuple[Term, ...]]:
    """The x and the keys of `x(t)[i]`, or the like. Any other term has no keys."""
    if term.symbol is s.INDEX and len(term.args) >= 2:
        table, keys = entry_of(term.args[0])
        return table, (*keys, *term.args[1:])
    return (term.head, term.args) if isinstance(term.head, Var) else (term, ())


@dataclass
class Limits:
    """The constant bounds that the assumptions put on a number, or on every entry of a table."""

    low: Number | None = None
    high: Number | None = None
    excluded: list[Number] = field(default_factory=list)
    choices: list[Number] = field(default_factory=list)  # if it must be one of these
    is_continuous: bool = False  # of a function, which is then best drawn without jumps
    is_convex: bool = False
    derivatives: int = 0  # that it is said to have everywhere
    dimension: Var | None = None  # of the vectors that it takes

    def narrow(self, other: "Limits") -> None:
        self.low = max((x for x in (self.low, other.low) if x is not None), default=None)
        self.high = min((x for x in (self.high, other.high) if x is not None), default=None)
        self.excluded, self.choices = self.excluded + other.excluded, other.choices or self.choices

    def admit(self, x: Number) -> bool:
        if self.choices:
            return x in self.choices
        above = self.low is None or x >= self.low
        return above and (self.high is None or x <= self.high) and x not in self.excluded

    def nearest(self, x: Number) -> Number:
        """x if it is admitted, and otherwise a number that is, on the same side."""
        if self.admit(x):
            return x
        if self.choices:
            return min(self.choices, key=lambda choice: abs(choice - x))
        sign = 1 if self.low is not None and x <= self.low else -1
        edge: Number = self.low if sign > 0 else self.high
        width = 1 if self.low is None or self.high is None else self.high - self.low
        return edge + sign * width * fmpq(1, 10) if edge in self.excluded else edge


@dataclass
class TableAxis:
    """The integers at which one level of a table is read, by terms for the least and greatest."""

    lows: set[Term] = field(default_factory=set)
    highs: set[Term] = field(default_factory=set)
    is_endless: bool = False


def axes_of(terms: Iterable[Term], variables: list[Var]) -> dict[tuple[Var, int], TableAxis]:
    """By variable and level. An index is taken to grow with the variables in it."""
    axes: dict[tuple[Var, int], TableAxis] = defaultdict(TableAxis)
    integers = {x for x in variables if x.sort is INT}
    tables = {x for x in variables if x.sort.args}
    lows: dict[Var, Term] = {}
    highs: dict[Var, Term] = {}
    endless: set[Var] = set()
    seen: set[Term] = set()

    def enter(function: Term, members: Term | None, is_lazy: bool = False) -> Term:
        x = fresh_argument(function)
        members = members.args[0] if members and is_call(members, AS_FINITE) else members
        if members and is_call(members, s.INTERVAL):
            lows[x], highs[x] = (
                substitute(members.args[0], lows),
                substitute(members.args[1], highs),
            )
        elif x.sort is INT and not is_lazy:
            endless.add(x)
        return function(x)

    def read(term: Term) -> Iterator[Term]:
        table, keys = entry_of(term)
        if is_call(table, s.SEQUENCE) and len(keys) == 1:
            yield table.args[0](*keys)
        elif is_call(table, s.UPDATE) and len(keys) == 1:
            yield from (s.INDEX(table.args[0], *keys), *table.args[1:])
        elif isinstance(table, Var):
            for level, key in enumerate(keys):
                low, high = substitute(key, lows), substitute(key, highs)
                axes[table, level].is_endless |= bool(key.free & endless)
                if key.sort is INT and low.free | high.free <= integers:
                    axes[table, level].lows.add(low)
                    axes[table, level].highs.add(high)
                passed, its_keys = entry_of(key)  # a function may read any entry of its argument
                if key.sort.args and isinstance(passed, Var):
                    axes[passed, len(its_keys)].is_endless = True
        else:
            yield table
        yield from keys

    def parts(term: Term) -> Iterable[Term]:
        args = term.args
        if isinstance(term, Lam):
            return [enter(term, None)]
        if entry_of(term)[1]:
            return read(term)
        if is_call(term, s.EQ):  # of whole tables, it reads every entry
            for table in (x for x in term.free & tables if x.sort is args[0].sort):
                axes[table, 0].is_endless = True
        if is_defined(term) and term.symbol is not AS_FINITE:
            return [unfolded(term)]
        if is_call(term, s.FORALL) or is_call(term, s.EXISTS):
            return [enter(args[0], ranging.quantified(term).within)]
        if is_call(term, s.SEQUENCE):
            return [enter(args[0], None, is_lazy=True)]
        if is_call(term, s.INDEP):
            return [s.INDEX(args[1], args[0])]
        is_ranging = len(args) == 2 and args[0].sort.is_a("set") and args[1].sort.is_function
        return [args[0], enter(args[1], args[0])] if is_ranging else args

    pending = list(terms)
    while pending and len(seen) < _MOST_VISITS:
        if (term := pending.pop()) not in seen and term.free & tables:
            seen.add(term)
            pending += parts(term)
    return {} if pending else {k: a for k, a in axes.items() if a.highs and not a.is_endless}
