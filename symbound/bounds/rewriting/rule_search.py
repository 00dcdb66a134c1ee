"""Finding the chains of rules that take a term to a formula in the allowed variables.

A rule is any result or assumption `head(..) <= u` or `head(..) = u`. The first part of the term
that is not yet allowed is bounded by each rule that fits, in turn, and then what remains.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from itertools import accumulate, islice

from symbound.bounds.rewriting.positions import position
from symbound.bounds.rewriting.premises import Premises, measures_a_set
from symbound.bounds.rewriting.proposed_proof import (
    Cite,
    ProposedChain,
    ProposedHave,
    ProposedLink,
    Support,
)
from symbound.bounds.rewriting.site import Site, closed
from symbound.bounds.rewriting.theory import Instance, Theory
from symbound.bounds.shortening import with_logarithms_gathered
from symbound.kernel import symbols as s
from symbound.kernel.sorts import INT
from symbound.kernel.terms import Symbol, Term, Var, fresh, lam
from symbound.support.budget import GaveUpError
from symbound.syntax.entries import Entry
from symbound.tactics.context import Context
from symbound.tactics.monotone import UP
from symbound.terms import folding
from symbound.terms.binders import AS_FINITE, BIG_OPERATORS, OVER_ENDS
from symbound.terms.patterns import totalled
from symbound.terms.shapes import (
    AGGREGATES,
    TRUE,
    fresh_argument,
    has_aggregate,
    is_comparison,
    is_defined,
    symbols_in,
    uncast,
    unfolded,
)

MOST_CHAINS = 5
_LONGEST_CHAIN = 12
_MOST_SUBTERMS = 150
_TOTALS = AGGREGATES | OVER_ENDS.keys()


@dataclass(frozen=True)
class DeadEnd:
    """A term for which no bound was found."""

    site: Site
    term: Term
    direction: int | None
    rules: tuple[Instance, ...] = ()  # they fit it, but their premises were not met
    needs: Term | None = None  # a sign without which it cannot be replaced where it stands
    depth: int = 0
    is_aside: bool = False  # it lies off the main line of the search


@dataclass
class RuleSearch:
    """The search for a bound in the `allowed` variables. Those of `free` are left to minimise."""

    theory: Theory
    allowed: frozenset[Var]
    constants: frozenset[Var]
    using: Sequence[tuple[Entry, Instance]] | None = None
    unfolded: frozenset[Symbol] = frozenset()
    free: Sequence[Var] = ()
    dead_ends: list[DeadEnd] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.premises = Premises(
            self.theory, self.constants, self._for_premise, self.using or (), self.unfolded
        )
        self._found: dict[
            tuple[Context, Term, int | None, frozenset[Var]], list[ProposedChain]
        ] = {}
        self._path: list[Term] = []
        self._closing: set[Term] = set()  # allowed terms, for which a closed form is being sought
        self._in_premise = self._is_aside = False

    def run(self, site: Site, term: Term) -> list[ProposedChain]:
        """Search with the premises that are easily shown, and failing that with harder ones."""
        found = self.chains(site, term)
        if found or not self.try_harder():
            return found
        return self.chains(site, term)

    def try_harder(self) -> bool:
        if not self.premises.try_harder():
            return False
        self._found.clear()
        self.dead_ends.clear()
        return True

    def chains(self, site: Site, term: Term, direction: int | None = UP) -> list[ProposedChain]:
        """The chains from a term to a bound on it. With no direction, only equations are used."""
        part = next((t for t in folding.operands(term) if not t.free <= self.allowed), None)
        if part:
            found = self._through_assumed(site, term, part, direction)
            return found or self._through(site, term, part, direction)
        # A sum or the size of a ball is allowed as it is, but a rule may have a closed form for it.
        part = next(
            (t for t in folding.operands(term) if t.symbol in _TOTALS or measures_a_set(t)), None
        )
        if not part or term in self._closing:  # rules may lead from such a term back to it
            return [ProposedChain(term)]
        self._closing.add(term)
        try:
            with self._aside():
                further = self._through(site, term, part, direction)
        finally:
            self._closing.remove(term)
        is_worked_out = further and part.symbol in OVER_ENDS
        return further if is_worked_out else [*further, ProposedChain(term)]

    @contextmanager
    def _aside(self, *, for_premise: bool = False) -> Iterator[None]:
        """Search off the main line, where a dead end explains little."""
        before = self._is_aside, self._in_premise
        self._is_aside, self._in_premise = True, self._in_premise or for_premise
        try:
            yield
        finally:
            self._is_aside, self._in_premise = before

    @contextmanager
    def _allowing(self, variables: frozenset[Var]) -> Iterator[None]:
        before, self.allowed = self.allowed, self.allowed | variables
        try:
            yield
        finally:
            self.allowed = before

    def _after(self, site: Site, step: ProposedChain, direction: int | None) -> list[ProposedChain]:
        """The chains that begin with this step."""
        rest = self.chains(site.assume(*step.support.picked), step.last, direction)
        return list(map(step.then, rest))

    def _through(
        self, site: Site, term: Term, part: Term, direction: int | None
    ) -> list[ProposedChain]:
        if part is uncast(term):
            return self._of_part(site, part, direction)
        way, signs = None, Support()
        if direction is not None:
            way, conditions = position(term, part, direction, site.sees)
            for condition in conditions:
                if not (shown := self.premises.show(site, condition)):
                    self._dead_end(DeadEnd(site, part, None, needs=condition))
                    way = None
                    break
                signs += shown
        found: list[ProposedChain] = []
        for inner in self._of_part(site, part, way):
            step = _lifted(term, part, inner, way, direction)
            step = step if inner.is_equation else ProposedChain(term, (), signs).then(step)
            found += self._after(site, step, direction)
        return _best(found)

    def _through_assumed(
        self, site: Site, term: Term, part: Term, direction: int | None
    ) -> list[ProposedChain]:
        """Use what is assumed of a formula in the part, such as its logarithm."""
        claims = (fact.conclusion for fact in self.premises.assumed(site))
        sides = [side for claim in claims if is_comparison(claim) for side in claim.args]
        heads = {side.symbol for side in sides if part.symbol in symbols_in(side)}
        wholes = (t for t in folding.around(term, part) if t is not part and t.symbol in heads)
        with self._aside():
            found = (self._through(site, term, t, direction) for t in wholes if uncast(t) is t)
            return next(filter(None, found), [])

    def _of_part(self, site: Site, part: Term, direction: int | None) -> list[ProposedChain]:
        key = (site.context, part, direction, self.allowed)
        # A step to a smaller term is free, so a class may be nested to any depth.
        sizes = [*map(folding.size, self._path), folding.size(part)]
        if part in self._path or len(sizes) - len(set(accumulate(sizes, min))) >= _LONGEST_CHAIN:
            return []
        if key not in self._found:
            if len(self._found) >= _MOST_SUBTERMS + sizes[0]:
                raise GaveUpError("the search reached its limit")
            self._path.append(part)
            try:
                self._found[key] = self._explore(site, part, direction)
            finally:
                self._path.pop()
        return self._found[key]

    def _explore(self, site: Site, part: Term, direction: int | None) -> list[ProposedChain]:
        found: list[ProposedChain] = []
        unmet: list[Instance] = []

        for rule, side, is_named in self._fitting(site, part, direction):
            ways = self.premises.meet(site, rule, is_named=is_named)
            unmet += [] if ways else [rule]
            for met, support in ways:
                relation = "=" if met.conclusion.symbol is s.EQ else _relation(side)
                right = folding.tidied(folding.real(met.conclusion.args[1 - side]))
                link = ProposedLink(relation, right, self.premises.cite(met, s.NEG(part)))
                if met.source and not right.free.isdisjoint(self.free):
                    # Only a cited assumption is matched with the whole of a step.
                    restated = ProposedHave(met.source)
                    link, support = (
                        replace(link, reasons=(restated,)),
                        support + Support((restated,)),
                    )
                step = Support(steps=((met.name, folding.tidied(met.conclusion)),))
                chain = ProposedChain(folding.real(part), (link,), step + support)
                found += self._after(site, chain, direction)
        for other in (self._under_binder, self._worked_out, self._by_definition):
            for chain in () if found else other(site, part, direction):
                with self._aside() if _is_of_library(chain, self.unfolded) else nullcontext():
                    found += self._after(site, chain, direction)
        if not found:
            self._dead_end(DeadEnd(site, part, direction, tuple(unmet)))
        return _best(found)

    def _fitting(
        self, site: Site, part: Term, direction: int | None
    ) -> Iterator[tuple[Instance, int, bool]]:
        """The rules that speak of `part`, with the side on which each does, and whether it is
        the user's own choice."""
        for entry, rule in self._rules(site, part):
            claim = rule.conclusion
            if not is_comparison(claim):
                continue
            sides = [0] if entry else [0, 1]
            for side in sides if claim.symbol is s.EQ else [] if direction is None else [direction]:
                pattern = uncast(claim.args[side])
                is_alike = pattern.symbol is part.symbol and pattern.head not in rule.unknowns
                for matched in islice(rule.matching(pattern, part), 1) if is_alike else ():
                    if not entry or self.theory.is_usable(entry):
                        is_own = bool(entry and not entry.module.is_shipped)
                        is_named = is_own or (entry, rule) in (self.using or ())
                        if is_named or not (entry and self._leads_nowhere(matched, side)):
                            yield self.leave_free(matched), side, is_named

    def _leads_nowhere(self, rule: Instance, side: int) -> bool:
        """Whether it only trades a term for a supremum or the like, as a definition does."""
        if any(map(_is_vector_total, rule.conclusion.args[side].args)):
            return False  # it brings out a sum that was there already
        other = rule.conclusion.args[1 - side]
        if other.symbol is s.SUM and rule.conclusion.args[side].symbol is s.SUM:
            summand = other.args[-1].free & rule.unknowns
            if any(x.sort.is_function for x in summand):
                return True  # it bounds a sum term by term, as `_under_binder` does more neatly
        parts = folding.operands(other)
        return any(t.symbol in AGGREGATES and t.free - rule.unknowns - self.allowed for t in parts)

    def _rules(self, site: Site, part: Term) -> list[tuple[Entry | None, Instance]]:
        def is_about(rule: Instance) -> bool:
            return any(uncast(t).symbol is part.symbol for t in rule.conclusion.args)

        named = [(entry, rule) for entry, rule in self.using or () if is_about(rule)]

        def is_useful(entry: Entry) -> bool:
            # The general laws of sums and suprema lead nowhere; `_under_binder` stands for them.
            if part.symbol in OVER_ENDS and "mono" in entry.tag_names:
                return not part.free <= self.allowed
            return not (part.symbol in _TOTALS and self.theory.is_general(entry))

        is_open = self.using is None or part.symbol in OVER_ENDS or self._in_premise
        if part.symbol and is_open and not named:
            is_formula = part.symbol in folding.OPERATORS and part.symbol is not s.ABS
            named = [] if is_formula else self.theory.about(part.symbol.name, part, is_useful)
        return [*((None, fact) for fact in self.premises.assumed(site)), *named]

    def leave_free(self, rule: Instance) -> Instance:
        for x in self.free:
            for unknown in [y for y in rule.unknowns if y.name == x.name]:
                rule = next(rule.matching(unknown, x), rule)
        return rule

    def _for_premise(
        self, site: Site, term: Term, direction: int, varying: frozenset[Var]
    ) -> list[ProposedChain]:
        with self._aside(for_premise=True), self._allowing(varying):
            return self.chains(site, term, direction)

    def _under_binder(
        self, site: Site, part: Term, direction: int | None
    ) -> Iterator[ProposedChain]:
        """Bound the body of a sum, an expectation or a supremum by what does not vary."""
        record = BIG_OPERATORS.get(part.symbol)
        is_monotone = record.is_monotone if record else part.symbol is s.EXPECT
        if not is_monotone or direction is None or part.free <= self.allowed:
            return
        members, body = part.args
        members = members.args[0] if members.symbol is AS_FINITE else members
        x = fresh_argument(body)
        ranging = TRUE if part.symbol is s.EXPECT else s.IMPLIES(s.IN(x, members), TRUE)
        inner, opened, _ = site.open(s.forall([x], ranging))
        needs: Support | None = Support()
        if part.symbol is not s.EXPECT:
            inhabited = s.exists([x], s.IN(x, members))
            inhabited = s.LE(*members.args) if members.symbol is s.INTERVAL else inhabited
            needs = self.premises.show(
                site, s.FINITE(members) if part.symbol is s.SUM else inhabited
            )
        each = body(opened[0])
        chains = self.chains(inner, each, direction) if needs else []
        if needs and not chains and each.symbol is s.ABS:  # it may be bounded as a whole
            with self._aside():
                chains = self._of_part(inner, each, direction)
        if needs and not chains and part.symbol is s.SUM and members.free <= self.allowed:
            with self._aside(), self._allowing(opened[0].free):  # or else the sum stays
                chains = self.chains(inner, each, direction)
        for chain in chains:
            sides = (chain.first, chain.last) if direction == UP else (chain.last, chain.first)
            have, support = chain.as_fact(closed(opened, s.LE(*sides)), opened)
            value = part.head(members, lam(x, folding.put(chain.last, {opened[0]: x})))
            value = value if opened[0].free & chain.last.free else site.context.normal(value)
            right = value if part.symbol is s.SUM else chain.last
            link = ProposedLink(_relation(direction), right, (have,))
            yield ProposedChain(part, (link,), (needs or Support()) + support)

    def _worked_out(self, site: Site, part: Term, direction: int | None) -> Iterator[ProposedChain]:
        """The value of an integral or a series, if it has a closed form."""
        if part.symbol in OVER_ENDS and part.free <= self.allowed:
            value = site.normal(part)
            if not has_aggregate(value):
                short = with_logarithms_gathered(value)
                value = short if site.proves(s.EQ(value, short)) else value
                yield ProposedChain(part, (ProposedLink("=", value),))

    def _by_definition(
        self, site: Site, part: Term, direction: int | None
    ) -> Iterator[ProposedChain]:
        """Unfold what the user defined or named, or else a head that only abbreviates."""
        own, opened = self.premises.written_out(part)
        if opened is part and is_defined(part) and part.symbol and self.using is None:
            own, opened = (Cite(part.symbol.name),), unfolded(part)
            if has_aggregate(opened):
                return
        if opened is not part:
            link = ProposedLink("=", folding.real(opened), own)
            yield ProposedChain(folding.real(part), (link,))

    def _dead_end(self, end: DeadEnd) -> None:
        self.dead_ends.append(replace(end, depth=len(self._path), is_aside=self._is_aside))


def _is_of_library(step: ProposedChain, own: frozenset[Symbol]) -> bool:
    """Whether it unfolds a definition that the user did not ask for."""
    return is_defined(step.first) and symbols_in(step.first).isdisjoint(own)


def _is_vector_total(term: Term) -> bool:
    i = fresh("i", INT)
    return term.symbol is s.SEQUENCE and totalled(term.args[0](i), [i]) is not None


def _relation(direction: int | None) -> str:
    return "=" if direction is None else "<=" if direction == UP else ">="


def _lifted(
    term: Term, part: Term, inner: ProposedChain, way: int | None, direction: int | None
) -> ProposedChain:
    """The step that puts the end of `inner` for `part` in `term`."""
    right = folding.with_operand(term, part, inner.last)
    relation = "=" if inner.is_equation else _relation(direction)
    sides = (inner.first, inner.last) if way == UP else (inner.last, inner.first)
    claim = s.EQ(inner.first, inner.last) if inner.is_equation else s.LE(*sides)
    if len(inner.links) == 1 and inner.links[0].reasons:
        return ProposedChain(
            term, (replace(inner.links[0], relation=relation, right=right),), inner.support
        )
    have, support = inner.as_fact(claim)
    return ProposedChain(term, (ProposedLink(relation, right, (have,)),), support)


def _best(chains: list[ProposedChain]) -> list[ProposedChain]:
    """The simplest chain to each end."""
    ends: dict[Term, ProposedChain] = {}
    for chain in sorted(chains, key=lambda c: (len(c.support.picked), len(c.support.steps))):
        ends.setdefault(chain.last, chain)
    return list(ends.values())[: 2 * MOST_CHAINS]
