"""The arithmetic of a LaTeX formula: sums, implicit products, powers, brackets and functions."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import reduce
from itertools import count

from symbound.kernel.symbols import SUM
from symbound.readers.integrals import integral, interval
from symbound.readers.tex.brackets import BRACKETS, ends_group, is_one_bracket, outermost
from symbound.readers.tex.commands import (
    BRACED_FUNCTIONS,
    FENCES,
    LARGE_OPERATORS,
    NAMED_FUNCTIONS,
    POSTFIX_FUNCTIONS,
)
from symbound.readers.tex.cursor import WORDS, ambiguous, is_digit, starts_name
from symbound.readers.tex.differentials import INTEGRAL_SIGN, goes_on, split_integrand
from symbound.readers.tex.tokens import THIN, WIDE, TexToken, usual_spelling
from symbound.readers.tex.variables import VariableReader
from symbound.support.errors import InputError, Place
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.tree import Expr

MAX_NESTING = 100
_FUNCTIONS = [tex for tex, record in NAMED_FUNCTIONS.items() if record.symbol.arity == 1]
_SUFFIXES = ("^", *POSTFIX_FUNCTIONS)
_INDICATORS = (r"\mathbf", r"\mathbb", r"\mathds", r"\mathbbm")
_OPENERS = {*BRACKETS, *FENCES, *NAMED_FUNCTIONS, *BRACED_FUNCTIONS, *LARGE_OPERATORS}
_OPENERS |= {*_INDICATORS, "{", r"\frac", INTEGRAL_SIGN}
# Written bare in an integrand, these are functions. So are the others, if it lacks its variable.
BARE_FUNCTIONS = {*"fghFG", "phi", "varphi", "psi"}
_MAY_BE_FUNCTIONS = {*"uvwxyzpqrUVWXYZ", "rho", "theta", "xi"}
_ACCENTS = re.compile("hat|bar|tilde|star|'")
_SCALARS = (r"\sqrt", *_FUNCTIONS)
_DIFFERENTIAL = re.compile(r"(\\mathrm)?d(?!(\^\w)?[-+*/])")
_BY_VARIABLE = re.compile(r"(\\mathrm)?d(\w|\\[a-z]+)(_\\?\w+)?(\^\w)?")


class ExpressionReader(VariableReader, ABC):
    """Reads arithmetic. A subclass reads the statements that brackets may hold."""

    def __init__(self, tokens: Sequence[TexToken], place: Place) -> None:
        super().__init__(tokens, place)
        self.possible_functions: list[Expr] = []  # names that may apply to what follows them
        self.possible_transposes: list[tuple[Expr, Expr]] = []  # each base, with its `T`
        self._argument_start = -1  # of the last function that has no brackets
        self._nesting = 0
        self._in_bars = self._bar_before_factor = False

    @abstractmethod
    def proposition(self) -> Expr: ...

    def sum(self) -> Expr:
        total = self._product()
        while sign := self.accept("+", "-"):
            total = tree.infix(sign.text, total, self._product())
        return total

    def _starts_factor(self) -> bool:
        text = self.peek().text
        if text in WORDS and self.argument_text(1)[0] in ("and", "or"):
            return False
        if text == "|":
            return not self._in_bars
        return text in _OPENERS or starts_name(text) or self._starts_numeral()

    def _starts_numeral(self, ahead: int = 0) -> bool:
        return is_digit(self.peek(ahead + (self.peek(ahead).text == ".")).text)

    def _product(self) -> Expr:
        return multiplied(self._factors())

    def _factors(self) -> list[tuple[str, Expr]]:
        """Read the factors of a product, each with the sign that is written before it, if any."""
        factors = [("", self._signed())]
        while True:
            if sign := self.accept("*", "/"):
                factors.append((sign.text, self._signed()))
                if sign.text == "/" and (self._starts_factor() or self.peek().text == "/"):
                    raise ambiguous("what `/` divides by", r"use brackets or `\frac`", sign.place)
            elif self._starts_factor():
                factors.append(("", self._juxtaposed(factors[-1][1])))
            else:
                return factors

    def _juxtaposed(self, before: Expr) -> Expr:
        """The factor that follows `before` with no sign between them."""
        _, place, gap = self.peek()
        previous, start = self.tokens[self.position - 1].text, self.position
        braces = next(n for n in count() if self.peek(n).text != "{")
        text = self.peek(braces).text  # as it shows in print
        if gap == WIDE:
            raise ambiguous("a wide space", "it may end the formula, or be in a product", place)
        while isinstance(before, tree.Unary):
            before = before.operand
        was_bracketed = previous in BRACKETS.values()
        is_name = isinstance(before, tree.Name | tree.Index) and not was_bracketed
        is_numeral = isinstance(before, tree.Numeral) and not was_bracketed
        if text == "|" and self._bar_before_factor:
            raise ambiguous("the pairing of these `|`", r"write `\left|` and `\right|`", place)
        starts_numeral = self._starts_numeral(braces)
        self._bar_before_factor |= previous == "|" and text != "|"
        factor = self._factor()
        is_stacked = braces and not {r"\over", r"\choose"}.isdisjoint(self._texts(start))
        if starts_numeral and not is_stacked and (is_numeral or (is_name and not gap)):
            raise ambiguous("a numeral here", r"write `\cdot` before it, or a subscript", place)
        if is_numeral and (text == r"\frac" or is_stacked) and _is_plain_fraction(factor):
            raise ambiguous("a numeral before a fraction", r"write `+` or `\cdot`", place)
        head = _base(before)
        if isinstance(head, tree.Name | tree.Index) and not was_bracketed:
            if text in BRACKETS and gap != THIN and not is_stacked:
                self._note_bracket_after(head, factor, place)
            elif self._may_be_operator(head, is_set_apart=gap == THIN or text in _SCALARS):
                self.possible_functions.append(head)
        return factor

    def _texts(self, start: int) -> list[str]:
        """The texts of the tokens that were read since position `start`."""
        return [token.text for token in self.tokens[start : self.position]]

    def _note_bracket_after(self, head: Expr, factor: Expr, place: Place) -> None:
        """Refuse `f(x)`. `c(a + b)` is a product only if `c` is seen to be a number elsewhere."""
        if isinstance(_base(factor), tree.Name | tree.Numeral | tree.Index):
            raise function_or_product(place)
        self.possible_functions.append(head)

    def _signed(self) -> Expr:
        signs = []
        while sign := self.accept("-", "+"):
            signs.append(sign)
        operand = self._factor()
        for sign in reversed(signs):
            operand = tree.Unary("-", operand, place=sign.place) if sign.text == "-" else operand
        return operand

    def _factor(self) -> Expr:
        self.unbrace_name()
        text, place, _ = self.peek()
        self._nesting += 1
        if self._nesting > MAX_NESTING:
            raise InputError(f"this is nested too deeply: the limit is {MAX_NESTING} levels", place)
        base, exponent = self._name() if starts_name(text) else (self._atom(), None)
        if text in (r"\frac", *_FUNCTIONS) and self.peek().text in _SUFFIXES:
            advice = "put brackets round all that it applies to"
            raise ambiguous(f"`{self.peek().text}` after `{text}`", advice, self.peek().place)
        if exponent is None and self.peek().text in POSTFIX_FUNCTIONS:
            mark, after = self.take(), self.peek()
            if after.text == mark.text or (after.text == "=" and not after.gap):
                raise ambiguous(
                    f"`{mark.text}{after.text}`", r"write `\ne`, or use brackets", mark.place
                )
            base = tree.call(POSTFIX_FUNCTIONS[mark.text].name, base, place=place)
        if exponent is None and self.accept("^"):
            exponent = self._exponent(base)
        if exponent is not None:
            if self.peek().text in _SUFFIXES:
                raise ambiguous(f"`{self.peek().text}` after a power", "use brackets", place)
            is_euler = base == tree.Name("e")
            above = exponent.operand if isinstance(exponent, tree.Unary) else exponent
            if above == tree.Name("T") and not is_euler:
                self.possible_transposes.append((base, above))
            base = (
                tree.call("exp", exponent, place=place)
                if is_euler
                else tree.infix("^", base, exponent)
            )
        self._nesting -= 1
        return base

    def _enclosed(self, closer: str) -> Expr:
        return self._items(closer, several=False)[0]

    def _items(self, closer: str, *, several: bool) -> list[Expr]:
        outer = self._in_bars, self._bar_before_factor
        self._in_bars, self._bar_before_factor = closer == "|", False
        items = [self.sum() if closer == "|" else self.proposition()]
        while several and self.accept(","):
            items.append(self.sum())
        if closer == "}" and (infix := self.accept(r"\over", r"\choose")):
            top, bottom = items[0], self.sum()
            binomial = tree.call("binomial", top, bottom, place=top.place)
            items = [tree.infix("/", top, bottom) if infix.text == r"\over" else binomial]
        if self.peek().text == "," and not several:
            raise InputError(
                "a pair, or a function of several arguments, is not read", self.peek().place
            )
        self.expect(closer)
        self._in_bars, self._bar_before_factor = outer
        return items

    def _atom(self) -> Expr:
        if self._starts_numeral():
            return self.numeral()
        text, place, _ = self.peek()
        if text not in _OPENERS and text != "|":
            raise self.unexpected("a number, a variable or a known function")
        self.take()
        if text in BRACKETS:
            return self._enclosed(BRACKETS[text])
        if text in FENCES or text == "|":
            closer, name = (
                (FENCES[text].latex[1], FENCES[text].name) if text != "|" else (text, "abs")
            )
            inner = self._enclosed(closer)
            is_abs = isinstance(inner, tree.Apply) and inner.function == tree.Name("abs")
            if text == "|" and is_abs:
                raise ambiguous("a double bar", "a norm is not read; for a number use one", place)
            return tree.call(name, inner, place=place)
        if text == "{":
            return self._group(place)
        if text == r"\frac":
            top, end = self.argument_text()
            if _DIFFERENTIAL.match(top) and _BY_VARIABLE.fullmatch(
                self.argument_text(end - self.position)[0]
            ):
                raise ambiguous("this fraction", r"for no derivative, write `d \cdot x`", place)
            return tree.Binary("/", self._argument(), self._last_argument(), place=place)
        if text == r"\sqrt" and self.accept("["):
            power = tree.infix("/", tree.Numeral("1", place=place), self._enclosed("]"))
            return tree.infix("^", self._last_argument(), power)
        if record := BRACED_FUNCTIONS.get(text):
            first = [self._argument() for _ in range(record.symbol.arity - 1)]
            return tree.call(record.name, *first, self._last_argument(), place=place)
        if text == INTEGRAL_SIGN:
            return integral(*self.integral_parts(place))
        if text in LARGE_OPERATORS:
            return self._large(text, place)
        return self._function(text, place) if text in _FUNCTIONS else self._listed(text, place)

    def _group(self, place: Place) -> Expr:
        """Read a group in braces. They do not show in print, so they must not act as brackets."""
        start, inner = self.position, self._enclosed("}")
        texts = self._texts(start)[:-1]
        is_compound = isinstance(inner, tree.Binary | tree.Unary | tree.Binder) and not (
            r"\over" in outermost(texts) or (texts[0] == r"\frac" and ends_group(texts))
        )
        is_bracketed = texts[0] in BRACKETS and is_one_bracket(texts)
        is_call = texts[0] in _FUNCTIONS
        is_last_power = tree.is_infix(inner, "^") and self.peek().text not in _SUFFIXES
        if (is_compound or is_call) and not (is_bracketed or is_last_power):
            raise ambiguous("this group", "braces do not show in print; use brackets", place)
        return inner

    def _listed(self, command: str, place: Place) -> Expr:
        """Read a function of a list, such as `\\max(a, b)`, or an indicator."""
        if command in _INDICATORS:
            written, self.position = self.argument_text()
            if written != "1":
                raise InputError(f"`{command}{{{written[:20]}}}` is not a scalar", place)
        if not (opener := self.accept(*BRACKETS)):
            raise self.unexpected("a list in brackets")
        items = self._items(BRACKETS[opener.text], several=command in NAMED_FUNCTIONS)
        if command in _INDICATORS:
            return tree.call("ind", items[0], place=place)
        if len(items) == 1:
            raise InputError(f"`{command}` needs two numbers or more", place)
        return tree.call_of(NAMED_FUNCTIONS[command], items, place)

    def _function(self, command: str, place: Place) -> Expr:
        base = self._argument() if command == r"\log" and self.accept("_") else None
        power = self._argument() if self.accept("^") else None
        if base or power:
            self._refuse_split_numeral(self.position)
        if power and not isinstance(power, tree.Numeral):
            raise ambiguous(f"this power of `{command}`", "put brackets round the whole", place)
        if opener := self.accept(*BRACKETS):
            argument = self._enclosed(BRACKETS[opener.text])
        else:
            start, is_braced = self.position, self.peek().text == "{"
            self._argument_start = start
            argument = self._last_argument() if is_braced else self._factor()
            signs = outermost(self._texts(start)[1:-1]) if is_braced else []
            is_sum = {r"\over", r"\choose"}.isdisjoint(signs) and not {"+", "-"}.isdisjoint(
                signs[1:]
            )
            is_next = self.peek().text in _FUNCTIONS
            if is_sum or (self._starts_factor() and not is_next) or self.peek().text == "/":
                raise ambiguous(f"the argument of `{command}`", "put it in brackets", place)
        value = tree.call(NAMED_FUNCTIONS[command].name, argument, place=place)
        value = tree.infix("/", value, tree.call("ln", base, place=place)) if base else value
        return tree.infix("^", value, power) if power else value

    def _limit(self, *infinities: str) -> Expr | None:
        """Read an end of a sum or an integral. It is None if it is spelt as one of these."""
        written, end = self.argument_text()
        if written in infinities:
            self.position = end
            return None
        text = self.peek().text
        if text == r"\frac":  # TeX takes its arguments along
            return self._atom()
        if text.startswith("\\") and not starts_name(text):
            raise self.unexpected("an argument in braces")
        return self._last_argument()

    def integral_parts(self, place: Place) -> tuple[str, Expr | None, Expr | None, Expr]:
        """Read what follows an integral sign. Give the variable, the ends and the integrand."""
        ends: dict[str, Expr | None] = {}
        if self.peek().text == "_" and (below := self.argument_text(1))[0] == r"\mathbbR":
            self.position, ends = below[1], {"_": None, "^": None}
        named = ""
        while script := self.accept(*{"_", "^"} - ends.keys()):
            if script.text == "_" and (self.peek().text, self.peek(2).text) == ("{", "="):
                named, at = self.peek(1).text, self.position  # as in `\int_{t=0}^1`
                self.tokens = [*self.tokens[: at + 1], *self.tokens[at + 3 :]]
            infinities = [r"-\infty"] if script.text == "_" else [r"\infty", r"+\infty"]
            ends[script.text] = self._limit(*infinities)
        if len(ends) < 2:
            raise InputError(r"an integral is read only as `\int_a^b ... \, dx`", place)
        tokens, start = self.tokens, self.position
        variable, inside, end = split_integrand(tokens, start)
        if named not in ("", variable.text):
            raise ambiguous("this integral", "its lower end and its differential disagree", place)
        closer = TexToken("}", variable.place)
        self.tokens = [variable, inside[0]._replace(gap=" "), *inside[1:], closer, tokens[-1]]
        try:
            self.position = 0
            name, written = self.stem()
            self.spellings.append((name, written, variable.place))
            body = self._enclosed("}")
        finally:
            self.tokens, self.position = tokens, end
        is_bare = end - start <= 5 and body == tree.Numeral("1")
        if (is_bare and self._starts_factor()) or goes_on(tokens, end, variable):
            raise ambiguous("this integral", "put its integrand before the differential", place)
        nodes = list(tree.walk(body))
        heads = {id(node.function) for node in nodes if isinstance(node, tree.Apply)}
        for node in nodes:  # `f_n` is as bare as `f`, but `f_n(x)` and `f_x` are not
            if isinstance(node, tree.Index) and (id(node) in heads or name in tree.names_in(node)):
                heads.add(id(node.sequence))
        bare = {
            node.name for node in nodes if isinstance(node, tree.Name) and id(node) not in heads
        }
        doubted = BARE_FUNCTIONS | (set() if name in tree.names_in(body) else _MAY_BE_FUNCTIONS)
        free = bare - {name} - {n for node in nodes for n in tree.bound_by(node)}
        if hidden := {n for n in free if _ACCENTS.sub("", n) in doubted or n.startswith("dot")}:
            advice = "if it is a function, write its argument; else use another letter"
            raise ambiguous(f"`{min(hidden)}` in an integrand", advice, place)
        return name, ends["_"], ends["^"], body

    def _large(self, command: str, place: Place) -> Expr:
        record, start = LARGE_OPERATORS[command], self.position - 1
        is_operand = start == self._argument_start or self.tokens[start - 1].text == "/"
        is_limited = self.accept("_") and self.accept("{") and starts_name(self.peek().text)
        name = self.stem()[0] if is_limited else ""
        if name in ("e", "pi"):
            raise ambiguous(f"`{name}` as an index", "it is also a constant; use another", place)
        low = self._enclosed("}") if name and self.accept("=") else None
        if low is None or not self.accept("^"):
            raise InputError(f"`{command}` is read only as `{command}_{{i=a}}^{{b}}`", place)
        high = self._limit(r"\infty", r"+\infty") if record.symbol is SUM else self._last_argument()
        binding = tree.Binding((name,), interval(low, high), place=place)
        earlier = len(self._label_atoms)
        factors = self._factors()
        for atom, where in self._label_atoms[earlier:]:
            if atom == name:
                advice = r"several indices are not read; put a word in `\mathrm`"
                raise ambiguous("this subscript", advice, where)
        # Where a sum ends makes no difference to a product that it stands in.
        if record.symbol is not SUM or is_operand:
            _refuse_loose_end(command, name, factors)
        return tree.Binder(record.name, (binding,), multiplied(factors), place=place)


def _base(factor: Expr) -> Expr:
    return factor.left if tree.is_infix(factor, "^") else factor


def multiplied(factors: Sequence[tuple[str, Expr]]) -> Expr:
    return reduce(lambda left, f: tree.infix(f[0] or "*", left, f[1]), factors[1:], factors[0][1])


def _refuse_loose_end(command: str, index: str, factors: Sequence[tuple[str, Expr]]) -> None:
    """Refuse last factors that lack the index and are set apart: they may lie outside the body."""
    for sign, factor in reversed(factors[1:]):
        if any(use.name == index for use in tree.free_uses(factor, frozenset(), {})):
            return
        if sign or isinstance(factor, tree.Binder):
            advice = "put brackets round the operator, or round what it applies to"
            raise ambiguous(f"where this `{command}` ends", advice, factor.place)


def is_known(command: str) -> bool:
    """Whether the reader already has a meaning for this command."""
    return command in _OPENERS or starts_name(command) or usual_spelling(command) != command


def function_or_product(place: Place) -> InputError:
    advice = r"it may be a function, which is not read; for a product write `\cdot`"
    return ambiguous("a name before a bracket or a factor", advice, place)


def _is_plain_fraction(expr: Expr) -> bool:
    match expr:
        case tree.Binary("/", tree.Numeral(), tree.Numeral()):
            return True
    return False
