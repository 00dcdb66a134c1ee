"""Expectations, probabilities, variances and indicators, with their conditions and events."""

import re
from collections.abc import Sequence
from contextlib import suppress

from symbound.readers.tex.brackets import BRACKETS
from symbound.readers.tex.cursor import FONTS, WORDS, ambiguous, is_plain_name
from symbound.readers.tex.notation import laws, marks, subscripts
from symbound.readers.tex.notation.marks import free_names, mark
from symbound.readers.tex.notation.reading.atoms import (
    DOTS,
    FONT,
    Tokens,
    closing,
    outer_positions,
    split_at,
)
from symbound.readers.tex.notation.reading.bound_variables import BoundVariableReader
from symbound.readers.tex.relations import RELATIONS
from symbound.readers.tex.tokens import spelling
from symbound.support.errors import InputError
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.tree import Expr

_OPERATOR = re.compile(
    rf"{FONT}*(?P<E>E)|{FONT}*\\?(?P<P>P|Pr|Prob)|{FONT}+(?P<V>[Vv]ar|[Cc]ov)"
    rf"|{FONT}+(?P<I>1|I)|{FONT}+(?P<A>arg\\?m(in|ax))"
)
_ONE_EVENT = rf"{FONT}?[ABCEFG](_\\?\w+)?"
_LOOSELY_DRAWN = re.compile(rf"[a-z(),]+in{FONT}?D")


def _is_drawable(name: Tokens) -> bool:
    """Whether it is one letter, which may be bold or primed."""
    texts = [token.text for token in name if token.text not in "{}"]
    texts = texts[bool(texts) and FONTS.get(texts[0]) == "bf" :]
    return bool(texts) and is_plain_name(texts[0]) and texts[1:] in ([], ["'"])


class MeanReader(BoundVariableReader):
    def _bracketed(self) -> Tokens:
        start, self.position = self.position, closing(self.tokens, self.position) + 1
        if self.position == len(self.tokens):
            self.position -= 1
            raise self.unexpected("a closing bracket")
        return self.tokens[start + 1 : self.position - 1]

    def _operator(self) -> Expr | None:
        """Read an expectation, a probability, a variance or an indicator, if one comes next."""
        start, (text, place, _) = self.position, self.peek()
        if text not in ("E", "P", r"\Pr") and not re.fullmatch(FONT, text):
            return None
        self.take()
        written = text + (spelling(self.take_argument()) if re.fullmatch(FONT, text) else "")
        found = _OPERATOR.fullmatch(written)
        if not found or re.search("cal|scr|frak", written) or written.endswith("bfI"):
            self.position = start
            return None
        if found["A"]:
            self.position = self.reach()
            return self.unknown(self.tokens[start : self.position])
        below = self.take_argument() if self.accept("_") else []
        is_bracket = self.peek().text in BRACKETS
        inner: Tokens = self.tokens[self.position + 1 : closing(self.tokens, self.position)]
        is_event = any(token.text in (*RELATIONS, "in", r"\cup", r"\bigcup") for token in inner)
        is_sized = written.endswith("1") and re.fullmatch("[dmn](-1)?", spelling(below))
        is_vector = is_sized or (written.endswith("1") and self.peek().text == "^")
        is_set = below and not any(t.text in (*RELATIONS, "in") for t in below)
        if found["I"] and is_set and self.peek().text == "(" and self._is_point(inner, below):
            if not written.endswith("1"):  # it may be 0 in the set, and infinite outside
                self.position = start
                return None
            member = [*self._bracketed(), below[0]._replace(text="in"), *below]
            return tree.call("ind", self.read_apart(member), place=place)
        if found["I"] and (below or is_bracket) and not is_vector:
            return tree.call("ind", self._event(below or self._bracketed()), place=place)
        is_plain = text == "P" or written.endswith("bfP")
        if found["P"] and is_bracket and (is_event or not is_plain):
            event, given = self._conditioned(self._bracketed())
            return self._given(tree.call("ind", self._event(event), place=place), below, given)
        if found["V"] and is_bracket:
            inner, given = self._conditioned(self._bracketed())
            terms = [self.read_apart(each) for each in split_at(inner, ",")]
            if len(terms) != (2 if found["V"].lower() == "cov" else 1):
                raise InputError(f"this `{found['V']}` is not read", place)
            centred = [tree.infix("-", x, self._mean(x, below, given)) for x in terms]
            square = tree.infix("^", centred[0], tree.Numeral("2"))
            return self._mean(tree.infix("*", *centred) if terms[1:] else square, below, given)
        if found["E"] and self._starts_factor():
            return self._expectation(below)
        if text in ("E", "P") or is_plain or found["I"]:
            self.position = start
            return None
        raise InputError(f"what `{written}` applies to is not clear", place)

    def _is_point(self, bracketed: Tokens, members: Tokens) -> bool:
        """Whether the bracket after the indicator of a set holds its argument, and is no factor."""
        return members[0].text in "([" or len(split_at(bracketed, "+", "-")) == 1

    def _given(self, body: Expr, below: Tokens, given: Tokens) -> Expr:
        """A mean; and, if its condition may be an event, that as a quotient too."""
        plain, doubts = self._mean(body, below, given), len(self.doubts)
        with suppress(InputError):
            if given and laws.is_event(condition := self._event(given)):
                indicator = tree.call("ind", condition, place=body.place)
                both = tree.infix("*", body, indicator)
                if marks.word_of(body) == "ind":
                    both = tree.call("ind", tree.infix("and", *marks.parts(body), condition))
                joint, whole = (self._mean(each, below, ()) for each in (both, indicator))
                if type(joint) is type(whole):  # else they would be under different laws
                    return mark(marks.CONDITIONAL, tree.infix("/", joint, whole), plain)
        del self.doubts[doubts:]
        return plain

    def _expectation(self, below: Tokens) -> Expr:
        opener, place, _ = self.peek()
        start = self.position
        if opener in BRACKETS:
            inner, given = self._conditioned(self._bracketed())
            is_sum = len(split_at(inner, "+", "-")) > 1
            has_power = self.peek().text == "^"
            if has_power and is_sum == (opener != "("):
                raise ambiguous("a power after an expectation", "use brackets", place)
            goes_on = opener == "(" and is_sum and (has_power or self.peek().text == "(")
            if not goes_on:
                return self._given(self.read_apart(inner), below, given)
            self.position = start
        factors = [self._factor()]
        while self._starts_factor() and not re.match(rf"{FONT}?\{{?E", self.ahead(3)):
            factors.append(self._juxtaposed(factors[-1]))
        if self.peek().text == "*" and not re.match(rf"\*{FONT}?\{{?E", self.ahead(4)):
            raise ambiguous("where this expectation ends", "use brackets", place)
        draws = self._draws(below)
        body = self._extended(tree.infix("*", *factors), {n for d in draws for n in d.names})
        return self._mean(body, below, [])

    def _conditioned(self, tokens: Tokens) -> tuple[Tokens, Tokens]:
        """Split `X | Y` at its bar. The bars of absolute values come in pairs."""
        bars = [k for k in outer_positions(tokens) if tokens[k].text in ("|", r"\mid")]
        mids = [k for k in bars if tokens[k].text == r"\mid"]
        if len(mids) != 1 and len(bars) % 2 and bars[1:]:
            raise ambiguous("the pairing of these `|`", r"write `\mid`", tokens[0].place)
        cut = mids[0] if len(mids) == 1 else bars[0] if len(bars) == 1 else len(tokens)
        return tokens[:cut], tokens[cut + 1 :]

    def _draws(self, below: Tokens) -> list[tree.Draw]:
        """Read `x \\sim D` or `(x, y) \\sim D`. Any other subscript gives none."""
        is_loose = _LOOSELY_DRAWN.fullmatch(spelling(below))
        drawn, *source = split_at(below, "in" if is_loose else r"\sim")
        names = split_at([token for token in drawn if token.text not in "()"], ",")
        if source[1:] or names[2:] or not all(map(_is_drawable, names)):
            return []
        spelt = tuple(marks.head_of(self.read_apart(name)) for name in names)
        if not source and not marks.INDEX_LETTERS.isdisjoint(spelt):
            return []
        if any(
            re.fullmatch("(bf)?[A-W]'?|e|pi", n) for n in spelt
        ):  # a sample hides in other names
            return []
        law = self._argument_or_unknown(source[0]) if source else tree.Name(laws.unshown_law(spelt))
        law = law if marks.head_of(law) else self.unknown(source[0])
        if source and not spelt[1:] and (known := self.named_law(spelt[0], source[0])):
            law = mark(marks.DISTRIBUTION, *known[1], label=known[0])
        return [tree.Draw(spelt, law)]

    def named_law(self, drawn: str, tokens: Tokens) -> tuple[str, Sequence[Expr]] | None:
        """A distribution that the language has, with its parameters, if this plainly is one."""
        start = next((k for k, t in enumerate(tokens) if t.text in BRACKETS), None)
        if start is None or closing(tokens, start) != len(tokens) - 1:
            return None
        listed = tokens[start:]
        while closing(listed, 1) == len(listed) - 2 and listed[1].text in ("[", r"\{"):
            listed = listed[1:-1]  # as in U([0, 1])
        with suppress(InputError):
            items = [self.read_apart(item) for item in split_at(listed[1:-1], ",")]
            return laws.named(spelling(tokens[:start]), listed[0].text, items, drawn)
        return None

    def _mean(self, body: Expr, below: Tokens, given: Tokens) -> Expr:
        below = below if given else subscripts.for_all_noise(below, body, self.enclosing)
        draws = self._draws(below)
        drawn, shown = {name for draw in draws for name in draw.names}, free_names(body)
        entries = {name[2:] for name in drawn if name.startswith("bf")}  # `x_i`, of a bold `x`
        if draws and not given and drawn <= shown and entries.isdisjoint(shown):
            return tree.Expectation(tuple(draws), body, place=body.place)
        names = marks.parts(self.unknown([*below, *given])) if below or given else []
        label = spelling(below) + (f"|{spelling(given)}" if given else "")
        return mark(marks.MEAN, body, *names, *self._known(given), label=label)

    def _known(self, given: Tokens) -> list[Expr]:
        """The values in a condition such as `x_t, y`, which a conditional mean does not average."""
        doubts, values = len(self.doubts), []
        with suppress(InputError):
            pieces = (piece for piece in split_at(given, ",") if spelling(piece) not in ("", *DOTS))
            values = [self.read_apart(piece) for piece in pieces]
        del self.doubts[doubts:]
        # Beside an event, as in `X, Y > 0`, a name may be a part of that event.
        if all(marks.head_of(e) and not (marks.word_of(e) or laws.is_event(e)) for e in values):
            return [mark(marks.KNOWN, value) for value in values]
        return []

    def _event(self, tokens: Tokens) -> Expr:
        if not tokens:
            raise self.unexpected("an event")
        for k in outer_positions(tokens):
            end = closing(tokens, k + 1) + 1
            if tokens[k].text in WORDS and spelling(tokens[k + 1 : end]) in ("s.t.", "suchthat"):
                return self._event([*tokens[:k], tokens[k]._replace(text=":"), *tokens[end:]])
        if (
            tokens[0].text in (r"\exists", r"\forall")
            and len(halves := split_at(tokens[1:], ":", ",")) == 2
        ):
            event = self._event(halves[1])
            for binding in self._ranges(halves[0], None, is_extreme=False)[::-1]:
                event = tree.Binder(tokens[0].text[1:], (binding,), event)
            return event
        for word, signs in (("or", [r"\cup"]), ("and", [r"\cap", ","])):
            if len(events := split_at(tokens, *signs)) > 1:
                if (word == "or" and len(split_at(tokens, r"\cap", ",")) > 1) or any(
                    token.text in (r"\bigcup", r"\bigcap", r"\exists", r"\forall", *DOTS)
                    for token in tokens
                ):
                    return self.unknown(tokens)
                return tree.infix(word, *map(self._event, events))
        if tokens[0].text == r"\bar" and re.fullmatch(_ONE_EVENT, spelling(tokens[1:])):
            return tree.Unary("not", self._event(tokens[1:]))
        end = closing(tokens, 0)
        is_listed = split_at(tokens[1:end], ":", ",", r"\mid", r"\colon")[1:]
        is_bracket = tokens[0].text in BRACKETS and not is_listed
        if is_bracket and spelling(tokens[end + 1 :]) in ("", "^c", "^C"):
            with suppress(InputError):
                inner = self._event(tokens[1:end])
                if marks.word_of(inner) != "?":
                    return tree.Unary("not", inner) if tokens[end + 1 :] else inner
        return self._argument_or_unknown(tokens)
