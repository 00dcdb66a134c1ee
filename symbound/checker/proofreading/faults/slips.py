"""The search for a slip: a false step that one small edit mends, or that has a misprint."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import chain, islice

from symbound.checker.proofreading.faults.copying import copied_tokens, miscopied_numbers
from symbound.checker.proofreading.faults.edits import SIGN
from symbound.checker.proofreading.faults.fixes import Edit, Misprint, Nature, edited, fix_of
from symbound.checker.proofreading.faults.near_misses import (
    FalseStep,
    NearMiss,
    fewer_and_fewer,
    positivity,
)
from symbound.checker.proofreading.faults.plausibility import (
    EditWeigher,
    Vicinity,
    is_truism,
    proof_of,
)
from symbound.checker.proofreading.hidden_constants import with_constants
from symbound.checker.proofreading.judging import StepFinding, StepJudge
from symbound.checker.proofreading.proving.turns import Diligence
from symbound.checker.proofreading.screening import SampledModels
from symbound.checker.proofreading.step_prover import StepProver
from symbound.kernel import symbols as s
from symbound.kernel.terms import Term
from symbound.models.counterexample import Counterexample
from symbound.readers.tex.documents.evidence.fitted_facts import unknowns_in
from symbound.readers.tex.documents.evidence.unsaid.usual_meanings import STARRED
from symbound.readers.tex.documents.evidence.wider_search import Restatement
from symbound.readers.tex.documents.readings import StepReading
from symbound.readers.tex.documents.stated_facts import read_wide
from symbound.readers.tex.documents.step_claims import claim_of
from symbound.readers.tex.notation import marks
from symbound.readers.tex.notation.marks import parts, within, word_of
from symbound.readers.tex.notation.superscripts import with_iterates
from symbound.readers.tex.notation.translating.matrix_algebra import CANCELLING
from symbound.support.budget import Budget, GaveUpError
from symbound.support.errors import InputError, Place
from symbound.support.status import StepStatus
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.tree import Expr
from symbound.syntax.printer import show
from symbound.terms.shapes import symbols_in

_MOST_SEARCHES, _MOST_EDITS, _MOST_PROOFS, _MOST_MENDED, _MODELS = 2, 200, 4, 4, 1200
_MOST_LAWS, _MOST_VALUES = 8, 16
_SECONDS_OF_DOUBT, _HUGE_CONSTANT = 0.6, "10000"


class SlipSearch:
    """For a step that does not follow. `lines` are those of its file."""

    def __init__(
        self, judge: StepJudge, vicinity: Vicinity, prover: StepProver, lines: Sequence[str]
    ) -> None:
        self._judge, self._prover, self._lines = judge, prover, lines
        self._step, self._written = judge.step, judge.step.written
        self._is_equation = self._written.relation.text == "="
        self._weigher, self._claims = EditWeigher(judge, vicinity, prover), dict[Edit, Expr]()

    def finding(self, seconds: float) -> StepFinding | None:
        is_asserted, defies_samples = self._step.is_asserted, self._defies_samples()
        if not is_asserted and (defies_samples or not self._is_equation):
            return None
        if defies_samples:
            with suppress(InputError, GaveUpError):
                return self._wrong_rate(Budget(seconds=seconds))
            return None
        searches, budget = 0, Budget(seconds=seconds)
        # What may be a condition or another case is a slip only if it is nearly an identity.
        for version in self._versions if is_asserted else self._judge.versions[:1]:
            if searches == _MOST_SEARCHES or budget.is_late():
                break
            with suppress(InputError, GaveUpError):
                if not (edits := self._worth_trying(version)):
                    continue
                reading, step = self._false_step(version, seconds / 12)
                if step.holds or reading.claim.symbol not in (s.EQ, s.LE, s.LT):
                    return None
                searches += 1
                if step.has_failed and (found := self._slip(version, reading, step, edits, budget)):
                    return None if any(map(self._may_be_true, self._versions)) else found
        if self._is_equation and is_asserted and not self._step.is_definition:
            with suppress(InputError, GaveUpError):
                return self._wrong_value(budget)
        return None

    @cached_property
    def _versions(self) -> list[Restatement]:
        return _merged([self._judge.versions[-1], *self._judge.further])

    def misprinted(self, misprint: Misprint, seconds: float) -> StepFinding | None:
        """The slip, if the step is false as read. Its mended form may well take a fact too."""
        judge, edit = self._judge, misprint.edit
        if misprint.takes_proof and not self._step.is_asserted and self._is_equation:
            return None  # it is another case
        proof = self._proof_with(edit, seconds / 4) if edit and misprint.is_faint else None
        if misprint.is_faint and not (edit and proof and self._says_something(edit)):
            return None
        if self._defies_samples() or any(map(self._may_be_true, self._versions)):
            return None
        for version in (*self._versions[:1], judge.versions[0]):
            with suppress(InputError, GaveUpError):
                reading, step = self._false_step(version, seconds / 12)
                if witness := self._witness(step, reading, seconds / 2):
                    break
        else:
            return None
        if edit and not self._is_stronger(edit):
            return None
        found = judge.report(StepStatus.SLIP, version, reading, frozenset(), self._prover)
        message, fix = f"this is false as written, and {misprint.reason}", None
        if edit and (proof := proof or self._proof_with(edit, seconds)):
            found = replace(found, assuming=proof.assuming)
            fix = fix_of(self._written, edit, self._lines)
        elif misprint.takes_proof:
            return None
        elif edit:
            message += f"; not proved, but perhaps: `{fix_of(self._written, edit, self._lines)}`"
        return replace(found, message=message, fix=fix, witness=witness.witness)

    def _wrong_rate(self, budget: Budget) -> StepFinding | None:
        """The slip, if the facts make the term O(...) the smaller side, and no constant will do."""
        version, judge = self._judge.versions[-1], self._judge
        left, right = parts(judge.claim)[0], parts(judge.claim)[-1]
        is_plain = word_of(right) == marks.ORDER and "tilde" not in show(right)
        if not is_plain or marks.free_names(left) != marks.free_names(right):
            return None
        reversed_bound = tree.comparison(parts(right)[0], "<=", left)
        huge = [claim for claim, _ in with_constants(judge.claim, [_HUGE_CONSTANT])][1:]
        if not (huge and self._may_be_true(replace(version, claim=reversed_bound))):
            return None
        reading, facts, granted = self._problem(replace(version, claim=huge[0]))
        if reading.translator.unknowns:
            return None
        witness = SampledModels([*facts, *granted], reading.claim).witness(_MODELS // 20, budget)
        edits = (e for e in self._weigher.edits.of_values() if e.nature is Nature.SCALE)
        for edit in (e for e in edits if e.changes[0][0] > len(self._written.left)):
            if not witness or budget.is_late():
                break
            if proof := self._proof_with(edit, _SECONDS_OF_DOUBT):
                message = f"this is false even with a constant of {_HUGE_CONSTANT}, and follows"
                return replace(
                    self._mended_by(edit, proof, witness),
                    message=f"{message} with {edit.what} changed",
                )
        return None

    def _mended_by(self, edit: Edit, proof: StepFinding, witness: Counterexample) -> StepFinding:
        return StepFinding(
            StepStatus.SLIP,
            self._judge.reading.text,
            proof.assuming,
            f"this is false as written, and follows with {edit.what} changed",
            fix_of(self._written, edit, self._lines),
            witness.witness,
        )

    def _defies_samples(self) -> bool:
        """Whether it has a hidden constant, or an inverse that is cancelled only in places."""
        reading = self._judge.reading
        is_uneven = CANCELLING in reading.remarks and "unknown_power" in reading.text
        return is_uneven or any(word_of(e) == marks.ORDER for e in within(self._judge.claim))

    def _is_stronger(self, edit: Edit) -> bool:
        """Whether the step says something that its mended form would not give."""
        nearest = self._judge.versions[0]
        with suppress(InputError, GaveUpError):
            (left, right), (first, last) = parts(nearest.claim), parts(self._claim(edit, nearest))
            ends = (last, right) if edit.is_on_the_right(self._written) else (left, first)
            if edit.nature is not Nature.NAME and self._written.relation.text in ("<=", ">="):
                gap = tree.comparison(ends[0], self._written.relation.text, ends[1])
                return not self._may_be_true(replace(nearest, claim=gap))
        return True

    def _says_something(self, edit: Edit) -> bool:
        """Whether the mended step is no truism, and no bound that signs alone give."""
        nearest = self._judge.versions[0]
        with suppress(InputError, GaveUpError):
            mended = self._claim(edit, nearest)
            is_plain = not self._is_equation and self._may_be_true(replace(nearest, claim=mended))
            return not (is_plain or is_truism(mended))
        return False

    def _proof_with(self, edit: Edit, seconds: float) -> StepFinding | None:
        return proof_of(self._step, edited(self._written, edit), self._prover, seconds)

    def _problem(self, version: Restatement) -> tuple[StepReading, list[Term], list[Term]]:
        """The reading, the facts of the text, and what authors take for granted."""
        reading = StepReading(version.claim, version.facts, self._step.declared, special=True)
        granted = [*positivity(reading.claim), *self._prover.domain(reading.claim)]
        return reading, [fact.term for fact in reading.facts], granted

    def _false_step(self, version: Restatement, seconds: float) -> tuple[StepReading, FalseStep]:
        """With as many of the facts as models are found for."""
        reading, facts, granted = self._problem(version)
        for chosen in fewer_and_fewer(facts, reading.claim):
            step = FalseStep([*chosen, *granted], reading.claim, seconds)
            if step.has_failed or step.holds:
                break
        return reading, step

    def _witness(
        self, step: FalseStep, reading: StepReading, seconds: float
    ) -> Counterexample | None:
        """The search would end at values that leave a fact undefined, so those are ruled out."""
        facts = [each for fact in step.facts for each in (*self._prover.domain(fact), fact)]
        return SampledModels(facts, reading.to_refute()).witness(_MODELS, Budget(seconds=seconds))

    def _may_be_true(self, version: Restatement) -> bool:
        """Whether it holds in the models of all these facts, and may only lack a proof."""
        with suppress(InputError, GaveUpError):
            reading, facts, granted = self._problem(version)
            return FalseStep([*facts, *granted], reading.claim, _SECONDS_OF_DOUBT).holds
        return False

    def _slip(
        self,
        version: Restatement,
        reading: StepReading,
        step: FalseStep,
        edits: Sequence[Edit],
        budget: Budget,
    ) -> StepFinding | None:
        misses = step.near_misses(self._read(edits, version, reading, budget), budget)
        self._note_laws(misses, step)
        misses.sort(key=self._unlikeliness)
        if misses:
            budget.allow(max(budget.seconds_left(), 1))
        likely = list(
            islice((m for m in misses if self._weigher.is_likely(m, step, budget)), _MOST_PROOFS)
        )
        if not likely or not (witness := self._witness(step, reading, 2)):
            return None
        budget.allow(max(budget.seconds_left(), 1))
        for miss in likely:
            if proof := self._prover.prove(step.facts, miss.claim, budget, has_model=True):
                used, fix = proof[0], fix_of(self._written, miss.edit, self._lines)
                message = f"follows with {miss.edit.what} changed"
                break
        else:
            if not self._step.is_asserted:
                return None
            edit = likely[0].edit
            if whole := self._proof_with(edit, _SECONDS_OF_DOUBT):
                return self._mended_by(edit, whole, witness)
            if not (evident := [miss for miss in likely if miss.is_evident]):
                return None
            doubt = Budget(seconds=_SECONDS_OF_DOUBT)  # the samples so far were of modest size
            if SampledModels(step.facts, evident[0].claim).witness(_MODELS, doubt):
                return None
            used, fix, edit = frozenset(step.facts), None, evident[0].edit
            message = f"held in every sample, with no proof, with {edit.what} changed: "
            message += f"`{fix_of(self._written, edit, self._lines)}`"
        found = self._judge.report(StepStatus.SLIP, version, reading, used, self._prover)
        signs = [show(sign) for sign in positivity(reading.claim) if sign in used]
        return replace(
            found,
            assuming=list(dict.fromkeys([*found.assuming, *signs])),
            message=f"this is false as written, and {message}",
            fix=fix,
            witness=witness.witness,
        )

    def _note_laws(self, misses: Sequence[NearMiss], step: FalseStep) -> None:
        """Samples seldom come near a tail bound. That it is a law says as much."""
        budget, law = Budget(seconds=_SECONDS_OF_DOUBT), Diligence.ONE_LAW
        for miss in misses[:_MOST_LAWS] if s.IND in symbols_in(step.claim) else ():
            if miss.edit.nature in (Nature.NUMBER, Nature.SCALE):
                proof = self._prover.prove(
                    step.facts, miss.claim, budget, has_model=True, diligence=law
                )
                miss.is_a_law = proof is not None

    def _wrong_value(self, budget: Budget) -> StepFinding | None:
        """The slip, if an extremum that defies samples is proved to have another value."""
        nearest, (extreme, *_, value) = self._judge.versions[0], parts(self._judge.claim)
        is_solved = marks.has_extremum(extreme) and not marks.has_extremum(value)
        if not is_solved or marks.free_names(value) - marks.free_names(extreme):
            return None
        edits = (e for e in self._weigher.edits.of_values() if e.is_on_the_right(self._written))
        for edit in islice(edits, _MOST_VALUES):
            if not budget.is_late() and (proof := self._proof_with(edit, _SECONDS_OF_DOUBT / 2)):
                same = tree.comparison(parts(self._claim(edit, nearest))[-1], "=", value)
                with_facts = replace(self._judge.versions[-1], claim=same)
                reading, step = self._false_step(with_facts, _SECONDS_OF_DOUBT)
                witness = self._witness(step, reading, 1) if step.has_failed else None
                return self._mended_by(edit, proof, witness) if witness else None
        return None

    def _unlikeliness(self, miss: NearMiss) -> tuple[bool, ...]:
        """A slip is mostly made in the new row, and in a number rather than a name."""
        edit = miss.edit
        return (
            not miss.is_a_law,
            edit.nature is Nature.RELATION,
            not (miss.is_sharp or edit.nature is Nature.DIRECTION),
            edit.changes[0][0] < len(self._written.left),
            edit.nature in (Nature.NAME, Nature.INDEX),
            miss.is_sharp and edit.nature is Nature.SCALE,
        )

    def _worth_trying(self, version: Restatement) -> list[Edit]:
        """If an unknown stands on one side only, the edit must be one that may mend that."""
        edits, settled = self._weigher.edits, self._judge.reading.translator.kinds.settled
        facts = [replace(fact, expr=settled(fact.expr)) for fact in version.facts]
        claim, is_equation = settled(version.claim), self._is_equation

        def unshared(claim: Expr) -> set[Expr]:
            found = self._judge.unshared(Restatement(claim, facts))
            return {e for e in found if not (is_equation and _may_cancel(e, claim))}

        def mends(edit: Edit) -> bool:
            with suppress(InputError):
                return unshared(settled(self._claim(edit, version))) < lonely
            return False

        if not self._step.is_asserted:
            numeric = (edit for edit in edits.of_values() if edit.nature is Nature.NUMBER)
            return [] if unshared(claim) else list(numeric)
        names = chain(edits.of_shifts(), filter(self._weigher.may_be_misnamed, edits.of_names()))
        copied = miscopied_numbers(self._written)
        if not (lonely := unshared(claim)):
            shapes = chain(edits.of_direction(), edits.of_arguments(), edits.of_ranges())
            kept = copied_tokens(self._written)
            others = sorted(chain(names, edits.of_values()), key=lambda e: e.changes[0][0] in kept)
            bold = filter(
                self._weigher.may_be_bold, chain(edits.of_whole_terms(), edits.of_relation())
            )
            return [*islice(chain(shapes, copied, others), _MOST_EDITS), *bold]
        if len(lonely) > _MOST_MENDED:
            return []
        letters = marks.free_names(*lonely)
        factors = [e for e in edits.of_lost_factors() if self._weigher.may_be_lost(e)] * is_equation
        named = (e for e in chain(names, factors) if self._weigher.name_at(e.subject) in letters)
        mending = list(filter(mends, chain(copied, edits.of_ranges(), named)))
        # A bound that drops a quantity may lose a sign or a square on the way.
        is_dropping = not is_equation and any(lonely <= unknowns_in(side) for side in parts(claim))
        if is_dropping and "E[" not in self._judge.reading.text:
            mending += [e for e in edits.of_values() if e.what in (SIGN, "an exponent")]
        return mending

    def _claim(self, edit: Edit, version: Restatement) -> Expr:
        if edit not in self._claims:
            self._claims[edit] = with_iterates(self._mended(edit), self._step.declared)[0]
        return version.of(self._claims[edit], self._judge.reading.translator.kinds)

    def _mended(self, edit: Edit) -> Expr:
        """The edited claim. Mostly, just one side has to be read again."""
        claim, changed = self._judge.claim, edited(self._written, edit)
        relation, is_right = changed.relation, edit.is_on_the_right(self._written)
        if not (isinstance(claim, tree.Chain) and claim.relations == (relation.text,)):
            return claim_of(changed)
        side = read_wide(changed.right if is_right else changed.left, relation.place)
        left, right = claim.operands
        return replace(claim, operands=(left, side) if is_right else (side, right))

    def _read(
        self, edits: Sequence[Edit], version: Restatement, reading: StepReading, budget: Budget
    ) -> Iterator[tuple[Edit, Term]]:
        for edit in edits:
            with suppress(InputError):
                if not budget.is_late():
                    yield edit, reading.read(self._claim(edit, version))[0]


def _merged(versions: Sequence[Restatement]) -> list[Restatement]:
    """One for each way of writing the step out, with the facts of all that write it so."""
    found: dict[frozenset[Place], Restatement] = {}
    for version in versions:
        key = frozenset(fact.place for fact in version.unfolded)
        first = found.setdefault(key, version)
        facts = {
            fact.expr: fact for fact in (*first.facts, *version.facts) if fact.source != STARRED
        }
        found[key] = replace(first, facts=list(facts.values()))
    return list(found.values())


def _may_cancel(unknown: Expr, claim: Expr) -> bool:
    """Whether it stands twice, or may be a term of a sum."""
    head = marks.head_of(unknown)
    is_term = any(
        marks.head_of(inner) == head and not bound.isdisjoint(marks.free_names(*parts(inner)))
        for inner, bound in marks.under_binders(claim)
    )
    return is_term or sum(each == unknown for each in within(claim)) > 1
