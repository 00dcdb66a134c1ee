"""The status of one step of a document: by `proofread`'s rules, or by those of `check`."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from symbound.checker.proofreading.calculus.worked_steps import Derivatives
from symbound.checker.proofreading.hidden_constants import with_constants
from symbound.checker.proofreading.proving.loose_ends import is_hopeless, without_idle
from symbound.checker.proofreading.proving.turns import Diligence
from symbound.checker.proofreading.screening import SampledModels
from symbound.checker.proofreading.step_prover import StepProver
from symbound.kernel.terms import Term
from symbound.readers.tex.documents.evidence import fitted_facts
from symbound.readers.tex.documents.evidence.unsaid import customs
from symbound.readers.tex.documents.evidence.wider_search import (
    Restatement,
    restatements,
    with_meanings,
)
from symbound.readers.tex.documents.readings import StepReading, refuse_other_meanings
from symbound.readers.tex.documents.stated_facts import Premise, with_properties
from symbound.readers.tex.documents.step_claims import DocumentStep
from symbound.readers.tex.notation import marks
from symbound.readers.tex.notation.kinds import second_thoughts
from symbound.readers.tex.notation.marks import parts
from symbound.readers.tex.notation.own_meanings import heeding_facts, with_base_of_logarithms
from symbound.readers.tex.notation.randomness import equations, with_dependence
from symbound.readers.tex.tokens import spelling
from symbound.support.budget import Budget, GaveUpError
from symbound.support.errors import InputError
from symbound.support.status import StepStatus
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.tree import Expr
from symbound.syntax.printer import show

_SCREENING_SHARE, _UNLIKELY_SHARE, _GLANCE_SHARE = 0.08, 0.12, 0.2
_MOST_SEARCHES = 2
_AMPLE_SUPPORT, _SEARCH_SHARE = 0.9, 0.5  # so much time is kept for a version that is so likely
EXISTENCE = "its quotients, sums, suprema and expectations exist"


@dataclass(frozen=True)
class StepFinding:
    """`rests_on` has the numbers of the earlier steps that are among the facts it used."""

    status: StepStatus
    reading: str = ""
    assuming: list[str] = field(default_factory=list)
    message: str = ""
    fix: str | None = None
    witness: dict[str, str] | None = None
    rests_on: list[int] = field(default_factory=list)
    mark: str | None = None  # why it follows only for finite support, if that is so


class _Candidate(NamedTuple):
    """One way to put a step. `support` is the share of the models sought that bore it out."""

    version: Restatement
    reading: StepReading
    facts: list[Term]
    remarks: list[str]
    support: float


class StepJudge:
    """Raises InputError if the step cannot be read. `is_marked` applies the rules of `check`."""

    def __init__(self, step: DocumentStep, *, is_marked: bool = False) -> None:
        if isinstance(step.claim, InputError):
            raise step.claim
        self.step, self.claim, self._is_marked = step, step.claim, is_marked
        offered = [fact for fact in step.facts if is_marked or not self._is_itself(fact)]
        self._heed([fact.expr for fact in offered])
        fitted = fitted_facts.relevant(offered, self.claim)
        self.versions = [Restatement(self.claim, [f for f in fitted if f.ranged])]
        if len(fitted) > len(self.versions[0].facts):
            self.versions.append(Restatement(self.claim, fitted))
        claim, used, others = fitted_facts.unfolded(self.claim, offered)
        if used:
            self.versions.append(Restatement(claim, fitted_facts.relevant(others, claim), used))
        if is_marked and {fact.expr for fact in offered} - {fact.expr for fact in fitted}:
            self.versions.append(
                Restatement(self.claim, [*fitted, *(f for f in offered if not f.source)])
            )
        self._chords = customs.chords(claim, offered) if is_marked else []
        if self._chords:
            plain = [fact for fact in others if not fact.source]
            self.versions.insert(1, Restatement(claim, [*self._chords, *plain], used))
        self.reading = self._first_reading(fitted)
        if is_marked:
            self.versions += with_meanings(
                self.claim, fitted, offered, self.reading.translator.kinds
            )
        self._derivatives = None if is_marked else Derivatives(self.step, self.claim, offered)
        self.further: list[Restatement] = []  # these may prove it, but never make it a slip
        if not (is_marked or step.is_definition):
            kinds = self.reading.translator.kinds
            found = restatements(self.claim, [*step.facts, *step.distant], kinds)
            self.further = [each for each in found if each not in self.versions]

    def _heed(self, facts: Sequence[Expr]) -> None:
        """Take in what any fact shows of the step's names, though the proof may not use it."""
        declared, written = with_properties(self.step.declared, facts), self.step.written
        spelt = spelling([*written.left, *written.right])
        refuse_other_meanings(self.claim, facts, declared, spelt)
        declared = with_base_of_logarithms(declared, spelt, [self.claim, *facts])
        for subject, _ in equations(facts):
            arguments = subject.arguments if isinstance(subject, tree.Apply) else ()
            if arguments and all(isinstance(each, tree.Name) for each in arguments):
                declared = declared.with_word(marks.head_of(subject), "function")
        declared = heeding_facts(self.claim, facts, declared)
        self.step = replace(self.step, declared=with_dependence(self.claim, facts, declared))

    def _first_reading(self, facts: Sequence[Premise]) -> StepReading:
        """If the facts, or what was once said of a letter, make no sense here, it goes without."""
        with suppress(InputError):
            return StepReading(self.claim, facts, self.step.declared)
        with suppress(InputError):
            return StepReading(self.claim, [], self.step.declared)
        for declared in second_thoughts(self.claim, self.step.declared):
            with suppress(InputError):
                reading = StepReading(self.claim, [], declared)
                self.step = replace(self.step, declared=declared)
                return reading
        return StepReading(self.claim, [], self.step.declared)

    def _is_itself(self, fact: Premise) -> bool:
        place = self.step.written.relation.place
        is_later = fact.place.file == place.file and fact.place.line > place.line
        is_later |= fact.step is not None and place.line - fact.place.line < 3  # the row above
        return (self.step.is_alone or is_later) and fitted_facts.is_restatement(
            fact.expr, self.claim
        )

    def fingerprint(self) -> str:
        """All that the status depends on, and nothing of where the step stands."""
        step = self.step
        written = [t.text for t in (*step.written.left, step.written.relation, *step.written.right)]
        facts = [
            [(show(f.expr), f.is_certain, f.source) for f in (*v.facts, *v.unfolded)]
            for v in (*self.versions, *self.further)
        ]
        names = marks.free_names(
            self.claim, *(e for v in self.versions for e in (v.claim, *(f.expr for f in v.facts)))
        )
        words = sorted((name, sorted(step.declared.words.get(name, ()))) for name in names)
        groups = [sorted(group) for group in step.declared.independent]
        return repr(
            (
                written,
                self.reading.text,
                facts,
                self._derivatives and [show(fact.expr) for fact in self._derivatives.facts],
                words,
                groups,
                sorted(u for u in step.declared.factors if u[0] in names - step.declared.applied),
                step.is_definition,
                step.is_asserted,
                step.is_alone,
            )
        )

    def offered(self) -> list[Premise]:
        versions = (*self.versions, *self.further)
        facts = [fact for version in versions for fact in (*version.facts, *version.unfolded)]
        facts += [link for fact in facts for link in fact.links]
        return [*facts, *(self._derivatives.facts if self._derivatives else ())]

    def proof(self, prover: StepProver, seconds: float) -> StepFinding | None:
        budget = Budget(seconds=seconds)
        found = self.by_calculus(prover, lambda judge: judge._proof_as_read(prover, seconds / 2))
        return found or self._proof_as_read(prover, budget.seconds_left())

    def _proof_as_read(self, prover: StepProver, seconds: float) -> StepFinding | None:
        """Most proofs are quick, once the facts are the right ones. So each choice of facts gets
        a glance, before the likeliest get a search."""
        budget, likely = Budget(seconds=seconds), list[_Candidate]()
        for each in self._candidates(prover, budget, _SCREENING_SHARE * seconds):
            # Sides with different unknowns seldom agree, unless many models say so.
            is_unlikely = 3 * each.support < 1 and bool(self.unshared(each.version))
            is_unlikely &= not each.version.is_likely
            most = seconds * (_UNLIKELY_SHARE if is_unlikely else _GLANCE_SHARE)
            searches = [Diligence.GLANCE]
            if self._is_marked:
                searches = [Diligence.THOROUGH]
                most = budget.seconds_left() / (1 if each.version is self.versions[-1] else 2)
            elif is_unlikely or not each.support:
                searches.append(Diligence.USUAL)  # in what is left of its share
            else:
                likely.append(each)
            share = Budget(seconds=min(most, budget.seconds_left()))
            for diligence in searches:
                if found := self._proof_of(each, prover, diligence, share.seconds_left()):
                    return found
            is_borne_out = any(each.support > _AMPLE_SUPPORT for each in likely)
            if is_borne_out and budget.seconds_left() < _SEARCH_SHARE * seconds:
                break
        likely = sorted(likely, key=lambda each: -each.support)[:_MOST_SEARCHES]
        for place, each in enumerate(likely):
            most = budget.seconds_left() / (len(likely) - place)
            if found := self._proof_of(each, prover, Diligence.USUAL, most):
                return found
        return None

    def _candidates(
        self, prover: StepProver, budget: Budget, seconds: float
    ) -> Iterator[_Candidate]:
        """Yield each way to put the step that no loose end and no sampled model rules out."""
        versions, tried = [*self.versions, *self.further], set()
        for version in sorted(versions, key=lambda version: (not version.is_likely, version.size)):
            for claim, remarks in with_constants(version.claim):
                if budget.is_late():
                    return
                try:
                    reading = StepReading(claim, version.facts, self.step.declared)
                    goal, facts = reading.claim, [fact.term for fact in reading.facts]
                    facts = facts if self._is_marked else without_idle(facts, goal)
                    if (goal, frozenset(facts)) in tried or not self._keeps_kinds(reading):
                        continue
                    tried.add((goal, frozenset(facts)))
                    if not self._is_marked and is_hopeless(facts, goal):
                        continue
                    defined = [] if self._is_marked else prover.domain(goal)
                    support = SampledModels([*facts, *defined], goal).support(seconds)
                except (InputError, GaveUpError):
                    continue
                # A "for all" is only sampled, so a model may pass for meeting it.
                if support is not None or (self._chords and self._chords[0] in version.facts):
                    yield _Candidate(version, reading, facts, remarks, support or 0)

    def _proof_of(
        self, candidate: _Candidate, prover: StepProver, diligence: Diligence, seconds: float
    ) -> StepFinding | None:
        version, reading, facts, remarks, support = candidate
        if not seconds:
            return None
        with suppress(InputError, GaveUpError):
            proof = prover.prove(
                facts,
                reading.claim,
                Budget(seconds=seconds),
                has_model=support > 0,
                is_strict=self._is_marked,
                diligence=diligence,
            )
            if proof is not None:
                used, verdict = proof
                finding = self.report(StepStatus.FOLLOWS, version, reading, used, prover)
                return replace(finding, assuming=[*finding.assuming, *remarks], mark=verdict.mark)
        return None

    def by_calculus(
        self, prover: StepProver, decide: Callable[["StepJudge"], StepFinding | None]
    ) -> StepFinding | None:
        """Decide the step with its derivatives worked out, if it has any that can be."""
        with suppress(InputError, GaveUpError):
            if worked := self._derivatives and self._derivatives.worked_out(prover.lemmas):
                step, used = worked
                if found := decide(StepJudge(step)):
                    given = [StepReading(f.expr, [], step.declared).text + _origin(f) for f in used]
                    earlier = {fact.step for fact in used if fact.step is not None}
                    return replace(
                        found,
                        reading=StepReading(self.claim, [], step.declared).text,
                        assuming=list(dict.fromkeys([*given, *found.assuming])),
                        rests_on=sorted({*earlier, *found.rests_on}),
                    )
        return None

    def _keeps_kinds(self, reading: StepReading) -> bool:
        """Whether, with fewer facts, no name has stopped being a matrix."""
        ours, theirs = self.reading.translator, reading.translator
        matrices = [
            {u for u, k in t.kinds.shown.items() if k.value == "matrix" and u in theirs.kinds.uses}
            for t in (ours, theirs)
        ]
        return matrices[0] <= matrices[1]

    def report(
        self,
        status: StepStatus,
        version: Restatement,
        reading: StepReading,
        used: frozenset[Term],
        prover: StepProver,
    ) -> StepFinding:
        facts = [fact for fact in reading.facts if fact.term in used]
        assuming = [self._described(fact) for fact in version.unfolded]
        assuming += [fact.text + _origin(fact.premise) for fact in facts]
        assuming += reading.remarks
        if prover.conditions(reading.claim, existence_only=self._is_marked) or "E[" in reading.text:
            assuming.append(
                "its sums, suprema and expectations exist" if self._is_marked else EXISTENCE
            )
        if "integral[" in reading.text or "..infinity]" in reading.text:
            order = "" if self._is_marked else ", and no lower end is above its upper end"
            assuming.append(f"its integrals and series converge absolutely{order}")
        sources = [*version.unfolded, *(fact.premise for fact in facts if fact.premise)]
        earlier = sorted({k.step for f in sources for k in (f, *f.links) if k.step is not None})
        text = reading.text if not version.unfolded else self.reading.text
        return StepFinding(status, text, list(dict.fromkeys(assuming)), rests_on=earlier)

    def _described(self, fact: Premise) -> str:
        with suppress(InputError):
            return StepReading(
                fact.expr, [Premise(self.claim, fact.place)], self.step.declared
            ).text
        return show(fact.expr)

    def finding(self, prover: StepProver, seconds: float) -> StepFinding:
        is_restated = any(version.unfolded for version in self.versions)
        if self.step.is_definition and (self.step.written.relation.text != "=" or not is_restated):
            return StepFinding(StepStatus.DEFINITION, self.reading.text)
        if found := self.proof(prover, seconds / 2):
            return found
        if self.step.is_definition:
            return StepFinding(StepStatus.DEFINITION, self.reading.text)
        return StepFinding(StepStatus.NEEDS, self.reading.text, message=self._what_it_needs())

    def unshared(self, version: Restatement) -> set[Expr]:
        """The unknowns that stand on one side only, and that no fact speaks of."""
        sides = [fitted_facts.unknowns_in(side) for side in parts(version.claim)]
        return (sides[0] ^ sides[-1]) - fitted_facts.unknowns_in(
            *(fact.expr for fact in version.facts)
        )

    def _what_it_needs(self) -> str:
        settled = self.reading.translator.kinds.settled(self.claim)
        names = {
            marks.head_of(e).removesuffix("_up") for e in self.unshared(Restatement(settled, []))
        }
        unknown = [f"`{text}`" for text in self.reading.translator.unknowns.values()]
        listed = [f"`{name}`" for name in sorted(names) if name[0] != "?"]
        if unknown:
            return f"it comes down to a fact about {', '.join(unknown[:3])}, which is not analysed"
        if listed:
            return f"it comes down to a fact about {', '.join(listed[:6])}, on one side only"
        return f"it comes down to `{show(_without_common_terms(self.reading.expr))}`"


def _without_common_terms(claim: Expr) -> Expr:
    if not isinstance(claim, tree.Chain):
        return claim
    left, right = (tree.operands_of("+", side) for side in claim.operands)
    for term in [*left]:
        if term in right:
            left.remove(term)
            right.remove(term)
    sides = [tree.infix("+", *(terms or [tree.Numeral("0")])) for terms in (left, right)]
    return tree.comparison(sides[0], claim.relations[0], sides[1])


def _origin(fact: Premise | None) -> str:
    return f" (as {fact.source})" if fact and fact.source else ""
