"""The derivatives in a step, and the step with their values in their place."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from symbound.checker.proofreading.calculus.chain_rule import ChainRule, renamed
from symbound.readers.tex.differentials import derivative_at
from symbound.readers.tex.documents.evidence import fitted_facts
from symbound.readers.tex.documents.stated_facts import Premise, read_wide
from symbound.readers.tex.documents.step_claims import DocumentStep
from symbound.readers.tex.notation import marks
from symbound.readers.tex.notation.kinds import NUMBER, Kinds
from symbound.readers.tex.notation.marks import free_names, head_of, parts, within
from symbound.readers.tex.notation.randomness import equations
from symbound.readers.tex.notation.reading.wide import Tokens, WideReader
from symbound.support.errors import InputError
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.tree import Expr
from symbound.tactics.lemmas import Lemmas

_MOST_UNFOLDED = 4
_DERIVED_NAME = re.compile(r"grad(?P<by>[A-Za-z]*)_(?P<graded>.+)|(?P<primed>.+?)(?P<primes>''?)")


class _Derivative(NamedTuple):
    """`written` is a derivative of `body` by `variable`, at these `values` of the names."""

    written: Expr
    body: Expr
    variable: str
    order: int
    is_gradient: bool
    values: dict[str, Expr]


class Derivatives:
    """`facts` has all that the outcome may depend on: none, if the step has no derivative."""

    def __init__(self, step: DocumentStep, claim: Expr, offered: Sequence[Premise]) -> None:
        self._step, self._claim = replace(step, facts=tuple(offered)), claim
        self._definitions = [
            fact
            for fact in (*offered, *step.distant)
            if fact.is_definition and fact.is_certain and not fact.guard
            if isinstance(fact.expr, tree.Chain) and fact.expr.relations[0] == "="
            if head_of(parts(fact.expr)[0])
        ]
        present = dict.fromkeys(within(claim))
        signed = (*_signed(step.written.left), *_signed(step.written.right))
        self._signed = [each for each in signed if each.written in present]
        self._found = [*self._signed, *filter(None, map(self._of_defined, present))]
        self.facts = [*offered, *step.distant] if self._found else []

    def _of_defined(self, call: Expr) -> _Derivative | None:
        r"""If this is `f'(a)`, `\nabla f(a)` or `\nabla_x f(a, b)`, and a formula defines `f`."""
        spelt = _DERIVED_NAME.fullmatch(head_of(call))
        is_own = self._definition(head_of(call)) or self._step.declared.words.get(head_of(call))
        if not spelt or (spelt["primed"] and is_own):
            return None
        name = spelt["graded"] or spelt["primed"]
        if not (fact := self._definition(name)):
            return None
        subject, value = parts(fact.expr)[:2]
        general = fact.variables | fitted_facts.parameters(subject, value) - fact.chosen
        is_bare = spelt["by"] and isinstance(call, tree.Name)  # as in `\nabla_x f`
        values = marks.matched(subject, subject if is_bare else renamed(call, name), general)
        if values is None or not isinstance(subject, tree.Apply):
            return None
        names = [each.name if isinstance(each, tree.Name) else "" for each in subject.arguments]
        names = [n for n in names if not spelt["by"] or _plain(spelt["by"]) == _plain(n)]
        if len(names) != 1 or names[0] not in general:
            return None
        point = values.get(names[0], subject)
        if spelt["by"] and not head_of(point) and names[0] in free_names(point):
            return None  # `\nabla_x f(2x)` may be the gradient of the composition
        order = len(spelt["primes"] or "'")
        return _Derivative(call, subject, names[0], order, bool(spelt["graded"]), values)

    def _definition(self, name: str) -> Premise | None:
        return next((f for f in self._definitions if head_of(parts(f.expr)[0]) == name), None)

    def worked_out(self, lemmas: Lemmas) -> tuple[DocumentStep, list[Premise]] | None:
        """The step without the derivatives that have a formula, and the facts that give those."""
        values: dict[Expr, Expr] = {}
        used, declared = list[Premise](), self._step.declared
        if any(map(marks.is_dual_norm, within(self._claim))):
            declared = declared.with_word("norm", "general")
        for each in self._found:
            with suppress(InputError):
                body, definitions = self._written_out(each)
                kinds = Kinds([body, *self._evidence(each)], declared)
                value, rule = kinds.settled(body), ChainRule(each.variable, kinds, lemmas)
                for _ in range(each.order):
                    value = rule.of(value)
                there = marks.substituted(value, each.values)
                unseen = marks.bound_names(self._claim) - free_names(each.written)
                if there is None or not unseen.isdisjoint(free_names(there)):
                    continue
                values[each.written] = there
                source = f"differentiating by {each.variable} alone gives"
                equation = tree.comparison(each.written, "=", there)
                used += [*definitions, Premise(equation, each.written.place, source=source)]
                # What is left of the step may no longer show which names are matrices.
                for (name, _, is_applied), kind in kinds.shown.items():
                    if kind is not NUMBER and not is_applied:
                        declared = declared.with_word(name, kind.value)
        if not values:
            return None
        claim = marks.rewritten(self._claim, values.get)
        return replace(self._step, claim=claim, declared=declared, is_definition=False), used

    def _evidence(self, derivative: _Derivative) -> list[Expr]:
        """A gradient is by a vector, unless the step has a derivative such as `g'(x)` of it."""
        point = tree.Name(derivative.variable)
        if any(head_of(e).endswith("'") and parts(e) == [point] for e in within(self._claim)):
            return [] if derivative.is_gradient else [self._claim]
        return [self._claim, *[marks.mark(marks.NORM, point)] * derivative.is_gradient]

    def _put(self, definition: Premise, body: Expr) -> Expr | None:
        """The `t(x - y)` of a definition is told to be a product before `t` gets a value."""
        kinds = Kinds([definition.expr, body, self._claim], self._step.declared)
        settled = replace(definition, expr=kinds.settled(definition.expr))
        new, used, _ = fitted_facts.unfolded(body, [settled])
        return new if used else None

    def _tied_to(self, variable: str) -> set[str]:
        """The names that move with it, by an equation such as `p + q = 1` or `p = 1 - q`."""
        return {
            name
            for fact in self.facts
            if (fact.step is None or fact.is_definition) and variable in fact.names - fact.variables
            if isinstance(fact.expr, tree.Chain) and fact.expr.relations[0] == "="
            if head_of(parts(fact.expr)[0]) in ("", variable)
            for name in fact.names
        }

    def _written_out(self, derivative: _Derivative) -> tuple[Expr, list[Premise]]:
        """Its body, in which every name that varies shows it; and the definitions that it took."""
        body, variable = derivative.body, derivative.variable
        if isinstance(body, tree.Name) and (fact := self._definition(body.name)):
            subject = parts(fact.expr)[0]
            if isinstance(subject, tree.Apply) and subject.function == body:
                body = subject  # the `f` of `df/dx`
        slots = {variable, *(free_names(*parts(body)) if body != derivative.body else ())}
        slots |= set(derivative.values)
        others = [f for f in self._definitions if head_of(parts(f.expr)[0]) not in slots]
        used = list[Premise]()
        while len(used) < _MOST_UNFOLDED:
            named = (
                f for f in others if f not in used and head_of(parts(f.expr)[0]) in free_names(body)
            )
            tried = ((f, self._put(f, body)) for f in named)
            if not (found := next(((f, new) for f, new in tried if new), None)):
                break
            used, body = [*used, found[0]], found[1]
        varying = {head_of(each.body) for each in self._signed} - {head_of(derivative.body)}
        for _ in range(3):
            varying |= {
                head_of(subject)
                for subject, value in equations([fact.expr for fact in self.facts])
                if not {variable, *varying}.isdisjoint(free_names(value) - free_names(subject))
            }
        varying |= self._tied_to(variable)
        for use in (e for e in within(body) if head_of(e) and head_of(e) not in slots):
            name = head_of(use)
            is_hidden = name in varying or variable in self._step.declared.causes(name)
            if is_hidden and variable not in free_names(use):
                raise InputError(f"`{name}` may vary with `{variable}`", use.place)
        return body, used


def _signed(tokens: Tokens) -> Iterator[_Derivative]:
    r"""Yield those that have a sign of their own, such as `\frac{d}{dx}`."""
    for start, token in enumerate(tokens):
        with suppress(InputError):
            if not (sign := derivative_at(tokens[start:], 0)) or sign.order not in ("1", "2"):
                continue
            reader = WideReader(tokens[start:], token.place)
            written, rest = reader.derivative(), reader.tokens[sign.end : reader.position]
            variable = read_wide(sign.variable, token.place)
            if written and isinstance(variable, tree.Name) and bool(rest) != bool(sign.body):
                body, is_gradient = (
                    read_wide(sign.body or rest, token.place),
                    token.text != r"\frac",
                )
                yield _Derivative(written, body, variable.name, int(sign.order), is_gradient, {})


def _plain(name: str) -> str:
    return re.sub("^(boldsymbol|mathbf|mathit|bm|bf)+", "", name)
