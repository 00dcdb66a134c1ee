"""Sums, products, suprema and unions: what each runs over, and where it ends."""

import re
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

from symbound.readers.tex.brackets import BRACKETS
from symbound.readers.tex.commands import LARGE_OPERATORS
from symbound.readers.tex.cursor import ambiguous, is_plain_name
from symbound.readers.tex.expressions import multiplied
from symbound.readers.tex.notation import marks
from symbound.readers.tex.notation.marks import free_names, mark
from symbound.readers.tex.notation.reading import dots
from symbound.readers.tex.notation.reading.atoms import (
    DOTS,
    AtomReader,
    Tokens,
    closing,
    split_at,
)
from symbound.readers.tex.notation.roles import CAPITAL
from symbound.readers.tex.tokens import TexToken, spelling
from symbound.support.errors import InputError
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.tree import Expr

BIG_SIGNS = {tex: big.name for tex, big in LARGE_OPERATORS.items()}
BIG_SIGNS |= {r"\sup": "sup", r"\max": "sup", r"\inf": "inf", r"\min": "inf"}
BIG_SIGNS |= {r"\bigcup": "exists", r"\bigcap": "forall"}
_TO_INFINITY = re.compile(r"([kmntxKNT])\\(?:to|(?:long)?rightarrow|uparrow)\+?\\infty")
_T = tree.Name("T")
_CHOICE = "choice_"  # stands for all that a range which is not read runs over


def _limits(item: Expr, bindings: Sequence[tree.Binding]) -> bool:
    """Whether this is a condition on what is already bound, as the second of `j=1, j \\ne i` is."""
    subject, bound = marks.parts(item)[0], {binding.names[0] for binding in bindings}
    names = free_names(subject)
    if isinstance(subject, tree.Index):  # `u_i \in C` may bring in another variable
        return (
            not tree.is_infix(item, "in")
            and bool(names & bound)
            and marks.head_of(subject) in bound
        )
    own = {
        e.name for e in marks.within(subject) if isinstance(e, tree.Name) and e.name[0].islower()
    }
    return (
        bool(names & bound)
        and own <= bound
        and not marks.parts(item)[2:]
        and "?" not in marks.word_of(subject)
    )


def _has_loose_end(factors: Sequence[tuple[str, Expr]]) -> bool:
    """Whether a later factor is set apart, so that it may lie outside a supremum."""
    return any(
        sign or (isinstance(factor, tree.Binder) and factor.kind != "sum")
        for sign, factor in factors[1:]
    )


class BoundVariableReader(AtomReader):
    @abstractmethod
    def _term(self) -> Expr: ...

    def _factors(self) -> list[tuple[str, Expr]]:
        factors = super()._factors()
        if self.peek().text not in DOTS or self.peek(1).text in ("", "+", "-", ","):
            return factors
        sign, last = factors[-1]
        if sign == "/" or CAPITAL.fullmatch(marks.family(marks.head_of(last))):  # in what order?
            raise InputError("this product with `\\dots` is not read", last.place)
        self.take()
        listed = [*factors, ("", dots.DOTS), *self._factors()]
        return dots.without_dots([(sign.strip("*"), each) for sign, each in listed], "prod")

    def _big(self, command: TexToken) -> Expr:
        kind, start = BIG_SIGNS[command.text], self.position - 1
        scripts = self.take_scripts()
        try:
            if not scripts and kind == "sum":
                scripts["_"] = self._only_index()
                if scripts["_"]:
                    self.doubts.append(ambiguous("this sum", "write its index", command.place))
            if not scripts.get("_"):
                raise InputError(f"the range of `{command.text}` is not given", command.place)
            bindings = self._ranges(
                scripts["_"], scripts.get("^"), is_extreme=kind in ("sup", "inf")
            )
            ranges = [marks.word_of(binding.range) for binding in bindings if binding.range]
            if kind == "prod" and marks.ONWARDS in ranges:
                raise InputError("an infinite product is not read", command.place)
        except InputError as error:
            self.doubts.append(error)
            return self._over_any_range(kind, start, scripts)
        around = self.enclosing
        self.enclosing |= {binding.names[0] for binding in bindings}
        try:
            return self._over(command, bindings, start)
        finally:
            self.enclosing = around

    def _limit_of_formula(self) -> Expr | None:
        """Read a limit at infinity that comes next, if its variable is no index in it."""
        start, state = self.position, (self._nesting, self._in_bars, len(self.doubts))
        with suppress(InputError):
            place, scripts = self.take().place, self.take_scripts()
            found = _TO_INFINITY.fullmatch(spelling(scripts.pop("_", ())))
            if found and not scripts:
                name = found[1]
                body = self._extended(multiplied(self._factors()), {name})
                is_formula = not any(
                    isinstance(e, tree.Index | tree.Expectation)
                    or marks.word_of(e) in ("?", marks.MEAN, marks.NORM)
                    for e in marks.within(body)
                    if free_names(e) and not marks.own_name(e)
                )
                if is_formula and name in free_names(body) and len(self.doubts) == state[2]:
                    return tree.Binder(marks.LIMIT, (tree.Binding((name,)),), body, place=place)
        self.position, (self._nesting, self._in_bars, doubts) = start, state
        del self.doubts[doubts:]
        return None

    def _over_any_range(self, kind: str, start: int, scripts: Mapping[str, Tokens]) -> Expr:
        """Over an unknown set, with whose members all may vary. Failing that, it is one unknown."""
        first, state = self.position, (self._nesting, self._in_bars, len(self.doubts))
        is_endless = r"\infty" in spelling(scripts.get("^", ()))
        if scripts.get("_") and kind in ("sum", "sup", "inf") and not is_endless:
            with suppress(InputError):
                members = self.unknown(self.tokens[start + 1 : first])
                letters = {t.text for t in scripts["_"] if is_plain_name(t.text)}
                body = self._whole_term(letters if kind == "sum" else None)
                label = " ".join([_CHOICE, *sorted(free_names(members))])
                body = mark(marks.HIDDEN, body, tree.Name(_CHOICE), label=label)
                binding = tree.Binding((_CHOICE,), members)
                return tree.Binder(kind, (binding,), body, place=members.place)
        self._nesting, self._in_bars, doubts = state
        del self.doubts[doubts:]
        self.position = first
        self.position = self.reach()
        return self.unknown(self.tokens[start : self.position])

    def _whole_term(self, letters: set[str] | None) -> Expr:
        """The product that comes next, if the operator before it plainly ends with that.

        A sum does, unless its `letters` come again.
        """
        factors = self._factors()
        is_open = self.peek().text in ("+", "-") and (letters is None or self._may_mention(letters))
        if is_open or (letters is None and _has_loose_end(factors)):
            raise InputError("where this operator ends is not clear", self.peek().place)
        return multiplied(factors)

    def _over(self, command: TexToken, bindings: Sequence[tree.Binding], start: int) -> Expr:
        kind, names = BIG_SIGNS[command.text], {binding.names[0] for binding in bindings}
        factors, outside = self._factors(), list[tuple[str, Expr]]()
        while kind != "sum" and factors[1:] and names.isdisjoint(free_names(factors[-1][1])):
            before = factors[-2][1]  # a row needs the column that follows it
            is_row = marks.word_of(before) == marks.TRANSPOSE or marks.parts(before)[1:] == [_T]
            if is_row or not (factors[-1][0] or self._is_bare_operator(factors[-1][1])):
                break
            outside.insert(0, factors.pop())
        body = multiplied(factors) if outside else self._extended(multiplied(factors), names)
        if kind == "sum" and spelling(self.tokens[max(start - 1, 0) : start]) in ("", "[", "("):
            body = self._with_comparator(body)
        if kind in ("sup", "inf") and not names <= free_names(body):
            if self.peek().text in ("+", "-") or _has_loose_end([*factors, *outside]):
                raise InputError(f"what `{command.text}` varies is hidden", command.place)
            body, outside = multiplied([("", body), *outside]), []
            for name in sorted(names - free_names(body)):
                body = mark(marks.HIDDEN, body, tree.Name(name), label=name)
        for binding in reversed(bindings):
            body = tree.Binder(kind, (binding,), body, place=command.place)
        return multiplied([("", body), *outside])

    def _is_bare_operator(self, factor: Expr) -> bool:
        """Whether it is a sum or the like that stands in no brackets of its own."""
        opened = (after.place for before, after in pairwise(self.tokens) if before.text in BRACKETS)
        return isinstance(factor, tree.Binder) and all(
            place is not factor.place for place in opened
        )

    def _with_comparator(self, body: Expr) -> Expr:
        """Take in the `- f(u)` after a sum of `f(x_t)`: it is taken from each of the terms."""
        if self.peek().text == "-" and isinstance(body, tree.Apply) and not marks.word_of(body):
            position, doubts = self.position, len(self.doubts)
            self.take()
            term = self._term()
            is_alike = isinstance(term, tree.Apply) and term.function == body.function
            if is_alike and all(isinstance(each, tree.Name) for each in marks.parts(term)):
                self.doubts.append(ambiguous("where this sum ends", "use brackets", term.place))
                return tree.infix("-", body, term)
            self.position = position
            del self.doubts[doubts:]
        return body

    def _only_index(self) -> Tokens:
        """The one index letter in the subscripts of what comes next, if there is just one."""
        rest = split_at(self.tokens[self.position : self.reach()], "+", "-")[0]
        below = (k + 1 for k, token in enumerate(rest[:-1]) if token.text == "_")
        scripts = [token for k in below for token in rest[k : closing(rest, k) + 1]]
        letters = {token.text: token for token in scripts if token.text in "ijkst"}
        is_only = len(letters) == 1 and not any(token.text in BIG_SIGNS for token in rest)
        brackets = (rest[k : closing(rest, k)] for k, token in enumerate(rest) if token.text == "(")
        # The sum may be over the `x` of `p(x)`.
        is_only &= all(any(token.text in letters for token in each) for each in brackets)
        return list(letters.values()) if is_only else []

    def _extended(self, body: Expr, names: set[str]) -> Expr:
        """Take in the terms that follow, as far as the last that has one of the bound names."""
        terms, kept, end, doubts = [("", body)], 1, self.position, len(self.doubts)
        letters = {name[0] if len(name.rstrip("_")) == 1 else f"\\{name}" for name in names}
        while self.peek().text in ("+", "-") and self._may_mention(letters):
            terms.append((self.take().text, self._term()))
            if not names.isdisjoint(free_names(terms[-1][1])):
                kept, end, doubts = len(terms), self.position, len(self.doubts)
        self.position = end
        del self.doubts[doubts:]
        return multiplied(terms[:kept])

    def _may_mention(self, letters: set[str]) -> bool:
        """Whether a letter comes again before anything that may bind it anew."""
        rest = self.tokens[self.position : self.reach()]
        for position, token in enumerate(rest):
            if token.text in BIG_SIGNS and spelling(rest[position + 1 : position + 2]) == "_":
                below = rest[position + 2 : closing(rest, position + 2) + 1]
                binders = split_at(below[1:-1] or below, "=", "in")[0]
                if any(each.text in letters for each in binders):
                    return False
            if token.text in letters or (len(token.text) > 1 and token.text in marks.ACCENTS):
                return True
        return False

    def _ranges(self, below: Tokens, top: Tokens | None, *, is_extreme: bool) -> list[tree.Binding]:
        """Read `i=1`, `i,j \\in A`, `s > 0`, `1 \\le i \\le n`, `x: p(x)`, or bare names."""
        place = below[0].place if below else self.peek().place
        failure = InputError("this range is not read", place)
        head, *conditions = split_at(below, ":", r"\colon")
        if not conditions and len(ends := split_at(head, "=")) == 2 and not top:
            listed = split_at(ends[1], ",")
            if len(listed) > 2 and spelling(listed[-2]) in DOTS and spelling(listed[0]) in "01":
                head, top = [*head[: len(ends[0]) + 1], *listed[0]], listed[-1]
        is_endless = spelling(top or ()) in (r"\infty", r"+\infty")
        if top and spelling(top).endswith(r"\infty") and not is_endless:
            raise failure
        if pair := re.fullmatch(r"\((\w),(\w)\)in(\\?\w+)", spelling(below)):
            # A sum over pairs is one over their first members, and then over the second.
            edges = marks.head_of(self.read_apart(split_at(below, "in")[-1]))
            seconds = tree.call(f"{edges}_from", tree.Name(pair[1]))
            firsts = tree.Binding((pair[1],), tree.Name(f"range_{edges}"))
            if edges and "e" not in (pair[1], pair[2]) and not (top or is_extreme):
                return [firsts, tree.Binding((pair[2],), seconds)]
        bindings: list[tree.Binding] = []
        waiting: list[str] = []
        if re.fullmatch("ij|jk|ijk", spelling(head)) and not is_extreme:
            pieces: list[Tokens] = [[token] for token in head]
        else:
            pieces = split_at(head, ",")
        limits: list[Expr] = []
        for piece in pieces:
            match item := self.read_apart(piece):
                case tree.Name(name):
                    waiting.append(name)
                    continue
                case tree.Chain() | tree.Binary("in") if not waiting and _limits(item, bindings):
                    limits.append(item)
                    continue
                case tree.Chain((tree.Name(name), other), ("!=" | "<" | "<=" | ">",)) if not (
                    (is_extreme and name in "st") or is_endless or pieces[1:]
                ) and self._counts_alone(name, other):
                    limits.append(item)
                    waiting.append(name)
                    continue
                case tree.Chain((tree.Name(name), low), ("=",)) if is_endless:
                    members: Expr = mark(marks.ONWARDS, low)
                case tree.Chain(
                    (tree.Name(name), tree.Numeral("0" | "1" | "2") as low), (">=",)
                ) if name in "ijkmnt" and not (top or is_extreme):
                    members = mark(marks.ONWARDS, low)
                case tree.Chain(
                    (low, tree.Name(name) as first, tree.Name(later) as second, high),
                    ("<=", "<", "<="),
                ) if {name, later} <= marks.INDEX_LETTERS and not (top or waiting):
                    members, waiting, name = tree.infix("..", low, high), [name], later
                    limits.append(tree.comparison(first, "<", second))
                case tree.Chain((tree.Name(name), low), ("=",)) if top:
                    members = tree.infix("..", low, self.read_apart(top))
                case tree.Binary("in", tree.Name(name), members) if not top:
                    pass
                case tree.Chain((low, tree.Name(name), high), ("<=", "<=" | "<" as sign)) if (
                    name in marks.INDEX_LETTERS and not top
                ):
                    members = tree.infix("..", low, marks.plus(high, -(sign == "<")))
                case tree.Chain(operands) if is_extreme and not (top or waiting or bindings):
                    subject = operands[len(operands) == 3 or not free_names(operands[0])]
                    if marks.word_of(subject) == marks.NORM:  # a ball, round `x^*` or round 0
                        names = free_names(marks.parts(subject)[0])
                        names = {n for n in names if "star" not in n} or names
                    else:
                        names = set() if marks.parts(subject)[1:] else free_names(subject)
                    if len(names) != 1:
                        raise failure
                    name = names.pop()
                    if name in marks.INDEX_LETTERS - {"s", "t"} or tree.Name(
                        name
                    ) not in marks.within(subject):
                        raise failure
                    members = tree.Filter(name, mark(marks.SPACE, label="any"), item)
                case _:
                    raise failure
            bindings += [tree.Binding((each,), members) for each in (*waiting, name)]
            waiting = []
        if top and waiting:
            span = tree.infix("..", tree.Numeral("1"), self.read_apart(top))
            bindings, waiting = [*bindings, *(tree.Binding((n,), span) for n in waiting)], []
        bindings += [tree.Binding((name,), tree.Name(f"range_{name}")) for name in waiting]
        if any(binding.names[0] in ("e", "pi") for binding in bindings) or conditions[1:]:
            raise failure
        limits += [self.read_apart(each) for said in conditions for each in split_at(said, ",")]
        if limits:
            last, condition = bindings[-1], tree.infix("and", *limits)
            assert last.range is not None
            bindings[-1] = replace(last, range=tree.Filter(last.names[0], last.range, condition))
        return bindings

    def _counts_alone(self, name: str, other: Expr) -> bool:
        """Whether in `j \\ne i` or `s < t` the sum is over the first name, and not over both."""
        term = split_at(self.tokens[self.position : self.reach()], "+", "-")[0]
        shown = {token.text for token in term}
        is_fixed = shown.isdisjoint(free_names(other) - self.enclosing)
        is_fixed &= not ("'" in shown and any("'" in each for each in free_names(other)))
        is_listed = name in marks.INDEX_LETTERS or other == tree.Name(f"{name}star")
        return is_listed and name in shown - self.enclosing and is_fixed
