"""The reader of real notes. What the scalar reader would refuse becomes a mark, or an unknown."""

import re
from contextlib import suppress

from symbound.readers.integrals import integral
from symbound.readers.tex.brackets import BRACKETS
from symbound.readers.tex.cursor import WORDS, ambiguous, is_digit, is_plain_name
from symbound.readers.tex.differentials import INTEGRAL_SIGN, derivative_at
from symbound.readers.tex.expressions import MAX_NESTING, multiplied
from symbound.readers.tex.notation import marks
from symbound.readers.tex.notation.kinds import may_be_weight
from symbound.readers.tex.notation.marks import free_names, mark
from symbound.readers.tex.notation.reading import dots, measures
from symbound.readers.tex.notation.reading.atoms import (
    DOTS,
    FONT,
    REACHING,
    Tokens,
    closing,
    outer_positions,
    split_at,
)
from symbound.readers.tex.notation.reading.bound_variables import BIG_SIGNS
from symbound.readers.tex.notation.reading.means import MeanReader
from symbound.readers.tex.notation.reading.respelling import respelt
from symbound.readers.tex.tokens import THIN, WIDE, group_end, spelling
from symbound.support.errors import InputError, Place
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.tree import Expr

__all__ = ["Tokens", "WideReader", "split_at"]

_COUNTING = r"(?:\\\{|\[)([012]),((?<=0,)1,)?((?<=1,)2,)?((?<=2,)3,)?\\\w*dots\w?,[^,]+(\\\}|\])"
_HILBERT_SPACE = re.compile(rf"|{FONT}[HFK]")
_NORM_BARS = {r"\|": r"\|", r"\lVert": r"\rVert"}
_SIZES = frozenset("dmntKNT")
_AFTER_A_LOGARITHM = (r"\sum", r"\sqrt", r"\max", r"\sup", *_NORM_BARS)  # no part of `\log n`
_LONGEST = 600  # tokens of one formula


def _between(low: Expr, high: Expr | None) -> Expr:
    return mark(marks.BETWEEN, *filter(None, (low, high)))


class WideReader(MeanReader):
    def formula(self) -> Expr:
        if len(self.tokens) > _LONGEST:
            raise InputError(f"this has more than {_LONGEST} symbols", self.peek().place)
        expr = self.read_apart(respelt(self.tokens[:-1]))
        for inner, bound in marks.under_binders(expr) if self.absorbed else ():
            name = marks.head_of(inner)
            spelt = {n for part, letters in self.absorbed.items() if part in name for n in letters}
            shown = {e.name for e in marks.parts(inner) if isinstance(e, tree.Name)}
            if name[0] != "?" and (lost := spelt & bound - shown):
                raise InputError(f"how `{name}` depends on `{min(lost)}` is not read", inner.place)
        return expr

    def sum(self) -> Expr:
        terms = [("+", self._term())]
        while sign := self.accept("+", "-"):
            terms.append((sign.text, self._term()))
        (_, first), *rest = dots.without_dots(terms)
        return multiplied([("", first), *rest])

    def _term(self) -> Expr:
        if self.peek().text in DOTS and self.peek(1).text in ("+", "-"):
            self.take()
            return dots.DOTS
        start, state = self.position, (self._nesting, self._in_bars)
        try:
            return self._product()
        except InputError as error:
            self._nesting, self._in_bars = state
            return self.unknown_term(start, error)

    def _product(self) -> Expr:
        product = super()._product()
        while self.accept(r"\odot"):
            product = mark(marks.ENTRYWISE, product, super()._product())
        if self.peek().text in (r"\circ", r"\otimes", r"\partial", "_", "^", "'"):
            raise self.unexpected("an operator or a relation")
        return product

    def _starts_factor(self) -> bool:
        text = self.peek().text
        is_new = text in (*_NORM_BARS, *BIG_SIGNS, *REACHING, r"\langle", r"\Pr")
        return is_new or (self.starts_symbol() and text not in WORDS) or super()._starts_factor()

    def _juxtaposed(self, before: Expr) -> Expr:
        text, place, gap = self.peek()
        previous = self.tokens[self.position - 1].text
        if (
            self._starts_numeral() and (previous.isdigit() or (is_plain_name(previous) and not gap))
        ) and (self.tokens[self.position - 2].text not in "^_"):
            raise ambiguous("a numeral here", r"write `\cdot` before it", place)
        if gap == WIDE and previous not in "+-*":
            raise ambiguous("a wide space", "it may end the formula, or be in a product", place)
        factor = self._factor()
        if isinstance(before, tree.Numeral) and text == r"\frac" and not free_names(factor):
            raise ambiguous("a numeral before a fraction", r"write `+` or `\cdot`", place)
        if text == "(" and previous in ")]" and marks.head_of(factor) and gap != THIN:
            raise ambiguous("a bracket after a bracket", "it may hold an argument", place)
        return factor

    def _factor(self) -> Expr:
        self.unbrace_name(always=True)
        self._lift_subscript_of_root()
        start, (text, place, _) = self.position, self.peek()
        self._nesting += 1
        if self._nesting > MAX_NESTING:
            raise InputError("this is nested too deeply", place)
        factor = self.derivative() or self._operator()
        factor = factor or (self.symbol() if self.starts_symbol() else self._atom())
        if text in ("(", "[") and self.peek().text == "_":
            factor = self._entry(factor, start)
        while suffix := self.accept("^", "!"):
            is_loose = text in (r"\frac", r"\ln", r"\log", r"\exp", r"\max", r"\min")
            if is_loose or (suffix.text == "!" and self.peek().text in ("!", "=")):
                raise ambiguous(f"`{suffix.text}` after `{text}`", "use brackets", suffix.place)
            if suffix.text == "!":
                factor = tree.call("factorial", factor, place=place)
            else:
                factor = self.raised(factor, self.take_argument())
                self._refuse_split_numeral(self.position)
        self._nesting -= 1
        return factor

    def derivative(self) -> Expr | None:
        """Read a derivative, if one comes next, as an unknown with all that it may apply to."""
        start = self.position
        if (sign := derivative_at(self.tokens, start)) is None:
            return None
        doubt = ambiguous(
            "this derivative", r"for a quotient, write `d \cdot x`", self.peek().place
        )
        if not sign.body or self.tokens[sign.end].text in ("(", "|", r"\rvert"):
            return self.unknown_term(start, doubt)
        self.position = sign.end
        self.doubts.append(doubt)
        return self.unknown(self.tokens[start : sign.end])

    def _lift_subscript_of_root(self) -> None:
        """`\\sqrt{d}_i` is printed much as `\\sqrt{d_i}` is."""
        at, texts = self.position, [self.peek(k).text for k in range(5)]
        if texts[:2] == [r"\sqrt", "{"] and is_plain_name(texts[2]) and texts[3:] == ["}", "_"]:
            end = group_end(self.tokens[:-1], at + 5)
            self.tokens[at + 3 : end] = [*self.tokens[at + 4 : end], self.tokens[at + 3]]

    def _entry(self, compound: Expr, opener: int) -> Expr:
        """Read the subscript of `(u - v)_i`, `(AB)_{ij}` or `[x]_+`."""
        place, below = self.take().place, self.take_argument()
        if spelling(below) == "+":
            return tree.call("max", compound, tree.Numeral("0"), place=place)
        indices = self._indices(below)
        names = free_names(*indices)
        is_listing = isinstance(compound, tree.Name) and self.tokens[opener].text == "("  # rising
        is_listing |= not names.isdisjoint(free_names(compound)) or (
            self.peek().text == "^" and not is_digit(self.peek(1).text)
        )
        if is_listing or indices[2:] or not names <= set("ijkl") or any(map(marks.parts, indices)):
            raise InputError("this subscript of a bracket is not read", place)
        return mark(marks.ENTRY, compound, *indices)

    def _argument(self) -> Expr:
        return self.read_apart(self.take_argument())

    def _function(self, command: str, place: Place) -> Expr:
        self.unbrace_name(always=True)
        size, after, divisor = (self.peek(k).text for k in range(3))
        is_parted = after in _AFTER_A_LOGARITHM or (
            after == "/" and divisor in (size, r"\eta", r"\Delta", r"\sqrt")
        )
        is_parted |= after == "/" and size in (*"dKN",) and divisor in (*"mnT",)  # as in a rate
        if (after, divisor) == ("/", "("):  # nobody writes `\log(K / (K T))`
            below = self.tokens[self.position + 2 : closing(self.tokens, self.position + 2)]
            texts = {token.text for token in below}
            is_parted = size in texts and texts.isdisjoint("+-")
        if command in (r"\ln", r"\log") and size in _SIZES and is_parted:
            self.doubts.append(ambiguous(f"the argument of `{command}`", "use brackets", place))
            return tree.call("ln", self.read_apart([self.take()]), place=place)
        return super()._function(command, place)

    def _group(self, place: Place) -> Expr:
        inner = self._enclosed("}")
        is_alone = self.tokens[self.position - 1].text == "}" and not self._starts_factor()
        if tree.is_infix(inner, "+", "-") and not (is_alone and self._opens_side(place)):
            start = next(k for k, token in enumerate(self.tokens) if token.place is place) + 1
            if closing(self.tokens, start) != self.position - 2:
                raise ambiguous("this group", "braces do not show in print; use brackets", place)
        if self.peek().text == "(" or (self.peek().text == "^" and tree.is_infix(inner, "*")):
            raise ambiguous("this group", "braces do not show in print; use brackets", place)
        return inner

    def _opens_side(self, place: Place) -> bool:
        return self.tokens[0].place is place and self.peek().text != "^"

    def _atom(self) -> Expr:
        text, place, _ = self.peek()
        start = self.position
        if text in _NORM_BARS:
            return self._norm()
        if text == r"\langle":
            halves = split_at(self._bracketed(), ",")
            space = spelling(self.take_argument()) if self.accept("_") else ""
            if len(halves) != 2 or not _HILBERT_SPACE.fullmatch(space):
                raise InputError("this inner product is not read", place)
            return mark(marks.DOT, *map(self.read_apart, halves), label=space)
        if text == INTEGRAL_SIGN:
            state = self._nesting, self._in_bars, list(self.doubts), self.tokens
            with suppress(InputError):
                return integral(*self.integral_parts(self.take().place), _between)
            self._nesting, self._in_bars, self.doubts, self.tokens = state
            self.position = start + 1
            with suppress(InputError):
                return measures.integral_as_mean(self)
            self.position = start
        if text == r"\lim" and (limit := self._limit_of_formula()):
            return limit
        if text in REACHING:
            self.position = self.reach()
            return self.unknown(self.tokens[start : self.position])
        if text in BIG_SIGNS and (
            self.peek(1).text in ("_", "^") or text not in (r"\max", r"\min")
        ):
            return self._big(self.take())
        if text == r"\{" and split_at(self._bracketed(), ":", ",", r"\mid")[1:]:
            raise InputError("this set is not read", place)
        self.position = start
        return super()._atom()

    def _norm(self) -> Expr:
        if self.peek().text == r"\lVert":
            inner = self._bracketed()
        else:
            rest = self.tokens[self.position + 1 : -1]
            end = next((k for k in outer_positions(rest) if rest[k].text == r"\|"), None)
            if end is None:
                raise self.unexpected("a norm that is closed")
            inner, self.position = rest[:end], self.position + end + 2
        scripts = self.take_scripts()
        below = scripts.get("_", ())
        label = spelling(below).removeprefix(r"\ell_")
        names = [] if label in ("", "1", "2", r"\infty", "F") else marks.parts(self.unknown(below))
        if spelling(scripts.get("^", ())) in ("*", r"\star"):
            label, _ = label + "*", scripts.pop("^")
        elif weight := self._weight(below if names else ()):
            label, names = marks.WEIGHTED, [weight]
        norm = mark(marks.NORM, self.read_apart(inner), *names, label=label)
        return self.raised(norm, scripts["^"]) if "^" in scripts else norm

    def _weight(self, below: Tokens) -> Expr | None:
        """The subscript of a norm, if it may be a matrix: `A`, `V_t^{-1}`, `\\nabla^2 f(x)`."""
        doubts, weight = len(self.doubts), None
        with suppress(InputError):
            weight = self.read_apart(below) if below else None
        is_clear = len(self.doubts) == doubts
        del self.doubts[doubts:]
        return weight if weight and is_clear and may_be_weight(weight) else None

    def _membership(self, member: Expr) -> Expr:
        start, rest = self.position, self.tokens[self.position : self.reach()]
        written = spelling(rest)
        if space := re.match(rf"{FONT}+([RNZ])(?=$|[\^_])", written):
            self.stem()
            scripts = self.take_scripts()
            signs = [
                spelling(scripts.pop(k))
                for k in "_^"
                if spelling(scripts.get(k, ()))[:1] in ("+", ">")
            ]
            sizes = (
                [self.read_apart(size) for size in split_at(scripts["^"], "*")]
                if "^" in scripts
                else []
            )
            return tree.infix(
                "in", member, mark(marks.SPACE, *sizes, label=space[1] + "".join(signs))
            )
        if (
            rest
            and rest[0].text == "["
            and closing(rest, 0) == len(rest) - 1
            and "," not in written
        ):
            span = tree.infix("..", tree.Numeral("1"), self.read_apart(self._bracketed()))
            return tree.infix("in", member, span)
        if span_match := re.fullmatch(_COUNTING, written):
            top = self.read_apart(split_at(self._bracketed(), ",")[-1])
            return tree.infix("in", member, tree.infix("..", tree.Numeral(span_match[1]), top))
        if (rest and rest[0].text in BRACKETS and closing(rest, 0) == len(rest) - 1) and (
            not any(token.text in (":", r"\mid", "|", *DOTS) for token in rest)
        ):
            return super()._membership(member)
        self.position = start + len(rest)
        return tree.infix("in", member, self._argument_or_unknown(rest))
