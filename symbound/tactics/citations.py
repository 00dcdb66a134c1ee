"""Finding what a step means by `by fact`: the values of the fact's variables.

They come from matching, in this order: the fact's conclusion against the goal, its atoms against
the goal's, and its assumptions against what is known. A variable that is still open takes the
value of the local name that it shares.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import chain, islice

from symbound.kernel import rules
from symbound.kernel import symbols as s
from symbound.kernel.polynomials import expand
from symbound.kernel.sorts import BOOL, REAL
from symbound.kernel.terms import Lam, Term, Var, lam, num
from symbound.tactics import logic, triggers
from symbound.tactics.aggregates import boundedness
from symbound.tactics.clauses import Clause, Opened, clauses
from symbound.tactics.context import Context
from symbound.tactics.matching import Match
from symbound.terms import algebra
from symbound.terms.shapes import (
    AGGREGATES,
    QUANTIFIERS,
    REAL_FUNCTIONS,
    atoms,
    event,
    fresh_argument,
    is_comparison,
    is_defined,
    is_quantified,
    is_ring,
    is_scalar,
    order,
)

_MOST_CANDIDATES = 16
_MOST_TRIALS = 60


@dataclass(frozen=True, eq=False)
class Citation:
    opened: Opened
    names: Mapping[str, Term]  # the local names at the step
    _normal: dict[object, list[Clause]] = field(default_factory=dict)

    @cached_property
    def clauses(self) -> list[Clause]:
        return [*self.opened.clauses, *(c for each in self.opened.clauses for c in _halves(each))]

    def normal_clauses(self, context: Context) -> list[Clause]:
        """Its general clauses in normal form, to match what the goal's text does not show."""
        key, opened = context.rewrites, self.opened
        cached = self._normal.get(key)
        if cached is None or any(not c.theorem.hypotheses <= context.hypotheses for c in cached):
            self._normal[key] = []
            for clause in self.clauses:
                if clause.variables and not is_probabilistic(clause):
                    self._normal[key] += _normalised(context, clause, opened)
        return self._normal[key]

    def exactly(self, context: Context, clause: Clause, goal: Term) -> Iterator[Match]:
        """Instances whose conclusion is the goal."""
        for found in islice(clause.solving.matches(clause.conclusion, goal), 2):
            yield from islice(self._completions(context, clause, found, triggers.Targets()), 4)

    def at(self, context: Context, clause: Clause, pattern: Term, term: Term) -> Iterator[Match]:
        """Instances in which `pattern` is `term`."""
        if pattern.symbol is term.symbol and pattern.head not in clause.variables:
            for found in islice(clause.exact.matches(pattern, term), 1):
                yield from islice(self._completions(context, clause, found, triggers.Targets()), 3)

    def near(
        self, context: Context, clause: Clause, formulas: Iterable[Term], shares: int
    ) -> list[Match]:
        """Instances that speak of something in `formulas`. The first formula is the goal.

        `shares` is the number of cited events, among which the goal's delta may be split.
        """
        formulas = list(formulas)
        targets = triggers.Targets(t for formula in formulas for t in inner_atoms(formula))
        top = triggers.Targets(chain(atoms(formulas[0]), *map(inner_atoms, formulas[1:])))
        seeds = [m for t in _anchors(clause) for m in top.matches(clause.solving, t, Match())]
        seeds[:0] = islice(clause.solving.matches(clause.conclusion, formulas[0]), 1)
        if is_probabilistic(clause):
            seeds = list(_event_seeds(clause, seeds, top, formulas[0], shares))
        if is_probabilistic(clause) and context.rewrites.is_hinted:
            seeds[:0] = _complement_seeds(clause, formulas[0])
        each = _MOST_CANDIDATES if is_probabilistic(clause) else 4
        found: list[Iterable[Match]]
        found = [islice(self._completions(context, clause, m, targets), each) for m in seeds]
        if context.rewrites.is_hinted and not is_probabilistic(clause):
            ranged = any(premise.symbol is s.IN for premise in clause.premises)
            members = islice(from_assumptions(context, clause, Match()), 4 if ranged else 0)
            found.append(filter(clause.is_complete, members))
            found.insert(0, islice(self._by_trial(context, clause, seeds, targets, formulas[0]), 2))
        unique = {frozenset(m.terms.items()): m for m in chain.from_iterable(found)}
        return list(unique.values())[: 2 * _MOST_CANDIDATES]

    def _by_trial(
        self,
        context: Context,
        clause: Clause,
        seeds: list[Match],
        targets: triggers.Targets,
        goal: Term,
    ) -> Iterator[Match]:
        """Try the goal's variables and coefficients for the unknowns that no pattern fixes, such
        as the t of `t * phi(x)`. Keep the instances with no term that the goal lacks."""
        normal = context.normal(goal)
        values = [*_coefficients(goal), *sorted(goal.free, key=order)]
        present = set(inner_atoms(normal))
        trials = (m for seed in seeds for m in _trials(clause, seed, targets, values))
        for found in islice(trials, _MOST_TRIALS):
            context.session.spend(0.1)
            anchors = {context.normal(found.apply(anchor)) for anchor in _anchors(clause)}
            is_trivial = len(anchors) < len(_anchors(clause))
            if not is_trivial and all(present.issuperset(atoms(anchor)) for anchor in anchors):
                yield found

    def by_default(self, context: Context, clause: Clause) -> Iterator[Match]:
        """The instance at the local names, for a fact that the goal does not mention."""
        found = Match()
        for x in clause.variables:
            found = next(self._same_name(clause, x, found), found)
        return islice(self._completions(context, clause, found, triggers.Targets()), 2)

    def _completions(
        self, context: Context, clause: Clause, found: Match, targets: triggers.Targets
    ) -> Iterator[Match]:
        missing = [x for x in clause.variables if x not in found.terms]
        if not missing:
            yield found
            return
        context.session.spend(0.1)
        extensions = chain(
            (
                m
                for pattern in _patterns(clause)
                if not pattern.free.isdisjoint(missing)
                for m in targets.matches(clause.solving, pattern, found)
            ),
            from_assumptions(context, clause, found),
            self._same_name(clause, missing[0], found),
        )
        seen: set[object] = set()
        for extended in extensions:
            # One unknown at a time, or every order of the same choices would be tried.
            key = frozenset(extended.terms.items())
            if missing[0] in extended.terms and key not in seen and len(seen) < 4:
                seen.add(key)
                yield from self._completions(context, clause, extended, targets)
        if not any(missing[0] in m.terms for m in from_assumptions(context, clause, found)):
            guessed = (
                guess(context, clause, missing[0], found)
                for guess in (_from_ranges, _constants_alike)
            )
            for extended in islice(chain.from_iterable(guessed), 2):
                yield from self._completions(context, clause, extended, targets)

    def _same_name(self, clause: Clause, unknown: Var, found: Match) -> Iterator[Match]:
        if unknown.name in self.names:
            yield from clause.exact.matches(unknown, self.names[unknown.name], found)


def _trials(
    clause: Clause, found: Match, targets: triggers.Targets, values: list[Term]
) -> Iterator[Match]:
    unknown = next((x for x in clause.variables if x not in found.terms), None)
    if unknown is None:
        yield found
        return
    holders = [pattern for pattern in _patterns(clause) if unknown in pattern.free]
    extensions = [m for t in holders for m in targets.matches(clause.solving, t, found)]
    extensions = extensions or [m for t in values for m in clause.exact.matches(unknown, t, found)]
    for extended in extensions:
        yield from _trials(clause, extended, targets, values) if unknown in extended.terms else ()


def _coefficients(goal: Term) -> Iterator[Term]:
    """What multiplies each term on the large side of a comparison."""
    large = expand(goal.args[1]) if is_comparison(goal) else {}
    for atom in algebra.atoms_of(large):
        if atom.args and (parts := algebra.linear_in(large, atom)):
            yield algebra.to_term(parts[0])


def from_assumptions(context: Context, clause: Clause, found: Match) -> Iterator[Match]:
    """Extend a match so that a premise, with an unknown still open, is a stated fact."""
    open_premises = [p for p in clause.premises if not clause.exact.is_known(p, found)]
    for premise in open_premises:
        if not _is_vague(premise, clause, found):
            for fact in islice(reversed(context.knowledge.stated), 200):
                if fact.symbol is premise.symbol:
                    yield from islice(clause.solving.matches(premise, fact, found), 1)


def _constants_alike(
    context: Context, clause: Clause, unknown: Var, found: Match
) -> Iterator[Match]:
    """The rho of `forall i in 1..m: lipschitz(rho, phi[i])`, from any `lipschitz(1, ...)`."""
    for premise in clause.premises if unknown.sort is REAL else ():
        while premise.symbol in (s.FORALL, s.IMPLIES):
            body = premise.args[-1]
            premise = body(fresh_argument(body)) if premise.symbol is s.FORALL else body
        if is_defined(premise) and unknown in premise.args:
            for fact in islice(reversed(context.knowledge.stated), 200):
                if fact.symbol is premise.symbol:
                    value = fact.args[premise.args.index(unknown)]
                    yield Match(found.terms | {unknown: value}, found.sorts)


def _from_ranges(context: Context, clause: Clause, unknown: Var, found: Match) -> Iterator[Match]:
    """The c of `forall z: Z: abs(f(z)) <= c`, when the facts bound f in some other form."""
    for premise in clause.premises if unknown.sort is REAL else ():
        still_open = premise.free.intersection(clause.variables).difference(found.terms)
        if (
            unknown in still_open
            and not is_scalar(premise)
            and all(x.sort is REAL for x in still_open)
        ):
            claim = context.normal(found.apply(premise))
            for value in islice(boundedness.natural_limits(context, claim, unknown), 1):
                if value.free.isdisjoint(still_open):
                    yield Match(found.terms | {unknown: value}, found.sorts)


def _is_vague(premise: Term, clause: Clause, found: Match) -> bool:
    """`0 < ?c` would match every positive number in sight."""
    return is_comparison(premise) and all(
        atom in clause.variables and atom not in found.terms for atom in atoms(premise)
    )


def _halves(clause: Clause) -> Iterator[Clause]:
    """The two directions of an equivalence that has quantifiers to open."""
    claim = clause.conclusion
    if claim.symbol is s.EQ and claim.args[0].sort is BOOL and is_quantified(claim):
        theorem = logic.detach(clause.theorem, *map(rules.assume, clause.premises))
        for sides in (claim.args, claim.args[::-1]):
            half = logic.discharge_all(clause.premises, logic.follows(s.IMPLIES(*sides), theorem))
            yield from clauses(half, clause.variables, clause.sorts, clause.name)


def _normalised(context: Context, clause: Clause, opened: Opened) -> Iterator[Clause]:
    """With its conclusion in normal form under its premises, which stay as they are written."""
    inner, theorem = context, clause.theorem
    for premise in clause.premises:
        inner = inner.assume(premise)
        theorem = logic.detach(theorem, logic.from_conjuncts(premise))
    theorem = logic.discharge_all(clause.premises, inner.tidy(theorem))
    return clauses(theorem, clause.variables, clause.sorts, opened.name)


@lru_cache(maxsize=1024)
def is_probabilistic(clause: Clause) -> bool:
    """Whether it bounds the probability of an event."""
    return is_comparison(clause.conclusion) and any(map(event, clause.conclusion.args))


@lru_cache(maxsize=1 << 12)
def inner_atoms(term: Term) -> list[Term]:
    """Its atoms, and those under its binders that do not depend on a bound variable."""
    found = list(atoms(term))
    for atom in list(found):
        if atom.symbol in AGGREGATES | QUANTIFIERS and isinstance(atom.args[-1], Lam):
            x = fresh_argument(atom.args[-1])
            found += [t for t in inner_atoms(atom.args[-1](x)) if x not in t.free]
    return found


@lru_cache(maxsize=1024)
def _patterns(clause: Clause) -> list[Term]:
    return triggers.usable(clause, inner_atoms(clause.conclusion))


@lru_cache(maxsize=1024)
def _anchors(clause: Clause) -> list[Term]:
    """The outermost telling atoms: an instance is of use only if one of them is in the goal."""
    found = triggers.usable(clause, atoms(clause.conclusion))
    telling = [t for t in found if t.symbol not in REAL_FUNCTIONS] or found
    return [t for t in telling if not any(t in atoms(u) and t is not u for u in telling)]


def _event_seeds(
    clause: Clause, exact: list[Match], targets: triggers.Targets, goal: Term, shares: int
) -> Iterator[Match]:
    """For a bound on a probability: its distribution, and the goal's level or a share of it."""
    yield from exact
    side = int(event(clause.conclusion.args[1]) is not None)
    probability, level = clause.conclusion.args[side], clause.conclusion.args[1 - side]
    for target in targets.like(probability):
        for found in clause.solving.matches(probability.args[0], target.args[0]):
            if is_comparison(goal) and goal.args[side] is target and is_ring(level):
                wanted = goal.args[1 - side]
                for parts in dict.fromkeys([shares, 1]):
                    share = s.DIV(s.SUB(num(1), wanted) if side else wanted, num(parts))
                    value = s.SUB(num(1), share) if side else share
                    yield from islice(
                        clause.solving.matches(level, value if parts > 1 else wanted, found), 1
                    )
            yield found


def _complement_seeds(clause: Clause, goal: Term) -> Iterator[Match]:
    """Match a tail bound to a `whp` goal, or the reverse, by threshold or else by level."""
    side = int(event(clause.conclusion.args[1]) is not None)
    probability, level = clause.conclusion.args[side], clause.conclusion.args[1 - side]
    for place, target in enumerate(goal.args if is_comparison(goal) else ()):
        if (predicate := event(target)) is None:
            continue
        z = fresh_argument(predicate)
        if predicate(z).symbol in (s.LE, s.LT):
            sides = predicate(z).args[:: 1 if place == side else -1]
            for relation in (s.LE, s.LT):
                variant = s.EXPECT(target.args[0], lam(z, s.IND(relation(*sides))))
                yield from islice(clause.solving.matches(probability, variant), 1)
        if place != side and is_ring(level):
            rest = s.SUB(num(1), goal.args[1 - place])
            for found in clause.solving.matches(probability.args[0], target.args[0]):
                yield from islice(clause.solving.matches(level, rest, found), 1)
