"""Writing terms in an author's own words, for messages.

A kernel term has its `let`s expanded, and shares its bound names with every term that differs from
it only in those. So the author's expressions are read again, and put back wherever they occur.
"""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import fields, replace
from typing import Any

from symbound.kernel.terms import Lam, Term, Var, subterms, var
from symbound.support.errors import InputError, Place
from symbound.syntax.delaborate import delaborate
from symbound.syntax.entries import Scope
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.parser import parse_expression
from symbound.syntax.parsing.proofs import parts_of
from symbound.syntax.printer import show
from symbound.terms import shapes

_MOST_EXPRESSIONS = 300  # the nearest to the step


class Wording:
    """The words of the block `written`, as they read in `scope` at the step that shows `goal`."""

    def __init__(self, scope: Scope, written: object, goal: Term, place: Place) -> None:
        self._scope = scope
        lets = {n: t for n, t in scope.locals.items() if not isinstance(t, Var) and t.free}
        self._phrases: dict[Term, tree.Expr] = {t: tree.Name(n) for n, t in lets.items()}
        self._bound_names: dict[str, str] = {}
        in_goal = set(subterms(goal))
        wholes = [part for part in parts_of(written) if isinstance(part, tree.Expr)]
        wholes.sort(key=lambda expr: abs(expr.place.line - place.line))
        for expr in [n for n in tree.walk(*wholes) if isinstance(n, tree.Expr)][:_MOST_EXPRESSIONS]:
            names = [name for node in tree.walk(expr) for name in tree.bound_by(node)]
            if names or not tree.names_in(expr).isdisjoint(scope.locals.keys() - _variables(scope)):
                with suppress(InputError):  # it belongs to another scope
                    self._learn(expr, scope.term(expr), names, in_goal)

    def _learn(self, expr: tree.Expr, term: Term, names: list[str], in_goal: set[Term]) -> None:
        if not isinstance(term, Var) and (term.free or names):
            self._phrases.setdefault(term, expr)
        hints = list(_hints(term))
        if term in in_goal and len(hints) == len(names):
            self._bound_names = dict(zip(hints, names, strict=True)) | self._bound_names

    def quoted(self, message: str) -> str:
        """A finished message, with each term between backquotes written again."""

        def again(match: re.Match[str]) -> str:
            with suppress(InputError):  # it is no term, or is under a binder
                term = self._scope.term(parse_expression(match[1]))
                if (text := self.text(term)) != show(term, self._scope.locals):
                    return f"`{text}`"
            return match[0]

        return re.sub(r"`([^`\n]+)`", again, message) if self._phrases else message

    def text(self, term: Term) -> str:
        phrases: dict[str, tree.Expr] = {}
        for phrase in sorted(self._phrases, key=lambda t: -sum(1 for _ in subterms(t))):
            stand_in = var(f"#{len(phrases)}", phrase.sort)
            if (shorter := shapes.replace(term, phrase, stand_in)) is not term:
                term, phrases[stand_in.name] = shorter, self._phrases[phrase]
        expr = delaborate(term, self._scope.locals)
        used = {name for node in tree.walk(expr) for name in tree.bound_by(node)}
        used |= tree.names_in(expr)
        renamed: dict[str, str] = {}
        for old, new in self._bound_names.items():
            if old not in self._scope.locals and new not in (*used, *renamed.values()):
                renamed[old] = new
        return show(_rewritten(expr, phrases, renamed))


def _variables(scope: Scope) -> set[str]:
    return {n for n, term in scope.locals.items() if isinstance(term, Var) and term.name == n}


def _hints(term: Term) -> Iterator[str]:
    """The names of its bound variables, from the outside in."""
    if isinstance(term, Lam):
        yield term.hint
    elif term.symbol in shapes.AGGREGATES and term.args and not isinstance(term.args[-1], Lam):
        yield shapes.hint(term.args[-1])  # `sum[k in A] f(k)` is held as a sum of f
    for part in [term.body] if isinstance(term, Lam) else term.args:
        yield from _hints(part)


def _rewritten(node: Any, phrases: Mapping[str, tree.Expr], renamed: Mapping[str, str]) -> Any:
    if isinstance(node, tree.Name):
        return phrases.get(node.name) or tree.Name(renamed.get(node.name, node.name))
    if isinstance(node, tuple):
        return tuple(_rewritten(each, phrases, renamed) for each in node)
    if not isinstance(node, tree.Node):
        return node
    parts = {f.name: _rewritten(getattr(node, f.name), phrases, renamed) for f in fields(node)}
    if "names" in parts:
        parts["names"] = tuple(renamed.get(name, name) for name in parts["names"])
    return replace(node, **parts)
