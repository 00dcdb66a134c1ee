"""Which edits of a false step hold in sampled models, too closely for it to be an accident."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from symbound.checker.proofreading.faults.edits import SIGN
from symbound.checker.proofreading.faults.fixes import Edit, Nature
from symbound.checker.proofreading.screening import SampledModels
from symbound.kernel import symbols as s
from symbound.kernel.sorts import INT, REAL
from symbound.kernel.terms import Term, Var, num, subterms
from symbound.support.budget import Budget
from symbound.terms.shapes import atoms, is_numeric, order, symbols_in

_FIRST_MODELS, _MODELS, _FEWEST_FAILURES, _ENOUGH_AGREEMENTS = 40, 60, 4, 10
_MOST_MODELS, _NEARLY = 200, 0.6
_MOST_LIMITS, _MODELS_AT_A_LIMIT, _SECONDS_AT_A_LIMIT = 3, 12, 0.1
_FEWEST_AGREEMENTS = 3  # for a bound to be taken as sharp
_CLOSE = 1e-9


@dataclass
class NearMiss:
    """An edit, the claim that it leaves, and what the models have shown of that."""

    edit: Edit
    claim: Term
    is_identity: bool = True
    agreements: int = 0  # models where the step failed, and its sides were equal and not 0
    approaches: int = 0  # models where its sides were nearly equal
    mended: int = 0  # all the models where the step failed, and this was seen to hold
    is_a_law: bool = False  # it is a lemma of the library, symbol for symbol

    @property
    def is_sharp(self) -> bool:
        return self.is_a_law or self.agreements >= _FEWEST_AGREEMENTS

    @property
    def is_evident(self) -> bool:
        """Whether it held too often for chance, though it may have no proof."""
        if self.edit.nature in (Nature.DIRECTION, Nature.RELATION):
            # A probability is mostly 0 in samples, and may lack only the sign of a random name.
            return self.mended >= 2 * _ENOUGH_AGREEMENTS and s.IND not in symbols_in(self.claim)
        return self.claim.symbol is s.EQ and self.agreements >= _ENOUGH_AGREEMENTS


def positivity(claim: Term) -> list[Term]:
    """That each plain number is positive and no range is empty, as authors take them to be."""
    numbers = sorted((x for x in claim.free if x.sort in (REAL, INT)), key=order)
    ranges = [t for t in subterms(claim) if t.symbol is s.INTERVAL and t.args[1:] and not t.loose]
    signs = [s.LT(num(0, x.sort), x) for x in numbers if x.name != "outcome"]
    return [*signs, *(s.LE(*each.args) for each in ranges if each.free)]


def fewer_and_fewer(facts: Sequence[Term], claim: Term) -> list[list[Term]]:
    """Choices of facts to sample by, for it is hard to meet many at once.

    The first lacks only those that have an unknown to themselves, which can be chosen to fit.
    The next has those about the claim's own names, and the last only their ranges.
    """
    ranges = [fact for fact in facts if len(fact.free) <= 1]
    linked = [fact for fact in dict.fromkeys(facts) if fact not in ranges]
    while True:
        counts = Counter(x for term in (claim, claim, *linked) for x in term.free)
        kept = [fact for fact in linked if all(counts[x] > 1 for x in fact.free)]
        if len(kept) == len(linked):
            break
        linked = kept
    own = [fact for fact in linked if fact.free <= claim.free]
    return [
        [*(fact for fact in ranges if all(counts[x] for x in fact.free)), *chosen]
        for chosen in dict.fromkeys(map(tuple, (linked, own, [])))
    ]


class FalseStep:
    """A claim that may be false in the models of some facts."""

    def __init__(self, facts: Sequence[Term], claim: Term, seconds: float) -> None:
        self.facts, self.claim = facts, claim
        self.screen = SampledModels(facts, claim)
        self.holds = False  # in enough models to be taken for true
        self.has_room = False  # in some model it holds, and not as an equation
        self.has_failed = self._fails(seconds)

    def _fails(self, seconds: float) -> bool:
        """Whether it does, and not only for want of the sign of a value such as c(t) or T_0."""
        held, has_failed = _held(self.screen.models(_FIRST_MODELS, seconds))
        if not has_failed:
            self.holds = held >= _ENOUGH_AGREEMENTS
            return False
        if values := [t for t in atoms(self.claim) if _is_value(t)]:
            signed = SampledModels([*self.facts, *(s.LE(num(0), t) for t in values)], self.claim)
            held, has_failed = _held(signed.models(_MODELS, seconds))
            self.holds = not has_failed and held >= _FEWEST_FAILURES
            return has_failed
        return True

    def near_misses(self, edits: Iterable[tuple[Edit, Term]], budget: Budget) -> list[NearMiss]:
        """Those edited claims that hold in every model, if this one fails often enough."""
        claim, screen = self.claim, self.screen
        live = [
            NearMiss(edit, changed)
            for changed, edit in {c: e for e, c in reversed(list(edits))}.items()
            if changed.free <= claim.free
            if changed.symbol is claim.symbol or edit.nature is Nature.RELATION
        ][::-1]
        budget.allow(max(budget.seconds_left(), 1))
        failures = 0
        models = screen.models(_MOST_MODELS if live else 0, budget.seconds_left())
        for count, has_held in enumerate(models, 1):
            failures += not has_held
            sides = screen.sides(_as_numbers(claim))
            self.has_room |= has_held and sides is not None and not _are_equal(*sides)
            slacks = [] if has_held else self._slacks()
            live = [each for each in live if _survives(each, screen, has_held, slacks)]
            is_open = any(0 < each.approaches < _FEWEST_AGREEMENTS for each in live)
            is_enough = count >= _MODELS and failures >= _FEWEST_FAILURES and not is_open
            if is_enough or all(each.is_evident for each in live):
                break
        if failures < _FEWEST_FAILURES:
            return []
        loose = [miss for miss in live if not miss.is_sharp]
        if loose and claim.symbol is not s.EQ:
            self._try_the_limits(loose)
        return live

    @cached_property
    def _bounds(self) -> list[Term]:
        bounds = [f for f in self.facts if f.symbol in (s.LE, s.LT) and all(x.free for x in f.args)]
        return [f for f in bounds if f.args[0].sort is REAL][:_MOST_LIMITS]

    def _slacks(self) -> list[float]:
        """By how much each bound among the facts holds, in the model that is loaded."""
        # One with the same larger side may be the step itself, with two names swapped.
        bounds = (f for f in self._bounds if f.args[1:] != self.claim.args[1:])
        sides = map(self.screen.sides, bounds if self.claim.symbol is not s.EQ else ())
        return [right - left for left, right in filter(None, sides) if right - left > _CLOSE]

    def is_telling(self, miss: NearMiss, *, is_excused: bool) -> bool:
        """Whether a missing condition is unlikely to be what parts the step from this edit."""
        if miss.edit.nature is Nature.DIRECTION:
            return not self.has_room
        if miss.edit.nature is Nature.RELATION:  # events are often disjoint, in many words
            return s.IND not in symbols_in(self.claim)
        if self.claim.symbol is s.EQ:
            return miss.agreements > 0
        is_numeric_edit = miss.edit.nature is not Nature.SCALE or miss.edit.what == "an exponent"
        is_near = (
            miss.approaches >= _FEWEST_AGREEMENTS and is_numeric_edit and miss.edit.what != SIGN
        )
        is_excused &= miss.edit.what != "an exponent"  # those words explain no power
        if not miss.is_sharp and (is_excused or not is_near):
            return False
        if is_excused and miss.edit.nature is Nature.NUMBER and miss.edit.what == "a factor":
            return not self.has_room  # a cross term may have gone, as in Pythagoras' theorem
        if any(end > start and text in ("", "1") for start, end, text in miss.edit.changes):
            # Without one of its factors a bound is often true, and tight where that factor is 1.
            return not self.has_room
        # An inequality that holds for some values may well have a condition, such as a small step.
        return not (miss.is_identity and self.has_room)

    def _try_the_limits(self, misses: Sequence[NearMiss]) -> None:
        """A bound that comes straight from a fact is met only where that fact is."""
        bounds = self._bounds
        for met in [[bound] for bound in bounds] + [bounds] * (len(bounds) > 1):
            facts = [s.EQ(*fact.args) if fact in met else fact for fact in self.facts]
            screen = SampledModels(facts, self.claim)
            trials = {id(miss): NearMiss(miss.edit, miss.claim) for miss in misses}
            for has_held in screen.models(_MODELS_AT_A_LIMIT, _SECONDS_AT_A_LIMIT):
                trials = {k: t for k, t in trials.items() if _survives(t, screen, has_held)}
                if not any(trial.is_identity for trial in trials.values()):
                    break
            for miss in misses:
                if (trial := trials.get(id(miss))) and trial.is_identity:
                    miss.agreements = max(miss.agreements, trial.agreements)


def _held(truths: Iterable[bool]) -> tuple[int, bool]:
    """How many hold before the first that fails, and whether one does."""
    count = 0
    for truth in truths:
        if not truth:
            return count, True
        count += 1
    return count, False


def _is_value(term: Term) -> bool:
    is_numbered = term.symbol is s.INDEX and (len(term.args) > 2 or not term.args[-1].free)
    return term.sort is REAL and bool(term.args) and (is_numbered or isinstance(term.head, Var))


def _as_numbers(claim: Term) -> Term:
    """A comparison of vectors is screened by their first entries."""
    left, right = claim.args
    while not is_numeric(left):
        left, right = (s.INDEX(side, num(1, INT)) for side in (left, right))
    return claim if left is claim.args[0] else s.EQ(left, right)


def _are_equal(left: float, right: float) -> bool:
    return abs(left - right) <= _CLOSE * max(abs(left), abs(right), _CLOSE)


def _is_set_to_a_number(claim: Term) -> bool:
    """Two tiny numbers pass for equal, but a 0 that the author wrote is meant."""
    is_plain = claim.symbol is s.EQ and s.IND not in symbols_in(claim)
    return is_plain and not all(side.free for side in claim.args)


def _survives(
    miss: NearMiss, screen: SampledModels, has_held: bool, slacks: Sequence[float] = ()
) -> bool:
    if (sides := screen.sides(_as_numbers(miss.claim))) is None:
        return True
    is_equal = _are_equal(*sides)
    # Any bound on a probability or an indicator is met where it is 1.
    is_trivial = _are_equal(sides[0], 1) and s.IND in symbols_in(miss.claim)
    is_trivial |= abs(sides[0]) < _CLOSE and not _is_set_to_a_number(miss.claim)
    # A bound that has just the slack of a fact is met where that fact is.
    slacks = () if miss.edit.what == SIGN else slacks
    is_tight = is_equal or any(_are_equal(sides[1] - sides[0], slack) for slack in slacks)
    miss.agreements += is_tight and not has_held and not is_trivial
    miss.approaches += 0 < _NEARLY * sides[1] < sides[0] and not is_trivial
    miss.mended += not has_held
    miss.is_identity &= is_equal
    return is_equal or (miss.claim.symbol is not s.EQ and sides[0] < sides[1])
