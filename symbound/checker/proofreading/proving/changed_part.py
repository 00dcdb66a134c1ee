"""The part of a step that differs between its sides. Most rows of a chain change only one."""

from functools import reduce
from typing import NamedTuple

from symbound.checker.state import State
from symbound.kernel import rules
from symbound.kernel import symbols as s
from symbound.kernel.rules import Theorem
from symbound.kernel.sorts import REAL
from symbound.kernel.terms import Lam, Term, Var
from symbound.tactics.lemmas import Lemmas
from symbound.terms.binders import BIG_OPERATORS
from symbound.terms.shapes import TRUE, opened

_INCREASING = (s.ADD, s.SUB, s.MUL, s.DIV, s.SQRT, s.EXP, s.LN, s.POW)  # or so it is hoped


class ChangedPart(NamedTuple):
    """A comparison that may give the step, if it holds for each `variable` that meets `guard`."""

    claim: Term
    variable: Var | None = None
    guard: Term = TRUE

    def within(self, state: State) -> State:
        """With the guard, and with what the general facts say of the variable."""
        if not (x := self.variable):
            return state
        general = (f for f in state.facts if f.claim.symbol is s.FORALL)
        cases = [rules.specialise(f, x) for f in general if f.claim.args[0].sort.args[0] is x.sort]
        return reduce(State.know, cases, state if self.guard is TRUE else state.assume(self.guard))

    def law(self, lemmas: Lemmas, step: Term) -> Theorem | None:
        """The lemma that leads to the step, if that compares an extremum with something else."""
        left, right = step.args
        if left.head is right.head:
            return None
        if right.symbol is s.INF:
            return lemmas.instance("le_inf", *right.args, left)
        return lemmas.instance("sup_le", *left.args, right)

    def closed(self, theorem: Theorem) -> Theorem:
        guarded = theorem if self.guard is TRUE else rules.discharge(self.guard, theorem)
        return rules.generalise(self.variable, guarded) if self.variable else theorem


def _at_each_point(claim: Term) -> ChangedPart | None:
    """What is below each term is below their infimum; and so for a supremum."""
    left, right = claim.args
    extremum = right if right.symbol is s.INF else left if left.symbol is s.SUP else None
    if claim.symbol is not s.LE or extremum is None or len(extremum.args) != 2:
        return None
    x, term = opened(extremum.args[1])
    sides = (left, term) if extremum is right else (term, right)
    return ChangedPart(s.LE(*sides), x, s.IN(x, extremum.args[0]))


def changed_part(claim: Term) -> ChangedPart | None:
    """One level down, if both sides are one operator and agree in all arguments but one."""
    if claim.symbol not in (s.EQ, s.LE) or claim.args[0].sort is not REAL:
        return None
    left, right = claim.args
    if left.head is not right.head or len(left.args) != len(right.args):
        return _at_each_point(claim)
    changed = [k for k, (a, b) in enumerate(zip(left.args, right.args, strict=True)) if a is not b]
    if len(changed) != 1:
        return None
    old, new = left.args[changed[0]], right.args[changed[0]]
    if isinstance(old, Lam) and (left.symbol is s.EXPECT or left.symbol in BIG_OPERATORS):
        x, body = opened(old)
        guard = TRUE if left.symbol is s.EXPECT else s.IN(x, left.args[0])
        return ChangedPart(claim.head(body, new(x)), x, guard)
    if old.sort is not REAL or left.symbol not in _INCREASING:
        return None
    is_reversed = changed == [1] and left.symbol in (s.SUB, s.DIV)
    return ChangedPart(claim.head(new, old) if is_reversed else claim.head(old, new))
