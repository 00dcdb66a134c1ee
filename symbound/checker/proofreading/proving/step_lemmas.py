"""The untagged lemmas of proofreading.sb: which of them a step calls for, and at which values."""

from collections.abc import Callable, Iterator, Mapping
from functools import cache, partial
from itertools import islice, permutations, product

from symbound.checker.driver import Checker
from symbound.checker.state import State
from symbound.kernel import rules
from symbound.kernel import symbols as s
from symbound.kernel.rules import Theorem
from symbound.kernel.sorts import INT, REAL
from symbound.kernel.terms import Symbol, Term, Var, fresh, lam, num, substitute, subterms
from symbound.syntax.entries import Entry
from symbound.tactics import logic, prover
from symbound.tactics.citations import Citation
from symbound.tactics.clauses import Fact, shared_clauses
from symbound.tactics.context import Context
from symbound.terms.binders import BIG_OPERATORS
from symbound.terms.functions import FUNCTIONS
from symbound.terms.shapes import symbols_in

_MOST_VECTORS, _MOST_INSTANCES, _PREMISE_FUEL = 4, 400, 40
_BINDERS = (*BIG_OPERATORS, s.EXPECT, s.INTEGRAL)
# These are taken at values that the step gives, and are never left to a search.
_OF_ROUNDS, _DIAGONAL = ("rounds_", "unrolled"), "sum_of_diagonal"
_TELESCOPING = ("telescoping", "telescoping_ratios")
_AT_A_POINT, _ATTAINED = ("inf_le_value", "value_le_sup"), ("sup_attained", "inf_attained")
_LEAVING_OUT, _OF_CONVEXITY = "sum_of_others", "convex_at_"
Citations = tuple[Citation, ...]


class StepLemmas:
    """One about vectors is taken at those of the step, or is cited with its like where they stand
    under a binder. Any other that is not named above is cited alone."""

    def __init__(self, checker: Checker) -> None:
        self._fact = checker.fact
        entries = checker.loader.library("proofreading").entries
        lemmas = [entry for entry in entries if entry.kind != "define" and not entry.tags]
        self._named = {entry.name: entry for entry in lemmas}
        self._of_rounds = [entry for entry in lemmas if entry.name.startswith(_OF_ROUNDS)]
        apart = (*_OF_ROUNDS, _DIAGONAL, _OF_CONVEXITY)
        self._entries = [entry for entry in lemmas if not entry.name.startswith(apart)]

    def _fitting(self, *terms: Term) -> list[Entry]:
        present = {symbol for term in terms for symbol in symbols_in(term)}
        return [entry for entry in self._entries if _shape(entry) <= present]

    def _cited(self, *entries: Entry) -> Citations:
        return tuple(Citation(self._fact(entry).opened(), {}) for entry in entries)

    def for_leaving_out(self, claim: Term) -> Citations:
        return self._cited(self._named[_LEAVING_OUT]) if _leaves_one_out(claim) else ()

    def for_bound_vectors(self, state: State, claim: Term) -> Citations:
        """Where a length or an inner product stands in a sum or the like, or has a sum in it."""
        found = [t for t in subterms(claim) if _is_of_vectors(t)]
        summed = [t for t in found if not symbols_in(t).isdisjoint((s.SUM, s.INTEGRAL))]
        if not (summed or any(t.loose for t in found)):
            return ()
        # An inner product with a sum is not taken apart, if the length of a sum is at stake.
        is_whole = any(map(_is_length, summed))
        citable = filter(_is_citable_for_vectors, self._fitting(claim, *state.assumed))
        return self._cited(
            *(e for e in citable if _is_about_lengths(e) or not (is_whole and s.SUM in _shape(e)))
        )

    def each_alone(self, claim: Term) -> Iterator[Citations]:
        """The one that has most of the step's functions comes first."""
        for entry in sorted(self._fitting(claim), key=lambda entry: -len(_shape(entry))):
            is_of_vectors = any(map(_is_of_vectors, subterms(entry.statement.claim)))
            if not (is_of_vectors or entry.name in (*_TELESCOPING, *_ATTAINED, _LEAVING_OUT)):
                yield self._cited(entry)

    def as_written(self, state: State, claim: Term) -> Theorem | None:
        """The claim, if it is a case of a lemma or of a general fact, symbol for symbol."""
        laws = [c for entry in self._fitting(claim) for c in self._fact(entry).cited.clauses]
        laws += [
            c for fact in state.facts if fact.claim.symbol is s.FORALL for c in shared_clauses(fact)
        ]
        turned = [s.EQ(*claim.args[::-1])] if claim.symbol is s.EQ else []
        for law, goal in product(laws, (claim, *turned)):
            values = law.exact.first(law.conclusion, goal)
            if not (values and law.is_complete(values) and values.apply(law.conclusion) is goal):
                continue
            if found := concluded(state.context, law.instance(values)):
                return found if goal is claim else rules.symmetry(found)
        return None

    def at_a_point(self, extremum: Term) -> list[Fact]:
        """Those that compare such a supremum or infimum with one of its values."""
        return [self._fact(e) for e in self._fitting(extremum) if e.name in _AT_A_POINT + _ATTAINED]

    def across_rounds(self, values: Mapping[str, Term], *terms: Term) -> Iterator[Theorem]:
        """Those about rounds that have only these variables, and only the terms' functions."""
        present = {s.POW}.union(*map(symbols_in, terms))
        for fact in (self._fact(e) for e in self._of_rounds if _shape(e) <= present):
            if all(x.name in values for x in fact.variables):
                yield fact.opened({}, {x: values[x.name] for x in fact.variables}).theorem

    def on_diagonal(self, members: Term, term: Term) -> Theorem:
        """That a double sum is a single one, if its terms vanish where the indices differ."""
        fact = self._fact(self._named[_DIAGONAL])
        values = dict(zip(fact.variables, (members, term), strict=True))
        return fact.opened({fact.variables[0].sort.args[0]: members.sort.args[0]}, values).theorem

    def telescoped(self, state: State, *formulas: Term) -> Iterator[Theorem]:
        """The telescoping sum of each `a(k)` that is summed together with `a(k + 1)`."""
        normal, k = state.context.normal, _entry()
        for total in dict.fromkeys(t for term in formulas for t in subterms(term)):
            if total.symbol is not s.SUM or total.loose or len(total.args) != 2:
                continue
            span, body = total.args
            terms = list(_summands(body(k), k)) if span.symbol is s.INTERVAL else []
            ratios = [
                t.args[0].args for t in terms if t.symbol is s.LN and t.args[0].symbol is s.DIV
            ]
            for name, pairs in zip(_TELESCOPING, (product(terms, terms), ratios), strict=True):
                for later, term in pairs:
                    if normal(later) is normal(substitute(term, {k: s.ADD(k, num(1, INT))})):
                        fact = self._fact(self._named[name])
                        values = dict(zip(fact.variables, (*span.args, lam(k, term)), strict=True))
                        if found := _detached(fact.opened({}, values).theorem, state.context.side):
                            yield found

    def at_vectors(self, state: State, claim: Term) -> Iterator[Theorem]:
        """Lemmas at the vectors whose length is taken, and at the factors before those lengths."""
        terms = (t for term in (claim, *state.assumed) for t in subterms(term))
        lengths = [t for t in terms if _is_length(t) and not t.loose]
        vectors = list(dict.fromkeys(t.args[1] for t in lengths))[:_MOST_VECTORS]
        factors = [
            t.args[0]
            for t in subterms(claim)
            if t.symbol is s.MUL and t.args[1:] and _is_length(t.args[1]) and not t.loose
        ]
        factors = [
            x for factor in dict.fromkeys([num(1), *factors][:4]) for x in (factor, s.NEG(factor))
        ]
        for entry in self._fitting(claim, *state.assumed) if vectors else ():
            if not _is_about_lengths(entry) or not _shape(entry).isdisjoint(_BINDERS):
                continue
            fact, done = self._fact(entry), set()
            numbers = [x for x in fact.variables if x.sort is REAL]
            slots = [x for x in fact.variables if x.sort not in (REAL, INT)]
            choices = permutations(vectors, len(slots)), product(factors, repeat=len(numbers))
            for chosen, scales in islice(product(*choices), _MOST_INSTANCES):
                if (key := (frozenset(chosen[:-1]), chosen[-1]) if numbers else chosen) in done:
                    continue
                values = dict(zip((*slots, *numbers), (*chosen, *scales), strict=True))
                instance = fact.opened({}, {fact.variables[0]: lengths[0].args[0], **values})
                if theorem := _detached(instance.theorem, partial(_plainly, state)):
                    done.add(key)
                    yield theorem


def concluded(context: Context, law: Theorem) -> Theorem | None:
    """Its conclusion, if a short search shows each of its premises."""
    return _detached(law, lambda p: context.side(p) or prover.prove(context, p, fuel=_PREMISE_FUEL))


def _detached(law: Theorem, show: Callable[[Term], object]) -> Theorem | None:
    while law.claim.symbol is s.IMPLIES:
        if not isinstance(proof := show(law.claim.args[0]), Theorem):
            return None
        law = logic.detach(law, proof)
    return law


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


def _plainly(state: State, premise: Term) -> Theorem | None:
    """A brief search for it. An equation between entries gets one only if normal forms agree."""
    if premise.symbol is s.FORALL:
        left, right = premise.args[0](_entry()).args
        if state.context.normal(s.SUB(left, right)) is not num(0):
            return None
    return state.context.side(premise)


@cache
def _entry() -> Var:
    return fresh("j", INT)


def _is_length(term: Term) -> bool:
    return _is_of_vectors(term) and str(term.symbol).startswith("norm")


def _is_of_vectors(term: Term) -> bool:
    names = ("dot", "norm", "norm_one", "norm_max")
    return bool(term.symbol and term.symbol.name in names and term.args[1:])


def _is_citable_for_vectors(entry: Entry) -> bool:
    """One that assumes an equation between entries has its vectors sought, and is not cited."""
    statement = entry.statement
    is_sought = any(each.term.symbol is s.FORALL for each in statement.assumptions)
    return not is_sought and any(map(_is_of_vectors, subterms(statement.claim)))


def _leaves_one_out(claim: Term) -> bool:
    """Whether it has a sum over `j != i`, or under another such denial."""
    ranges = (t.args[0] for t in subterms(claim) if t.symbol is s.SUM and t.args)
    return any(t.symbol is s.FILTER and s.NOT in symbols_in(t) for t in ranges)


def _is_about_lengths(entry: Entry) -> bool:
    return any(map(_is_length, subterms(entry.statement.claim)))


@cache
def _shape(entry: Entry) -> frozenset[Symbol]:
    """The functions that a step must have for a lemma to be tried on it."""
    symbols = symbols_in(entry.statement.claim)
    if _is_about_lengths(entry):
        return frozenset(x for x in symbols if x.name.startswith("norm") or x in _BINDERS)
    others = (*_BINDERS, s.CARD, s.IND, s.EXISTS, s.POW, s.FILTER, s.BINOMIAL)
    return frozenset(x for x in symbols if x in FUNCTIONS or x.name == "dot" or x in others)
