"""The logic of a LaTeX formula: chains of relations, intervals, connectives and lists."""

from collections.abc import Sequence
from itertools import pairwise

from symbound.readers.tex.cursor import WORDS, ambiguous, is_digit
from symbound.readers.tex.expressions import ExpressionReader
from symbound.readers.tex.tokens import TexToken
from symbound.support.errors import InputError, Place
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.tree import Expr, names_in

RELATIONS = ("=", "!=", "<", "<=", ">", ">=")
LATTICE = {r"\wedge": "and", r"\vee": "or"}  # also a minimum and a maximum


class Logic(ExpressionReader):
    def __init__(self, tokens: Sequence[TexToken], place: Place) -> None:
        super().__init__(tokens, place)
        self.integers: list[Expr] = []  # the variables said to lie in ℕ or ℤ

    def whole(self, *, is_assumption: bool = False) -> Expr:
        """Read a whole formula. A comma means "and", and `a, b > 0` is `a > 0 and b > 0`."""
        listed = [self.proposition()]
        while self._comma():
            listed.append(self.proposition())
        items = self._in_full(share_bounds(listed) if is_assumption else listed)
        self.accept(".", ",", ";")
        if self.peek().text:
            raise self.unexpected("an operator or a relation")
        for first, second in pairwise(items):
            _refuse_shared_bounds(first, second, is_assumption=is_assumption)
        if items[1:] and any(tree.is_infix(item, "=>", "<=>") for item in items):
            raise ambiguous("a comma beside an implication", r"use `\land`", items[1].place)
        whole = tree.infix("and", *items)
        stated = [
            p.operands[0] for p in tree.operands_of("and", whole) if isinstance(p, tree.Chain)
        ]
        for integer in self.integers:
            if not (is_assumption and any(integer is each for each in stated)):
                message = "say that a variable is an integer in an assumption of its own"
                raise InputError(message, integer.place)
        return whole

    def _in_full(self, listed: Sequence[Expr]) -> list[Expr]:
        """Give each bare name of a list the condition that comes after it."""
        items: list[Expr] = []
        waiting: list[Expr] = []
        for position, item in enumerate(listed, 1):
            if isinstance(item, tree.Name | tree.Index) and position < len(listed):
                waiting.append(item)
            else:
                items += [*(self._likewise(name, item) for name in waiting), item]
                waiting = []
        return items

    def _comma(self) -> bool:
        comma, digits = self.peek(), [self.peek(n) for n in range(1, 4)]
        is_grouping = all(is_digit(digit.text) and not digit.gap for digit in digits)
        if comma.text == "," and is_grouping and is_digit(self.tokens[self.position - 1].text):
            raise ambiguous(
                "a comma among digits", "write `1{,}000`, or a space after it", comma.place
            )
        return bool(self.peek(1).text and self.accept(",", ";"))

    def _likewise(self, name: Expr, model: Expr) -> Expr:
        """State of `name` what `model` states of its first variable: `b > 0` gives `a > 0`."""
        subjects = [
            node
            for node in tree.walk(model)
            if isinstance(node, tree.Name | tree.Index) and node.place == model.place
        ]
        subject = subjects[0] if subjects else None
        if any(subject is each for each in self.integers):
            self.integers.append(name)
        match model:
            case tree.Chain(operands, relations) if any(subject is each for each in operands):
                changed = tuple(name if each is subject else each for each in operands)
                return tree.Chain(changed, relations, place=name.place)
            case tree.Binary("in", member, members) if member is subject:
                return tree.infix("in", name, members)
        raise ambiguous("this list", "state each condition in full", name.place)

    def proposition(self) -> Expr:
        left = self._connected()
        if not (arrow := self.accept("=>", "<=>")):
            return left
        whole = tree.infix(arrow.text, left, self._connected())
        if self.peek().text in ("=>", "<=>"):
            raise ambiguous("a second arrow", "use brackets", self.peek().place)
        return whole

    def _connected(self) -> Expr:
        parts, words = [self._negation()], set()
        while True:
            sign = self.peek()
            if not (word := self._connective()):
                break
            words.add(word)
            parts.append(self._negation())
            if sign.text in LATTICE and _may_be_extreme(sign.text, *parts[-2:]):
                advice = r"write `\land` or `\lor`, or else `\min` or `\max`"
                raise ambiguous(f"`{sign.text}` here", advice, sign.place)
        if len(words) > 1:
            raise ambiguous("a mixture of `and` and `or`", "use brackets", parts[0].place)
        return tree.infix(words.pop(), *parts) if words else parts[0]

    def _connective(self) -> str | None:
        if self.peek().text in WORDS and (word := self.argument_text(1))[0] in ("and", "or"):
            self.position = word[1]
            return word[0]
        token = self.accept("and", "or", *LATTICE)
        return LATTICE.get(token.text, token.text) if token else None

    def _negation(self) -> Expr:
        if token := self.accept("not"):
            return tree.Unary("not", self._chain(), place=token.place)
        return self._chain()

    def _chain(self) -> Expr:
        operands, relations = [self.sum()], []
        if self.accept("in"):
            return self._membership(operands[0])
        while relation := self.accept(*RELATIONS):
            relations.append(relation.text)
            operands.append(self.sum())
        if not relations:
            return operands[0]
        return tree.Chain(tuple(operands), tuple(relations), place=operands[0].place)

    def _membership(self, member: Expr) -> Expr:
        place = member.place
        if self.accept(r"\mathbb"):
            letter, self.position = self.argument_text()
            if letter not in ("N", "Z", "R") or self.peek().text in ("_", "^"):
                raise ambiguous("this set", "say what it is by an inequality", place)
            if letter != "R":
                if not isinstance(member, tree.Name | tree.Index):
                    raise InputError("only a variable can be declared an integer", place)
                self.integers.append(member)
            other = tree.Numeral("0", place=place) if letter == "N" else member
            return tree.comparison(member, ">=" if letter == "N" else "=", other)
        if self.accept(r"\{"):
            elements = self._elements()
            self.expect(r"\}")
            return tree.infix("in", member, tree.SetLiteral(elements, place=place))
        if not (opener := self.accept("(", "[")):
            raise self.unexpected("an interval or a list of numbers")
        low = self._endpoint("-")
        self.expect(",")
        high = self._endpoint("+")
        if not (closer := self.accept(")", "]")):
            raise self.unexpected("the end of the interval")
        ends = [(low, opener.text == "["), (high, closer.text == "]")]
        relations = tuple("<=" if is_closed else "<" for end, is_closed in ends if end)
        operands = tuple(each for each in (low, member, high) if each)
        if not relations:
            return tree.comparison(member, "=", member)
        return tree.Chain(operands, relations, place=place)

    def _elements(self) -> tuple[Expr, ...]:
        elements: list[Expr] = []
        while not elements or self.accept(","):
            is_both = self.accept(r"\pm")
            elements.append(self._factor() if is_both else self.sum())
            if is_both:
                elements.insert(-1, tree.Unary("-", elements[-1], place=is_both.place))
        return tuple(elements)

    def _endpoint(self, sign: str) -> Expr | None:
        """Read one end of an interval, or give None for the infinity of this sign."""
        if self.ahead(2) == rf"{sign}\infty":
            self.position += 2
        elif not (sign == "+" and self.accept(r"\infty")):
            return self.sum()
        return None


def share_bounds(items: Sequence[Expr]) -> list[Expr]:
    """Read `0 < p, q < 1` in a list of assumptions as authors mean it: both lie between 0 and 1."""
    done: list[Expr] = []
    for item in items:
        start = len(done) - 1
        while start > 0 and isinstance(done[start], tree.Name | tree.Index):
            start -= 1
        match done[start:], item:
            case (
                [tree.Chain((low, tree.Name() | tree.Index() as first), (before,)), *between],
                tree.Chain((tree.Name() | tree.Index() as last, high), (after,)),
            ) if before[0] == after[0] in "<>" and first != last and _is_range(low, before, high):
                done[start:] = [
                    tree.Chain((low, name, high), (before, after), place=name.place)
                    for name in (first, *between, last)
                ]
            case _:
                done.append(item)
    return done


def _is_range(low: Expr, relation: str, high: Expr) -> bool:
    if isinstance(low, tree.Numeral) and isinstance(high, tree.Numeral):
        return low.value < high.value if relation[0] == "<" else low.value > high.value
    return not names_in(low, high)


def _may_be_one_chain(first: Expr, second: Expr) -> bool:
    """Whether two comparisons could be one chain, as `0 < a, b < 1` could."""
    match first, second:
        case tree.Chain((*_, a), (*_, before)), tree.Chain((b, *_), (after, *_)):
            is_one_way = {before[0], after[0]} - {"="} in ({"<"}, {">"})
            return is_one_way and a != b and bool(names_in(a) and names_in(b))
    return False


def _may_be_extreme(sign: str, first: Expr, second: Expr) -> bool:
    """Whether the wedge in `x < a \\wedge b < y` could be the minimum of a and b, not "and"."""
    if not (isinstance(first, tree.Chain) and isinstance(second, tree.Chain)):
        return False
    outer = (first.operands[0], second.operands[-1])
    is_conjunction = LATTICE[sign] == "and" and all(map(names_in, outer))
    is_senseless = not (names_in(first) and names_in(second))
    are_cases = len(names_in(first)) > 1 and names_in(first) == names_in(second)
    return is_senseless or (_may_be_one_chain(first, second) and not (is_conjunction or are_cases))


def _refuse_shared_bounds(first: Expr, second: Expr, *, is_assumption: bool) -> None:
    """Refuse `0 < a, b < 1`, which may bound each of a and b on one side or on both.

    The weaker reading of an assumption proves nothing false, so fewer of these are refused.
    """
    match first, second:
        case tree.Chain((low, a), (before,)), tree.Chain((b, high), (after,)):
            if before[0] != after[0] or not _may_be_one_chain(first, second):
                return
            are_names = all(isinstance(each, tree.Name | tree.Index) for each in (a, b))
            are_bounds = names_in(low, high).isdisjoint(names_in(a, b))
            if (are_bounds and not is_assumption) or (are_names and not isinstance(low, tree.Name)):
                raise ambiguous("this list", "state each variable's bounds in full", first.place)
