"""Proving one step, citing the lemmas of proofreading.sb that fit its shape."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack, suppress
from functools import cache, partial
from itertools import islice, permutations, product

from symbound.checker import obligations
from symbound.checker.driver import Checker
from symbound.checker.examination import Examination
from symbound.checker.state import Cited, State
from symbound.checker.verdicts import Verdict
from symbound.kernel import symbols as s
from symbound.kernel.polynomials import TooLargeError
from symbound.kernel.rules import Theorem
from symbound.kernel.sorts import INT, REAL, KernelError
from symbound.kernel.terms import Lam, Symbol, Term, Var, fresh, lam, num, substitute, subterms, var
from symbound.support.budget import Budget, GaveUpError
from symbound.support.status import Status
from symbound.syntax.entries import Entry, Scope
from symbound.syntax.parsing.tree import NOWHERE
from symbound.syntax.statements import Assumption, Statement
from symbound.tactics import logic, prover, reals
from symbound.tactics.citations import Citation
from symbound.terms.binders import BIG_OPERATORS, OVER_ENDS
from symbound.terms.functions import FUNCTIONS
from symbound.terms.shapes import FALSE, is_numeric, opened, order, symbols_in

_BRIEF_FUEL, _FUEL = 150, 400
_MOST_VECTORS, _MOST_INSTANCES = 4, 400
_EXISTENCE = (*BIG_OPERATORS, s.EXPECT, s.CARD)
_UNFOLDED = ("dot", "norm", "matvec", "matrix_trace", "matrix_dot")
_FAILURES = (GaveUpError, KernelError, RecursionError, TooLargeError)


def _is_existence(obligation: obligations.Obligation) -> bool:
    """Whether a marked step may take it for granted. It may not that an integral's ends are in
    order, nor that an explicit formula converges: that may be false, and prove anything."""
    term, symbol = obligation.subterm, obligation.subterm.symbol
    is_limit = symbol in OVER_ENDS or obligation.condition.symbol is s.INTEGRABLE
    if is_limit and all(map(is_numeric, term.free)):
        return False
    return symbol in _EXISTENCE or (symbol in OVER_ENDS and obligation.condition.symbol is not s.LE)


def statement_of(facts: Sequence[Term], claim: Term) -> Statement:
    variables = sorted({x for term in (*facts, claim) for x in term.free}, key=order)
    assumptions = tuple(Assumption(fact, NOWHERE) for fact in dict.fromkeys(facts))
    return Statement((), tuple(variables), assumptions, claim, NOWHERE)


class StepProver:
    def __init__(self) -> None:
        self.checker = Checker()
        library = self.checker.loader.library()
        self._background = self.checker.background(library)
        self.digest = self.checker.digest(library)
        self._lemmas = [
            entry
            for entry in self.checker.loader.library("proofreading").entries
            if entry.kind != "define" and not entry.tags
        ]
        self.checker.cache.save()

    def conditions(self, term: Term, *, existence_only: bool = False) -> list[Term]:
        """What makes a term defined; or only what makes its sums, suprema and means exist."""
        # Finite support makes every mean exist, but cannot be assumed beside an integral.
        in_general = not s.CONTINUOUS.isdisjoint(symbols_in(term))
        found = obligations.of_term(term, self._background.is_total, in_general=in_general)
        wanted = (o for o in found if _is_existence(o) or not existence_only)
        return [o.everywhere for o in wanted if o.everywhere.free or o.subterm.symbol in _EXISTENCE]

    def domain(self, term: Term) -> list[Term]:
        """What keeps a sampled model where a term is defined. Its sets are finite, so bounded."""
        found = obligations.of_term(term, self._background.is_total)
        is_plain = (o for o in found if s.FORALL not in symbols_in(o.condition))
        return [o.everywhere for o in is_plain if o.everywhere.free]

    def prove(
        self,
        facts: Sequence[Term],
        claim: Term,
        budget: Budget,
        *,
        has_model: bool,
        is_strict: bool = False,
    ) -> tuple[frozenset[Term], Verdict] | None:
        """The facts that a proof used, and its verdict. All that is written is taken to be defined.

        If `is_strict`, that is taken only of sums, suprema and means, and the rest is proved.
        """
        with suppress(*_FAILURES), ExitStack() as afterwards:
            assumed = [
                t
                for fact in facts
                for t in (*self.conditions(fact, existence_only=is_strict), fact)
            ]
            assumed += self.conditions(claim, existence_only=is_strict)
            if not is_strict and (unscaled := _with_unscaled_extrema(claim)) is not claim:
                assumed += self.conditions(unscaled, existence_only=True)
            statement = statement_of(assumed, claim)
            scope = Scope(locals={x.name: x for x in statement.variables})
            examination = Examination(
                self._background, statement, scope, budget, means_exist=not is_strict
            )
            afterwards.callback(examination.forget)  # or the collector stalls a later step
            if (
                theorem := next(filter(None, self._attempts(examination, is_strict)), None)
            ) is None:
                return None
            examination.accept(theorem)
            budget.allow(max(budget.seconds_left(), 2))
            examination.check_definedness(every_gap=False)
            if examination.gaps or (not has_model and examination.is_vacuous(thorough=True)):
                return None
            if self._clash(theorem.hypotheses, budget):
                return None
            if (verdict := self.checker.verdict_on(examination)).status is Status.PROVED:
                return theorem.hypotheses, verdict
        return None

    def _clash(self, facts: Collection[Term], budget: Budget) -> bool:
        """Whether general facts contradict each other at a common point, which samples may miss."""
        if not any(fact.symbol is s.FORALL for fact in facts):
            return False
        cases = [case for fact in sorted(facts, key=order) for case in _at_a_point(fact)]
        statement = statement_of(cases, FALSE)
        scope = Scope(locals={x.name: x for x in statement.variables})
        return Examination(self._background, statement, scope, budget).is_vacuous(thorough=True)

    def _attempts(self, examination: Examination, is_thorough: bool) -> Iterator[Theorem | None]:
        claim, state = examination.statement.claim, examination.state
        present = {symbol for term in (claim, *state.assumed) for symbol in symbols_in(term)}
        unfolded = tuple(sorted((x for x in present if x.name in _UNFOLDED), key=str))
        fitting = [entry for entry in self._lemmas if _shape(entry) <= present]

        def attempt(
            state: State, cited: Cited, fuel: float, inequalities: bool = False
        ) -> Theorem | None:
            if not examination.budget.seconds_left():
                return None
            outcome = examination.stepper.attempt(
                state, claim, cited, fuel=fuel, inequalities=inequalities
            )
            return outcome if isinstance(outcome, Theorem) else None

        def argued(fuel: float) -> Theorem | None:
            with suppress(GaveUpError):
                found = reals.argue(state.context, claim, fuel)
                return found and found[0]
            return None

        if unfolded or any(symbol.name == "symmetric" for symbol in present):
            with examination.budget.limited(seconds=examination.budget.seconds_left() / 5):
                found = attempt(state, Cited(), _BRIEF_FUEL / 3)  # lemmas speak of whole vectors
            yield found
        if any(map(_leaves_one_out, subterms(claim))):
            leaving = (e for e in fitting if any(map(_leaves_one_out, subterms(e.statement.claim))))
            yield attempt(state, Cited(tuple(map(self._citation, leaving)), unfolded), _BRIEF_FUEL)
        if _has_vectors_under_binders(claim):
            # An inner product with a sum is not taken apart, if the length of a sum is at stake.
            is_whole = any(_is_length(t) and s.SUM in symbols_in(t) for t in subterms(claim))
            citable = (e for e in fitting if _is_citable_for_vectors(e))
            chosen = [
                e for e in citable if _is_about_vectors(e) or not (is_whole and s.SUM in _shape(e))
            ]
            with examination.budget.limited(seconds=examination.budget.seconds_left() / 2):
                found = attempt(state, Cited(tuple(map(self._citation, chosen))), _BRIEF_FUEL)
            yield found
        informed = state
        for instance in self._telescoped(state, claim):
            informed = informed.know(instance)
        if claim.symbol is s.EQ:  # multiplying out settles most equations
            yield attempt(informed, Cited(unfolded=unfolded), _BRIEF_FUEL)
        for entry in fitting:
            for instance in self._vector_instances(entry, state, claim):
                informed = informed.know(instance)
        if informed is not state:
            yield attempt(informed, Cited(), _BRIEF_FUEL)
        if claim.symbol is not s.EQ:
            yield attempt(state, Cited(unfolded=unfolded), _BRIEF_FUEL)
        if examination.budget.seconds_left():
            yield prover.with_hints(informed.context.unfolding(unfolded), claim, _BRIEF_FUEL)
        yield argued(100)
        for entry in fitting:
            is_apart = (
                _is_citable_for_vectors(entry) or _is_about_vectors(entry) or _telescopes(entry)
            )
            if not is_apart and _shape(entry) <= set(symbols_in(claim)):
                yield attempt(state, Cited((self._citation(entry),)), _BRIEF_FUEL)
        yield attempt(informed, Cited(unfolded=unfolded), _FUEL, inequalities=True)
        yield argued(2000 if is_thorough else 300)

    def _citation(self, entry: Entry) -> Citation:
        return Citation(self.checker.fact(entry).opened(), {})

    def _telescoped(self, state: State, claim: Term) -> Iterator[Theorem]:
        """The telescoping sum of each `a(k)` that is summed together with `a(k + 1)`."""
        normal, k = state.context.normal, _entry()
        for total in dict.fromkeys(t for term in (claim, *state.assumed) for t in subterms(term)):
            if total.symbol is not s.SUM or total.loose or len(total.args) != 2:
                continue
            span, body = total.args
            terms = list(_summands(body(k), k)) if span.symbol is s.INTERVAL else []
            ratios = [
                t.args[0].args for t in terms if t.symbol is s.LN and t.args[0].symbol is s.DIV
            ]
            for shape, pairs in (({s.SUM}, product(terms, terms)), ({s.SUM, s.LN}, ratios)):
                (lemma,) = (e for e in self._lemmas if _telescopes(e) and _shape(e) == shape)
                for later, term in pairs:
                    if normal(later) is normal(substitute(term, {k: s.ADD(k, num(1, INT))})):
                        fact = self.checker.fact(lemma)
                        values = dict(zip(fact.variables, (*span.args, lam(k, term)), strict=True))
                        yield from _settled(state, fact.opened({}, values).theorem, lambda _: True)

    def _vector_instances(self, entry: Entry, state: State, claim: Term) -> Iterator[Theorem]:
        """A lemma at the vectors whose length is taken, and at the factors before those lengths."""
        if not _is_about_vectors(entry) or not _shape(entry).isdisjoint(_EXISTENCE):
            return
        terms = (t for term in (claim, *state.assumed) for t in subterms(term))
        lengths = [t for t in terms if _is_length(t) and not t.loose]
        vectors = list(dict.fromkeys(t.args[1] for t in lengths))[:_MOST_VECTORS]
        if not vectors:
            return
        fact, size = self.checker.fact(entry), lengths[0].args[0]
        factors = [
            t.args[0]
            for t in subterms(claim)
            if t.symbol is s.MUL and t.args[1:] and _is_length(t.args[1]) and not t.loose
        ]
        factors = [
            x for factor in dict.fromkeys([num(1), *factors][:4]) for x in (factor, s.NEG(factor))
        ]
        numbers = [x for x in fact.variables if x.sort is REAL]
        slots = [x for x in fact.variables if x.sort not in (REAL, INT)]
        choices = product(permutations(vectors, len(slots)), product(factors, repeat=len(numbers)))
        done = set()
        for chosen, scales in islice(choices, _MOST_INSTANCES):
            if (key := (frozenset(chosen[:-1]), chosen[-1]) if numbers else chosen) in done:
                continue
            values = dict(zip((*slots, *numbers), (*chosen, *scales), strict=True))
            instance = fact.opened({}, {fact.variables[0]: size, **values}).theorem
            for theorem in _settled(state, instance, partial(_may_hold, state)):
                done.add(key)
                yield theorem


def _settled(state: State, theorem: Theorem, may_hold: Callable[[Term], bool]) -> Iterator[Theorem]:
    """Yield its conclusion, if a brief search shows its premises."""
    while theorem.claim.symbol is s.IMPLIES:
        premise = theorem.claim.args[0]
        if not (proof := may_hold(premise) and state.context.side(premise)):
            return
        theorem = logic.detach(theorem, proof)
    yield theorem


def _with_unscaled_extrema(term: Term) -> Term:
    """With `sup f` for each `sup c * f`, where `c > 0`: if the one exists, so does the other."""
    if symbols_in(term).isdisjoint((s.SUP, s.INF)):
        return term
    if isinstance(term, Lam):
        x, body = opened(term)
        return lam(x, _with_unscaled_extrema(body))
    term = term.head(*map(_with_unscaled_extrema, term.args))
    if term.symbol in (s.SUP, s.INF) and len(term.args) == 2:
        x, body = opened(term.args[1])
        if body.symbol is s.MUL and x not in body.args[0].free:
            unscaled = term.head(term.args[0], lam(x, body.args[1]))
            return s.IF(s.LT(num(0), body.args[0]), unscaled, num(0))
    return term


def _summands(term: Term, index: Var) -> Iterator[Term]:
    """Yield the parts that vary with the index, and of which a term is a linear combination."""
    varying = [each for each in term.args if index in each.free]
    is_scaled = term.symbol in (s.MUL, s.DIV, s.NEG) and len(varying) == 1
    if term.symbol in (s.ADD, s.SUB) or (
        is_scaled and (term.symbol is not s.DIV or varying[0] is term.args[0])
    ):
        for each in varying:
            yield from _summands(each, index)
    elif index in term.free and term.sort is REAL:
        yield term


def _at_a_point(fact: Term, depth: int = 0) -> Iterator[Term]:
    """Yield what a general fact says of one point, and that the point is in its range."""
    if fact.symbol is s.FORALL:
        point = var(f"point {depth}", fact.args[0].sort.args[0])
        yield from _at_a_point(fact.args[0](point), depth + 1)
    elif fact.symbol is s.IMPLIES and depth:
        yield fact.args[0]
        yield from _at_a_point(fact.args[1], depth)
    else:
        yield fact


def _may_hold(state: State, premise: Term) -> bool:
    """Whether a premise is no equation between entries, or is one that normal forms settle."""
    if premise.symbol is not s.FORALL:
        return True
    left, right = premise.args[0](_entry()).args
    return state.context.normal(s.SUB(left, right)) is num(0)


@cache
def _entry() -> Var:
    return fresh("j", INT)


def _is_length(term: Term) -> bool:
    return bool(term.symbol and term.symbol.name.startswith("norm") and len(term.args) == 2)


def _is_of_vectors(term: Term) -> bool:
    return bool(term.symbol and term.symbol.name.startswith(("dot", "norm")) and term.args[1:])


def _has_vectors_under_binders(claim: Term) -> bool:
    """Whether a length or an inner product stands in a sum or the like, or has a sum in it."""
    return any(t.loose or s.SUM in symbols_in(t) for t in subterms(claim) if _is_of_vectors(t))


def _is_citable_for_vectors(entry: Entry) -> bool:
    """One that assumes an equation between entries has its vectors sought, and is not cited."""
    statement = entry.statement
    is_sought = any(each.term.symbol is s.FORALL for each in statement.assumptions)
    return not is_sought and any(map(_is_of_vectors, subterms(statement.claim)))


def _leaves_one_out(term: Term) -> bool:
    """Whether it is a sum over `j != i`, or under another such denial."""
    return (
        term.symbol is s.SUM
        and bool(term.args)
        and term.args[0].symbol is s.FILTER
        and (s.NOT in symbols_in(term.args[0]))
    )


def _telescopes(entry: Entry) -> bool:
    return {s.SUM, s.INTERVAL} <= set(symbols_in(entry.statement.claim))


def _is_about_vectors(entry: Entry) -> bool:
    return any(_is_length(term) for term in subterms(entry.statement.claim))


@cache
def _shape(entry: Entry) -> frozenset[Symbol]:
    """The functions that a step must have for a lemma to be tried on it."""
    symbols = set(symbols_in(entry.statement.claim))
    if _is_about_vectors(entry):
        return frozenset(x for x in symbols if x.name.startswith("norm") or x in _EXISTENCE) - {
            s.CARD
        }
    return frozenset(
        x
        for x in symbols
        if x in FUNCTIONS or x.name == "dot" or x in (*_EXISTENCE, s.IND, s.EXISTS, s.POW, s.FILTER)
    )
