"""Telling a slip from a missing fact.

Many true steps are false as read, and one edit from following, for want of a fact. So an edit
counts only if the fact that would explain it is an unlikely one, or if the rows around bear it out.
"""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from symbound.checker.proofreading.faults.edits import SIGN, EditsOf
from symbound.checker.proofreading.faults.fixes import Edit, Nature, edited
from symbound.checker.proofreading.faults.near_misses import (
    FalseStep,
    NearMiss,
)
from symbound.checker.proofreading.faults.written_names import Tokens, WrittenName, names_among
from symbound.checker.proofreading.judging import StepFinding, StepJudge
from symbound.checker.proofreading.step_prover import StepProver
from symbound.kernel import symbols as s
from symbound.kernel.terms import Term
from symbound.readers.tex.documents.rows import WrittenStep
from symbound.readers.tex.documents.stated_facts import read_wide
from symbound.readers.tex.documents.step_claims import DocumentStep, claim_of
from symbound.readers.tex.notation import marks
from symbound.readers.tex.notation.kinds import NUMBER
from symbound.readers.tex.notation.marks import free_names, parts, within
from symbound.readers.tex.notation.said_of_names import UNCLEAR
from symbound.readers.tex.notation.superscripts import with_iterates
from symbound.readers.tex.tokens import commands, text_at
from symbound.support.budget import Budget
from symbound.support.errors import InputError
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.tree import Expr
from symbound.syntax.printer import show
from symbound.terms.shapes import atoms, symbols_in

_NEVER_ONE = ("n", "m", "N", "T", "d", "eta", "epsilon", "delta")
_LINES_BEFORE, _LINES_AFTER = 16, 8
_EXCUSE = re.compile(
    r"orthogonal|orthonormal|perpendicular|parallel|pythagor|project|mistake|misclassif|cross.term"
    r"|perceptron|inner product|angle\b(?<!triangle)(?<![lr]angle)"
    r"|independen|i\.i\.d|uncorrelated|martingale|disjoint|exclusive|partition|separa|affine|linear(?!ity)"
    r"|\bequality|attain|achiev|tight|symmetr|commut|diagonal|eigen|minimax|saddle|duality",
    re.IGNORECASE,
)
_NEVER_SYMMETRIC = commands("mathbb sup inf max min")
_NOISES = ("sigma", "epsilon", "varepsilon", "xi")


class Vicinity(NamedTuple):
    """The steps that share a side with a step, and those of its names that stand nowhere else."""

    before: DocumentStep | None = None
    after: DocumentStep | None = None
    strays: frozenset[str] = frozenset()
    is_excused: bool = False  # the words around it may give the very fact that it lacks


def has_excuse(lines: Sequence[str], number: int) -> bool:
    """Whether the text around a line speaks of what makes a term vanish, or a bound an equation."""
    return any(map(_EXCUSE.search, lines[max(0, number - _LINES_BEFORE) : number + _LINES_AFTER]))


def proof_of(
    step: DocumentStep, written: WrittenStep, prover: StepProver, seconds: float
) -> StepFinding | None:
    """Of a step, if it were written so."""
    with suppress(InputError):
        if len(set(parts(claim := claim_of(written)))) > 1:
            claim = with_iterates(claim, step.declared)[0]
            return StepJudge(replace(step, written=written, claim=claim)).proof(prover, seconds)
    return None


def is_truism(claim: Expr) -> bool:
    """Whether it has `x - x`, or is a bound such as `f(x) <= f(x) + c`. Nobody writes those."""
    is_bound = isinstance(claim, tree.Chain) and claim.relations != ("=",)
    return bool(_cancelling(tree.infix("-", *parts(claim)) if is_bound else claim))


def _is_minimax(claim: Expr) -> bool:
    """Whether it swaps a minimum and a maximum, as a theorem may well allow."""
    kinds = [
        [e.kind for e in within(side) if isinstance(e, tree.Binder)][:2] for side in parts(claim)
    ]
    return sorted(kinds) == [["inf", "sup"], ["sup", "inf"]]


def _cancelling(expr: Expr) -> set[Expr]:
    """The terms that one of its sums both adds and takes away."""
    sums = [set(marks.signed_terms(e)) for e in within(expr) if tree.is_infix(e, "+", "-")]
    return {term for terms in sums for sign, term in terms if sign == "-" and ("+", term) in terms}


class EditWeigher:
    """The edits of a step, and whether each is likelier than a missing fact."""

    def __init__(self, judge: StepJudge, vicinity: Vicinity, prover: StepProver) -> None:
        self._judge, self._vicinity, self._prover = judge, vicinity, prover
        self._step, self._written = judge.step, judge.step.written
        self.edits = EditsOf(self._written, self._is_number)

    def is_likely(self, miss: NearMiss, step: FalseStep, budget: Budget) -> bool:
        edit = miss.edit
        if not step.is_telling(miss, is_excused=self._vicinity.is_excused):
            return False
        if edit.nature is Nature.RELATION and miss.claim.symbol is s.LT:
            signs = replace(self._step, facts=tuple(self._judge.versions[0].facts), distant=())
            changed = edited(self._written, edit)
            return proof_of(signs, changed, self._prover, budget.seconds_left() / 2) is not None
        if edit.nature in (Nature.DIRECTION, Nature.RELATION) and _is_minimax(self._judge.claim):
            return False
        if miss.claim.args[0] is miss.claim.args[1]:
            left, right = parts(claim_of(edited(self._written, edit)))
            # No author writes `x = x`. One may write out a definition, but it may be another one.
            if left == right or edit.nature is not Nature.NUMBER:
                return False
        if step.has_room and self._drops_terms() and edit.nature is not Nature.DIRECTION:
            return False  # it lacks only their sign
        lost = step.claim.free - miss.claim.free
        if edit.nature is Nature.NUMBER and any(x.name.startswith("unknown_") for x in lost):
            return False  # the step failed only by what is not analysed
        if edit.what == SIGN:
            signed = text_at(self.edits.tokens, edit.changes[0][1])
            return signed in _NEVER_SYMMETRIC or not self._may_be_symmetry(miss.claim, step.claim)
        if edit.nature is Nature.RANGE:
            return not self._has_a_zero_entry()
        if edit.nature is Nature.SCALE:  # if a name goes altogether, a fact about it is missing
            name = self.name_at(edit.subject)
            is_described = self._step.declared.says(name, UNCLEAR) and name not in _NEVER_ONE
            return miss.claim.free == step.claim.free and not is_described
        if edit.nature in (Nature.INDEX, Nature.NAME):
            if len({s.EXPECT in symbols_in(side) for side in step.claim.args}) > 1:
                return False  # it works out a mean, which takes a fact about what is random
            mended = claim_of(edited(self._written, edit))
            if _cancelling(mended) - _cancelling(self._judge.claim):
                return False  # nobody writes `x - x`: some fact makes that term vanish
            # A step that puts one thing for its equal is seldom left with both on one side.
            is_plain = self._is_on_both_sides(edit)
            if miss.claim.symbol is s.EQ:
                is_plain |= edit.nature is Nature.INDEX
            else:
                is_plain &= edit.nature is Nature.INDEX and not miss.is_identity
            return (
                (is_plain and s.EXPECT not in symbols_in(miss.claim))
                or (self._is_stray(edit) and not is_truism(mended))
                or self._comes_and_goes(edit)
                or self._mends_its_neighbour(edit, budget)
            )
        return True

    def may_be_bold(self, edit: Edit) -> bool:
        """Whether to try an edit that many a true step is one away from, as Pythagoras' is."""
        if edit.changes[0][2] in ("<", ">"):  # sides that are never equal have no excuse
            return not self._step.is_alone
        if edit.what == "a factor" and self._written.relation.text == "=":
            return True
        middle = len(self._written.left)
        left, right = (
            Counter(name.text for name in self.edits.names if (name.start < middle) == is_left)
            for is_left in (True, False)
        )
        # With each name as often as before, no term was dropped for being 0.
        return not self._vicinity.is_excused and (edit.nature is Nature.SHAPE or left == right)

    def _drops_terms(self) -> bool:
        """Whether it is a bound with one side the same as the other, less some terms."""
        first, second = ({*marks.signed_terms(side)} for side in parts(self._judge.claim))
        return self._written.relation.text != "=" and (first < second or second < first)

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

    def may_be_misnamed(self, edit: Edit) -> bool:
        is_plain = self._written.relation.text == "=" and self._is_on_both_sides(edit)
        return is_plain or bool(self._neighbour(edit)) or self._is_stray(edit)

    def _is_on_both_sides(self, edit: Edit) -> bool:
        """Whether the name that it replaces would still be on both sides."""
        names, middle = self.edits.names, len(self._written.left)
        old = next(name for name in names if (name.start, name.end) == edit.subject)
        sides = {name.start < middle for name in names if name.text == old.text and name is not old}
        return len(sides) == 2

    def _is_number(self, name: Tokens) -> bool:
        with suppress(InputError):
            kind = self._judge.reading.translator.kinds.of(read_wide(name, name[0].place))
            return kind in (None, NUMBER)
        return False

    def name_at(self, span: tuple[int, int] | None) -> str:
        with suppress(InputError):
            if span:
                tokens = self.edits.tokens[span[0] : span[1]]
                return marks.head_of(read_wide(tokens, tokens[0].place))
        return ""

    def may_be_lost(self, edit: Edit) -> bool:
        """Whether the factor is one that is never 1 unless the text says so, or is back next."""
        name, after = self.name_at(edit.subject), self._vicinity.after
        is_back = after and isinstance(after.claim, tree.Chain) and name in free_names(after.claim)
        return bool(is_back) or name in _NEVER_ONE

    def _is_stray(self, edit: Edit) -> bool:
        return self.name_at(edit.subject) in self._vicinity.strays

    def _neighbour(self, edit: Edit) -> DocumentStep | None:
        """The other step that has the edited side."""
        return (
            self._vicinity.after if edit.is_on_the_right(self._written) else self._vicinity.before
        )

    def _comes_and_goes(self, edit: Edit) -> bool:
        """Whether the rows on both sides have the name that the edit brings, and not the other."""
        if not (edit.model and (neighbour := self._neighbour(edit))):
            return False
        if edit.is_on_the_right(self._written):
            rows = self._written.left, neighbour.written.right
        else:
            rows = neighbour.written.left, self._written.right
        spans: dict[object, WrittenName] = {(n.start, n.end): n for n in self.edits.names}
        old, new = spans[edit.subject].text, spans[edit.model].text
        texts = [{name.text for name in names_among(row)} for row in rows]
        return all(new in each and old not in each for each in texts)

    def _mends_its_neighbour(self, edit: Edit, budget: Budget) -> bool:
        if not (neighbour := self._neighbour(edit)):
            return False
        changed = edited(self._written, edit)
        if edit.is_on_the_right(self._written):
            written = replace(neighbour.written, left=changed.right)
        else:
            written = replace(neighbour.written, right=changed.left)
        seconds = budget.seconds_left() / 3
        if not proof_of(neighbour, written, self._prover, seconds):
            return False
        return not proof_of(neighbour, neighbour.written, self._prover, seconds)
