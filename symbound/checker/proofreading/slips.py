"""Telling a slip from a missing fact: a slip is false, and one small edit makes it follow.

Many true steps are so too, for want of a fact. So an edit counts only if the fact that would
explain it is an unlikely one, or if the rows around the step bear it out.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import chain, islice
from typing import NamedTuple

from symbound.checker.proofreading.copying import copied_tokens
from symbound.checker.proofreading.edits import SIGN, EditsOf, Tokens, WrittenName, names_among
from symbound.checker.proofreading.fixes import Edit, Misprint, Nature, edited, fix_of
from symbound.checker.proofreading.judging import StepFinding, StepJudge
from symbound.checker.proofreading.near_misses import (
    FalseStep,
    NearMiss,
    fewer_and_fewer,
    positivity,
)
from symbound.checker.proofreading.step_prover import StepProver
from symbound.kernel import symbols as s
from symbound.kernel.terms import Term
from symbound.readers.tex.documents.evidence.fitted_facts import unknowns_in
from symbound.readers.tex.documents.evidence.wider_search import Restatement
from symbound.readers.tex.documents.narrative import DocumentStep, claim_of
from symbound.readers.tex.documents.readings import StepReading
from symbound.readers.tex.documents.rows import WrittenStep
from symbound.readers.tex.documents.stated_facts import read_wide
from symbound.readers.tex.notation import marks
from symbound.readers.tex.notation.kinds import NUMBER, UNCLEAR
from symbound.readers.tex.notation.marks import free_names, parts, within, word_of
from symbound.support.budget import Budget, GaveUpError
from symbound.support.errors import InputError, Place
from symbound.support.status import StepStatus
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.tree import Expr
from symbound.syntax.printer import show
from symbound.terms.shapes import atoms, symbols_in

_MOST_SEARCHES, _MOST_EDITS, _MOST_PROOFS, _MOST_MENDED, _MODELS = 2, 200, 4, 4, 1200
_SECONDS_OF_DOUBT = 0.6
_NEVER_ONE = ("n", "m", "N", "T", "d", "eta", "epsilon", "delta")
_NOISES = ("sigma", "epsilon", "varepsilon", "xi")


class Vicinity(NamedTuple):
    """The steps that share a side with a step, and those of its names that stand nowhere else."""

    before: DocumentStep | None = None
    after: DocumentStep | None = None
    strays: frozenset[str] = frozenset()


class SlipSearch:
    """For a step that does not follow. `lines` are those of its file."""

    def __init__(
        self, judge: StepJudge, vicinity: Vicinity, prover: StepProver, lines: Sequence[str]
    ) -> None:
        self._judge, self._vicinity, self._prover, self._lines = judge, vicinity, prover, lines
        self._step, self._written = judge.step, judge.step.written
        self._edits, self._claims = EditsOf(self._written, self._is_number), dict[Edit, Expr]()

    def finding(self, seconds: float) -> StepFinding | None:
        judge, budget = self._judge, Budget(seconds=seconds)
        if self._written.is_premise or any(word_of(e) == marks.ORDER for e in within(judge.claim)):
            return None
        searches = 0
        for version in self._versions:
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
        return None

    @cached_property
    def _versions(self) -> list[Restatement]:
        return _merged([self._judge.versions[-1], *self._judge.further])

    def misprinted(self, misprint: Misprint, seconds: float) -> StepFinding | None:
        """The slip, if the step is false as read. Its mended form may well take a fact too."""
        judge, edit = self._judge, misprint.edit
        if any(word_of(e) == marks.ORDER for e in within(judge.claim)):
            return None
        if any(map(self._may_be_true, self._versions)):
            return None
        for version in (*self._versions[:1], judge.versions[0]):
            with suppress(InputError, GaveUpError):
                reading, step = self._false_step(version, seconds / 12)
                if witness := step.screen.witness(_MODELS, Budget(seconds=seconds / 2)):
                    break
        else:
            return None
        if edit and not self._is_stronger(edit):
            return None
        found = judge.report(StepStatus.SLIP, version, reading, frozenset(), self._prover)
        message, fix = f"this is false as written, and {misprint.reason}", None
        if edit and (proof := self._proof_of(self._step, edited(self._written, edit), seconds)):
            found = replace(found, assuming=proof.assuming)
            fix = fix_of(self._written, edit, self._lines)
        elif edit:
            message += f"; not proved, but perhaps: `{fix_of(self._written, edit, self._lines)}`"
        return replace(found, message=message, fix=fix, witness=witness.witness)

    def _is_stronger(self, edit: Edit) -> bool:
        """Whether the step says something that its mended form would not give."""
        nearest = self._judge.versions[0]
        with suppress(InputError, GaveUpError):
            (left, right), (first, last) = parts(nearest.claim), parts(self._claim(edit, nearest))
            ends = (last, right) if self._is_on_the_right(edit) else (left, first)
            if edit.nature is not Nature.NAME and self._written.relation.text in ("<=", ">="):
                gap = tree.comparison(ends[0], self._written.relation.text, ends[1])
                return not self._may_be_true(replace(nearest, claim=gap))
        return True

    def _proof_of(
        self, step: DocumentStep, written: WrittenStep, seconds: float
    ) -> StepFinding | None:
        """Of a step, if it were written so."""
        with suppress(InputError):
            if len(set(parts(claim := claim_of(written)))) > 1:
                judge = StepJudge(replace(step, written=written, claim=claim))
                return judge.proof(self._prover, seconds)
        return None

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
        if misses:
            budget.allow(max(budget.seconds_left(), 1))
        likely = list(islice((m for m in misses if self._is_likely(m, step, budget)), _MOST_PROOFS))
        if not likely or not (witness := step.screen.witness(_MODELS, Budget(seconds=2))):
            return None
        budget.allow(max(budget.seconds_left(), 1))
        for miss in likely:
            if proof := self._prover.prove(step.facts, miss.claim, budget, has_model=True):
                used, fix = proof[0], fix_of(self._written, miss.edit, self._lines)
                message = f"follows with {miss.edit.what} changed"
                break
        else:
            edit = likely[0].edit
            if whole := self._proof_of(self._step, edited(self._written, edit), _SECONDS_OF_DOUBT):
                return replace(
                    whole,
                    status=StepStatus.SLIP,
                    reading=self._judge.reading.text,
                    message=f"this is false as written, and follows with {edit.what} changed",
                    fix=fix_of(self._written, edit, self._lines),
                    witness=witness.witness,
                    rests_on=[],
                    mark=None,
                )
            if not (evident := [miss for miss in likely if miss.is_evident]):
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

    def _worth_trying(self, version: Restatement) -> list[Edit]:
        """If an unknown stands on one side only, the edit must be one that may mend that."""
        edits, settled = self._edits, self._judge.reading.translator.kinds.settled
        facts = [replace(fact, expr=settled(fact.expr)) for fact in version.facts]
        claim, is_equation = settled(version.claim), self._written.relation.text == "="

        def unshared(claim: Expr) -> set[Expr]:
            found = self._judge.unshared(Restatement(claim, facts))
            return {e for e in found if not (is_equation and _may_cancel(e, claim))}

        def mends(edit: Edit) -> bool:
            with suppress(InputError):
                return unshared(settled(self._claim(edit, version))) < lonely
            return False

        names = chain(edits.of_shifts(), filter(self._may_be_misnamed, edits.of_names()))
        if not (lonely := unshared(claim)):
            shapes = chain(edits.of_direction(), edits.of_arguments(), edits.of_ranges())
            kept = copied_tokens(self._written)
            others = (e for e in chain(names, edits.of_values()) if e.changes[0][0] not in kept)
            return list(islice(chain(shapes, others), _MOST_EDITS))
        if len(lonely) > _MOST_MENDED:
            return []
        letters = marks.free_names(*lonely)
        factors = [e for e in edits.of_lost_factors() if self._may_be_lost(e)] * is_equation
        named = (e for e in chain(names, factors) if self._is_about(e, letters))
        mending = list(filter(mends, chain(edits.of_copying(), edits.of_ranges(), named)))
        # A bound that drops a quantity, as the least value of a parabola does, may lose its sign.
        is_dropping = not is_equation and any(lonely <= unknowns_in(side) for side in parts(claim))
        if is_dropping and "E[" not in self._judge.reading.text:
            mending += edits.of_signs()
        return mending

    def _claim(self, edit: Edit, version: Restatement) -> Expr:
        if edit not in self._claims:
            self._claims[edit] = self._mended(edit)
        return version.of(self._claims[edit], self._judge.reading.translator.kinds)

    def _mended(self, edit: Edit) -> Expr:
        """The edited claim. Mostly, just one side has to be read again."""
        claim, changed = self._judge.claim, edited(self._written, edit)
        relation, is_right = changed.relation, self._is_on_the_right(edit)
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

    # Whether an edit is likelier than a missing fact

    def _is_likely(self, miss: NearMiss, step: FalseStep, budget: Budget) -> bool:
        edit = miss.edit
        if not step.is_telling(miss):
            return False
        if miss.claim.args[0] is miss.claim.args[1]:
            left, right = parts(claim_of(edited(self._written, edit)))
            # No author writes `x = x`. One may write out a definition, but it may be another one.
            if left == right or edit.nature is not Nature.NUMBER:
                return False
        if edit.what == SIGN:
            return not self._may_be_symmetry(miss.claim, step.claim)
        if edit.nature is Nature.RANGE:
            return not self._has_a_zero_entry()
        if edit.nature is Nature.SCALE:  # if a name goes altogether, a fact about it is missing
            name = self._name_at(edit.subject)
            is_described = self._step.declared.says(name, UNCLEAR) and name not in _NEVER_ONE
            return miss.claim.free == step.claim.free and not is_described
        if edit.nature in (Nature.INDEX, Nature.NAME):
            # A step that puts one thing for its equal is seldom left with both on one side.
            is_plain = edit.nature is Nature.INDEX or self._is_on_both_sides(edit)
            return (
                (is_plain and miss.claim.symbol is s.EQ and s.EXPECT not in symbols_in(miss.claim))
                or self._is_stray(edit)
                or self._comes_and_goes(edit)
                or self._mends_its_neighbour(edit, budget)
            )
        return True

    def _may_be_symmetry(self, mended: Term, claim: Term) -> bool:
        """Whether the sign is inside a mean, which a symmetric distribution may leave as it is."""
        old, new = ({t for t in atoms(c) if t.symbol is s.EXPECT} for c in (claim, mended))
        says = self._step.declared.says
        has_noise = any(
            marks.family(name) in _NOISES or (says(name, "random") and says(name, UNCLEAR))
            for name in map(marks.head_of, within(self._judge.claim))
        )
        return new != old and (has_noise or new < old)

    def _has_a_zero_entry(self) -> bool:
        """Whether the text says, as `w_0 = 0` does, that a term at the end of a sum may vanish."""
        names = marks.free_names(self._judge.claim)
        return any(
            isinstance(sides[0], tree.Index) and marks.head_of(sides[0]) in names
            for fact in (*self._step.facts, *self._step.distant)
            if (sides := parts(fact.expr)) and show(fact.expr).endswith((" = 0", " = zeros"))
        )

    def _may_be_misnamed(self, edit: Edit) -> bool:
        return bool(self._neighbour(edit)) or self._is_stray(edit) or self._is_on_both_sides(edit)

    def _is_on_both_sides(self, edit: Edit) -> bool:
        """Whether the name that it replaces would still be on both sides of an equation."""
        names, middle = self._edits.names, len(self._written.left)
        old = next(name for name in names if (name.start, name.end) == edit.subject)
        sides = {name.start < middle for name in names if name.text == old.text and name is not old}
        return len(sides) == 2 and self._written.relation.text == "="

    def _is_number(self, name: Tokens) -> bool:
        with suppress(InputError):
            kind = self._judge.reading.translator.kinds.of(read_wide(name, name[0].place))
            return kind in (None, NUMBER)
        return False

    def _name_at(self, span: tuple[int, int] | None) -> str:
        with suppress(InputError):
            if span:
                tokens = self._edits.tokens[span[0] : span[1]]
                return marks.head_of(read_wide(tokens, tokens[0].place))
        return ""

    def _is_about(self, edit: Edit, letters: set[str]) -> bool:
        return self._name_at(edit.subject) in letters

    def _may_be_lost(self, edit: Edit) -> bool:
        """Whether the factor is one that is never 1 unless the text says so, or is back next."""
        name, after = self._name_at(edit.subject), self._vicinity.after
        is_back = after and isinstance(after.claim, tree.Chain) and name in free_names(after.claim)
        return bool(is_back) or name in _NEVER_ONE

    def _is_stray(self, edit: Edit) -> bool:
        return self._name_at(edit.subject) in self._vicinity.strays

    def _is_on_the_right(self, edit: Edit) -> bool:
        return edit.changes[0][0] > len(self._written.left)

    def _neighbour(self, edit: Edit) -> DocumentStep | None:
        """The other step that has the edited side."""
        return self._vicinity.after if self._is_on_the_right(edit) else self._vicinity.before

    def _comes_and_goes(self, edit: Edit) -> bool:
        """Whether the rows on both sides have the name that the edit brings, and not the other."""
        if not (edit.model and (neighbour := self._neighbour(edit))):
            return False
        if self._is_on_the_right(edit):
            rows = self._written.left, neighbour.written.right
        else:
            rows = neighbour.written.left, self._written.right
        spans: dict[object, WrittenName] = {(n.start, n.end): n for n in self._edits.names}
        old, new = spans[edit.subject].text, spans[edit.model].text
        texts = [{name.text for name in names_among(row)} for row in rows]
        return all(new in each and old not in each for each in texts)

    def _mends_its_neighbour(self, edit: Edit, budget: Budget) -> bool:
        if not (neighbour := self._neighbour(edit)):
            return False
        changed = edited(self._written, edit)
        if self._is_on_the_right(edit):
            written = replace(neighbour.written, left=changed.right)
        else:
            written = replace(neighbour.written, right=changed.left)
        seconds = budget.seconds_left() / 3
        return bool(self._proof_of(neighbour, written, seconds)) and not self._proof_of(
            neighbour, neighbour.written, seconds
        )


def _merged(versions: Sequence[Restatement]) -> list[Restatement]:
    """One for each way of writing the step out, with the facts of all that write it so."""
    found: dict[frozenset[Place], Restatement] = {}
    for version in versions:
        key = frozenset(fact.place for fact in version.unfolded)
        first = found.setdefault(key, version)
        facts = {fact.expr: fact for fact in (*first.facts, *version.facts)}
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
