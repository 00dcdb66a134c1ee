"""Proofs as paragraphs and aligned chains."""

from collections.abc import Callable, Sequence
from typing import assert_never

from symbound.render.formulas.fragment import Level
from symbound.render.formulas.tex_printer import RELATIONS
from symbound.render.pages.passage import (
    Display,
    DisplayRow,
    Emphasis,
    Indented,
    Inline,
    NewParagraph,
    listed,
)
from symbound.render.pages.sentences import Narrator
from symbound.syntax.parsing import proofs, tree
from symbound.syntax.parsing.proofs import Proof, Step, Use

_DEEPEST_INDENT = 3
_NEXT = ("Next, ", "Moreover, ", "Also, ")


def _is_pattern(step: Step, induction: proofs.Induction) -> bool:
    """Whether this is `case 0`, `case m + 1` or the like, and no case of a condition."""
    if not isinstance(step, proofs.Case):
        return False
    match step.condition:
        case tree.Numeral() | tree.SetLiteral() | tree.Binary("+") | tree.Apply(tree.Name("union")):
            return True
    return step.condition == induction.start


class ProofNarrator:
    """Writes a proof in words. `refer` gives the words for a theorem or a definition."""

    def __init__(self, narrator: Narrator, refer: Callable[[str], list[Inline]]) -> None:
        self.text, self._refer = narrator, refer
        self._depth = self._sentences = 0
        self._in_induction = False

    @property
    def _goal(self) -> str:
        return "claim" if self._depth else "result"

    def steps(self, proof: Proof) -> None:
        induction: proofs.Induction | None = None
        for number, step in enumerate(proof):
            previous = proof[number - 1] if number else None
            if not (induction and _is_pattern(step, induction)):
                if induction and isinstance(previous, proofs.Case):
                    self.text.add(NewParagraph(), Emphasis("Inductive step."), " ")
                elif induction and not isinstance(step, proofs.By):
                    if not any(_is_pattern(later, induction) for later in proof[number:]):
                        self.text.add("The base case is routine; we turn to the inductive step. ")
                elif isinstance(previous, proofs.Case) and not isinstance(step, proofs.Case):
                    self.text.add(NewParagraph(), Emphasis("Otherwise."), " ")
                induction = step if isinstance(step, proofs.Induction) else None
            is_fresh = not isinstance(previous, proofs.Have | proofs.Calc | proofs.Obtain)
            self._step(step, induction, is_fresh=is_fresh, is_last=number == len(proof) - 1)
        if proof and isinstance(proof[-1], proofs.Have | proofs.Obtain | proofs.TakeWitness):
            self.text.add(f"The {self._goal} follows. ")
        elif proof and not isinstance(proof[-1], proofs.By | proofs.Calc | proofs.Case):
            self.text.add("The rest is routine. ")

    def _step(
        self, step: Step, induction: proofs.Induction | None, *, is_fresh: bool, is_last: bool
    ) -> None:
        text = self.text
        match step:
            case proofs.By(uses):
                opening = (
                    "This follows from " if is_fresh else f"The {self._goal} now follows from "
                )
                text.add(opening, *self._reasons(uses), ". ")
            case proofs.Calc():
                text.add("We have " if is_fresh else "Hence " if is_last else "Now ")
                self._chain(step)
            case proofs.Have():
                self._have(step, is_fresh)
            case proofs.Take(bindings):
                text.add("Fix ", *text.ranging(bindings), ". ")
            case proofs.TakeWitness(name, value):
                text.let("Take ", name, value)
            case proofs.Suppose():
                text.suppose([step])
            case proofs.Let(name, value):
                text.let("Let ", name, value)
            case proofs.Obtain(bindings, label, claim, proof):
                is_short = self._open(proof, "Choose ", "We claim that ")
                if proof:
                    text.there_are(bindings)
                else:
                    text.add(*text.ranging(bindings))
                if claim != tree.Name("true"):
                    text.add(" such that ")
                    text.labelled(label, claim)
                text.punctuate(".")
                if not is_short:
                    self._nested(proof)
            case proofs.Case():
                self._case(step, induction)
            case proofs.Cases(conditions):
                self._cases(conditions)
            case proofs.Induction(variable, start, general):
                self._in_induction = True
                text.add("We use induction on ", *text.inline(tree.Name(variable)))
                text.add(*([", starting from ", *text.inline(start)] if start else []))
                others = listed(text.inline(tree.Name(name)) for name in general)
                text.add(*([", for all ", *others, " at once"] if general else []), ". ")
            case _:
                assert_never(step)

    def _open(self, proof: Proof, unaided: str, announced: str) -> bool:
        """Start the sentence of a claim, and say whether that sentence holds its whole proof."""
        match proof:
            case ():
                self.text.add(unaided)
            case (proofs.By(uses),):
                self.text.add("By ", *self._reasons(uses), ", ")
            case _:
                self.text.add(announced)
                return False
        return True

    def _have(self, step: proofs.Have, is_fresh: bool) -> None:
        self._sentences += not is_fresh
        unaided = "Observe that " if is_fresh else _NEXT[(self._sentences - 1) % len(_NEXT)]
        is_short = self._open(step.proof, unaided, "We claim that ")
        self.text.labelled(step.label, step.claim)
        self.text.punctuate(".")
        if len(step.proof) == 1 and isinstance(step.proof[0], proofs.Calc):
            self.text.add("Indeed, ")
            self._chain(step.proof[0])
        elif not is_short:
            self._nested(step.proof)

    def _nested(self, proof: Proof) -> None:
        start, outer_tags = len(self.text.pieces), dict(self.text.tags)
        self._depth += 1
        self.steps(proof)
        self._depth -= 1
        self.text.tags = outer_tags
        inner = self.text.pieces[start:]
        if self._depth < _DEEPEST_INDENT:
            self.text.pieces[start:] = [Indented(inner)]
        else:
            self.text.add("This proves that claim.", NewParagraph())

    def _case(self, step: proofs.Case, induction: proofs.Induction | None) -> None:
        text, condition = self.text, step.condition
        text.add(NewParagraph())
        if induction:
            variable = tree.Name(induction.variable)
            if variable in tree.walk(condition):
                text.add(Emphasis("Inductive step"), ", from ", *text.inline(variable), " to ")
            else:
                text.add(Emphasis("Base case"), ": ")
                condition = tree.comparison(variable, "=", condition)
        else:
            text.add(Emphasis("Case"), " ")
        outer_tags = dict(text.tags)
        text.labelled(step.label, condition)
        text.punctuate(".")
        if any(isinstance(inner, proofs.Case) for inner in step.proof):
            self._nested(step.proof)
        else:
            self.steps(step.proof)
        text.add("" if step.proof else "This is immediate. ")
        text.tags = outer_tags

    def _cases(self, conditions: Sequence[tree.Expr]) -> None:
        text = self.text
        if len(conditions) == 1:
            text.add("What follows applies both when ", *text.inline(conditions[0]))
            text.add(" and otherwise. ")
        elif conditions:
            cases = listed(map(text.inline, conditions))
            text.add("What follows applies in each of the cases ", *cases, ". ")
        else:
            text.add("We distinguish cases. ")

    def _chain(self, calc: proofs.Calc) -> None:
        def side(expr: tree.Expr) -> str:
            return self.text.printer.tex(expr, level=Level.UNION)

        rows = [
            DisplayRow(f"{RELATIONS[link.relation]} {side(link.right)}", self._margin(link.uses))
            for link in calc.links
        ]
        self.text.add(Display(rows, start=side(calc.first)))
        self.text.punctuate(".")

    def _margin(self, uses: Sequence[Use]) -> list[Inline]:
        """Give the reason to print beside a line: its facts, without their settings."""
        names = dict.fromkeys(use.name for use in uses)
        return ["by ", *listed(map(self._fact, names), ", ")] if uses else []

    def _reasons(self, uses: Sequence[Use]) -> list[Inline]:
        def one(use: Use) -> list[Inline]:
            settings = listed(
                [*self.text.inline(value), " for ", *self.text.inline(tree.Name(name))]
                for name, value in use.settings
                if value != tree.Name(name)
            )
            return [*self._fact(use.name), *([" (with ", *settings, ")"] if settings else [])]

        return listed(dict.fromkeys(tuple(one(use)) for use in uses))

    def _fact(self, name: str) -> list[Inline]:
        if name in self.text.tags:
            return [self.text.tags[name]]
        if name == "ih" and self._in_induction:
            return ["the induction hypothesis"]
        return self._refer(name)
