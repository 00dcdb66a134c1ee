"""Names with their scripts and arguments, and what is only an unknown function of its names."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import pairwise

from symbound.readers.tex.brackets import BRACKETS
from symbound.readers.tex.commands import ARGUMENT_COUNTS, LARGE_OPERATORS
from symbound.readers.tex.cursor import (
    FONTS,
    GREEK,
    WORDS,
    ambiguous,
    is_digit,
    is_plain_name,
    starts_name,
)
from symbound.readers.tex.expressions import is_known
from symbound.readers.tex.notation import marks
from symbound.readers.tex.notation.marks import mark
from symbound.readers.tex.relations import RELATIONS, Logic
from symbound.readers.tex.tokens import THIN, TexToken, commands, group_end, spelling
from symbound.support.errors import InputError, Place
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.tree import Expr
from symbound.terms.constructors import BUILT_IN_NAMES

_DRESSINGS = {*WORDS, *FONTS, *commands("mathcal mathfrak mathscr hat bar tilde")}
OPENERS = {"{", *BRACKETS, *commands("langle lvert lVert lfloor lceil begin")}
CLOSERS = {"}", *BRACKETS.values(), *commands("rangle rvert rVert rfloor rceil end")}
DOTS = commands("dots ldots cdots dotsb dotsc")
# These take in all that follows them, and are not analysed.
REACHING = commands("lim limsup liminf int iint oint arg argmin argmax bigoplus bigotimes")
NAMED = commands("sin cos tan det dim ker deg arcsin arccos arctan gcd lg")
_HARMLESS = {*DOTS, *REACHING, *NAMED, *FONTS, *OPENERS, *CLOSERS, r"\\", r"\|", r"\#"}
_HARMLESS |= {*commands("circ odot otimes oplus partial nabla top intercal infty star prime mid")}
_HARMLESS |= {*commands("cup cap setminus sim to sup inf Pr over choose perp dagger emptyset")}
_HARMLESS |= {*commands("forall exists subset subseteq colon vdots ddots bigcup bigcap notin")}
_HARMLESS |= {*commands("rightarrow mapsto substack wedge vee bullet succeq preceq backslash")}
_HARMLESS |= {*commands("pm vrule hline angle longmapsto makebox star ell sharp")}
_NEVER_IN_A_TERM = {*commands("pm mp cup cap setminus oplus wedge vee mid"), ":", ";", "!", "."}
_TRANSPOSE = re.compile(r"\\top|\\intercal|\\(math|text)[a-z]*(T|\\top)")
# In these places `e` is a name, such as that of an edge, and not the constant.
_NAMED_E = re.compile(r"_ (\{ )?e (?![\^_])|(?<!\\ln )(?<!\\log )(?<![=<>+*/-] )\( e \)")
# And in these `\pi` is a policy or a prior.
_NAMED_PI = re.compile(r"(?<!\be )[_^] (\{ )?(\\(hat|bar|tilde) (\{ )?)?\\pi |\\pi in ")
_POLICY = re.compile(r"(\\(hat|bar|tilde))?\\pi(['_^].*)?")
_INCREMENTED = re.compile(
    r"[fpsuvwxyz]|\\(theta|alpha|beta|lambda)|(\\(hat|bar|tilde)\{?(\\theta|[uvwxyz]))|\\(mathbf|bm|boldsymbol)"
)
_NOT_SQUARED = re.compile(r"(bf)?([fghxyzA-Z]|grad.*|hess.*)")  # the 2 of `f^2(x)` may be no power
_LABEL = re.compile(
    r"(\\(math(rm|it|sf|tt)|text[a-z]*|operatorname))+([A-Za-z][A-Za-z0-9.-]*|0-1)|\\m(in|ax)|0-1|[+-]"
    r"|(\+|\\dagger)/2|\\\||\*\*"
)
_WORD_ABOVE = re.compile(r"((?![KNT])[A-Z]){2,}|opt|new|old|ref|true|best|emp|avg")
FONT = r"(?:\\(?:math[a-z]+|text[a-z]*|operatorname|bm|boldsymbol)\*?)"
Tokens = Sequence[TexToken]


def closing(tokens: Sequence[TexToken], start: int) -> int:
    """The position of what closes the bracket at `start`, or of the last token."""
    depth = 0
    for position in range(start, len(tokens)):
        depth += (tokens[position].text in OPENERS) - (tokens[position].text in CLOSERS)
        if depth <= 0:
            return position
    return len(tokens) - 1


def outer_positions(tokens: Sequence[TexToken]) -> list[int]:
    """The positions of the tokens that stand in no bracket, and of the brackets that open there."""
    found, position = [], 0
    while position < len(tokens):
        found.append(position)
        position = closing(tokens, position) + 1
    return found


def split_at(tokens: Tokens, *signs: str) -> list[Tokens]:
    cuts = [k for k in outer_positions(tokens) if tokens[k].text in signs]
    return [tokens[a + 1 : b] for a, b in zip([-1, *cuts], [*cuts, len(tokens)], strict=True)]


def _is_transpose(script: Sequence[TexToken]) -> bool:
    return spelling(script) == "T" or bool(_TRANSPOSE.fullmatch(spelling(script)))


def _word(written: str) -> str:
    """A label's spelling as part of a name."""
    plain = re.sub(
        r"\\(math(rm|it|sf)|text[a-z]{2}(?=[A-Z\\])|text(rm|up|sc)?|operatorname)", "", written
    )
    return re.sub(
        r"\W",
        "",
        {"+": "plus", r"\|": "parallel", "-": "minus", "+/2": "plus2"}.get(
            plain, plain.replace("*", "star")
        ),
    )


def _is_label(written: str, script: str) -> bool:
    """Whether a script is a word that belongs to the name, as in `x_{max}`, and is no index."""
    if script == "^":
        is_word = _LABEL.fullmatch(written) or _WORD_ABOVE.fullmatch(written)
        return bool(is_word) or written in (r"\perp", r"\dagger", r"\infty")
    is_word = _LABEL.fullmatch(written) or re.fullmatch(
        r"[A-Za-z]{3,}|KL|TV|\\infty|\\perp", written
    )
    return bool(is_word) and (
        _word(written) == "min" or not set(_word(written)) <= set("ijkntsxyz")
    )


def _decorated(name: str, written: str, script: str) -> str:
    """The name with this prime, star or label. Any other script leaves it as it is."""
    if written in ("'", r"\prime", r"\prime\prime"):
        return name + "'" * max(1, written.count("p"))
    if written in ("*", r"\star"):
        return re.sub("('*)$", r"star\1" if script == "^" else r"_star\1", name, count=1)
    is_power = script == "^" and (_TRANSPOSE.fullmatch(written) or name == "e")
    if not is_power and _is_label(written, script):
        return re.sub("('*)$", rf"_{'up' * (script == '^')}{_word(written)}\1", name, count=1)
    return name


def _arguments_in(tokens: Tokens) -> list[Tokens]:
    """Those of a divergence are parted by a double bar."""
    listed, pieces = split_at(tokens, ",", ";"), split_at(tokens, r"\|", "|")
    bars = "".join(tokens[k].text for k in outer_positions(tokens) if "|" in tokens[k].text)
    is_double = (bars == r"\|" or (bars == "||" and not pieces[1])) and not listed[1:]
    return [pieces[0], pieces[-1]] if is_double and pieces[0] and pieces[-1] else listed


class AtomReader(Logic):
    """Reads every bracket after a name as arguments. `Kinds` later makes some of them factors."""

    def __init__(self, tokens: Sequence[TexToken], place: Place) -> None:
        super().__init__(tokens, place)
        self.doubts: list[InputError] = []  # why each unknown term could not be analysed
        self.enclosing: frozenset[str] = frozenset()  # what the sums around this place run over
        self.absorbed: dict[str, set[str]] = {}  # parts of names, with the letters that spell them

    @cached_property
    def own_constants(self) -> set[str]:
        """Those of `e` and `pi` that this formula uses as names."""
        written = " ".join(token.text for token in self.tokens)
        is_policy = _NAMED_PI.search(written) and not re.search(r"\\int|\d \\pi", written)
        return {
            name for name, is_own in (("e", _NAMED_E.search(written)), ("pi", is_policy)) if is_own
        }

    def read_apart(self, tokens: Sequence[TexToken]) -> Expr:
        reader = type(self)(tokens, self.peek().place)
        reader._nesting, reader.absorbed = self._nesting + 10, self.absorbed
        reader.own_constants, reader.enclosing = self.own_constants, self.enclosing
        expr = reader.proposition()
        if reader.peek().text:
            raise reader.unexpected("an operator or a relation")
        self.doubts += reader.doubts
        return expr

    def take_scripts(self) -> dict[str, Tokens]:
        scripts: dict[str, Tokens] = {}
        while script := self.accept("_", "^"):
            scripts[script.text] = self.take_argument()
        return scripts

    def take_argument(self) -> list[TexToken]:
        """Take what TeX would take as a script or an argument."""
        start, text = self.position, self.peek().text
        owed = ARGUMENT_COUNTS.get(text, int(text in _DRESSINGS))
        self.position += bool(owed)
        for _ in range(owed or 1):
            self.position = group_end(self.tokens[:-1], self.position)
        taken = self.tokens[start : self.position]
        return taken[1:-1] if taken[0].text == "{" else taken

    def unknown(self, tokens: Sequence[TexToken]) -> Expr:
        """An unknown function of the names in these tokens, if none is a strange symbol."""
        for text, place, _ in tokens:
            is_command = text[:1] == "\\" and not (is_known(text) or text in _HARMLESS)
            if is_command or not text.isascii():
                raise InputError(f"`{text[:40]}` is not a symbol that symbound knows", place)
        words = {
            k
            for at, token in enumerate(tokens[:-1])
            if token.text in (*WORDS, r"\begin", r"\end") and tokens[at + 1].text == "{"
            for k in range(at, closing(tokens, at + 1))
            if not any(t.text in "_^$" for t in tokens[at : closing(tokens, at + 1)])
        }
        letters = (t.text for k, t in enumerate(tokens) if k not in words and is_plain_name(t.text))
        names = [letter.lstrip("\\") for letter in letters]
        names += self._decorated_names(tokens)
        names += [f"{name}_" for name in sorted(self.own_constants) if name in names]
        written = "".join(
            " " * (before[:1] == "\\" and before[-1].isalpha() and text[0].isalpha()) + text
            for before, text in pairwise(["", *(token.text for token in tokens)])
        )
        # Each O(1) is another quantity, though all are spelt alike.
        if re.search(r"(\b[Oo]|Omega|Theta)\}*\(", written):
            written += f" at {tokens[0].place.line}:{tokens[0].place.column}"
        arguments = (tree.Name(name) for name in dict.fromkeys(names) if name not in ("e", "pi"))
        return tree.call(f"?{written}", *arguments, place=tokens[0].place)

    def _decorated_names(self, tokens: Sequence[TexToken]) -> Iterator[str]:
        """Yield the names such as `y'` and `\\hat y`, which are other names than their letters."""
        for start, (text, place, _) in enumerate(tokens):
            is_scripted = spelling(tokens[start + 1 : start + 2]) in ("'", "_", "^")
            is_bare = is_plain_name(text) and not (is_scripted or text.startswith(r"\var"))
            if is_bare or not (starts_name(text) or text in FONTS):
                continue
            reader = type(self)(tokens[start:], place)
            with suppress(InputError):
                name = reader.stem()[0]
                if text in WORDS and len(name) > 1:
                    continue
                yield name
                while (script := reader.accept("'", "_", "^")) and (
                    script.text == "'" or reader.peek().text
                ):
                    inner = reader.take_argument() if script.text != "'" else [script]
                    name = _decorated(name, spelling(inner), script.text)
                yield name

    def unknown_term(self, start: int, error: InputError) -> Expr:
        """Give up on the product that begins at `start`, and make it one unknown."""
        rest, bars = self.tokens[start:-1], 0
        end = len(rest)
        for position in outer_positions(rest):
            text, before = rest[position].text, rest[position - 1].text if position else "("
            if text in _NEVER_IN_A_TERM and before not in "^_":
                raise error
            if text == "|" and self._in_bars:
                raise error
            bars += text in ("|", r"\|")
            is_sign = text in ("+", "-") and before not in "^_(*/"
            if text in (*CLOSERS, *RELATIONS, ",", "in", "and", "or") or (
                is_sign and bars % 2 == 0
            ):
                end = position
                break
            if text in (*REACHING, *LARGE_OPERATORS, r"\sup", r"\inf", r"\max", r"\min"):
                self.position = start + position
                end = self.reach() - start
                break
        texts = [token.text for token in rest[:end]]
        depth = sum((text in OPENERS) - (text in CLOSERS) for text in texts)
        if (
            not end
            or depth
            or bars % 2
            or texts[-1] in "+-*/^_"
            or texts[0] in ("*", "/", "^", "_")
        ):
            raise error
        if any(text in DOTS for text in (texts[0], texts[-1])):
            raise error
        self.position = start + end
        self.doubts.append(error)
        # A sign stays inside, since what it applies to is not known.
        return self.unknown(rest[:end])

    def reach(self) -> int:
        """Where the formula or the bracket that is being read ends."""
        rest = self.tokens[self.position : -1]
        stops = (*CLOSERS, *RELATIONS, ",", "in", "=>", "<=>", *(["|"] if self._in_bars else []))
        ends = (k for k in outer_positions(rest) if rest[k].text in stops)
        return self.position + next(ends, len(rest))

    def starts_symbol(self) -> bool:
        text = self.peek().text
        return starts_name(text) or text in (*FONTS, *NAMED, r"\nabla")

    def stem(self) -> tuple[str, str]:
        text, place, _ = self.peek()
        if text in NAMED:
            return self.take().text[1:], text
        if text == r"\nabla":
            return self._gradient(), text
        if text == r"\Delta" and self._is_incremented():
            self.take()
            letter = self.stem()[0]
            self.absorbed["Delta" + letter] = {letter, "Delta"}
            return "Delta" + letter, text
        if is_plain_name(text):
            name, written = super().stem()
            return ("var" + name if text.startswith(r"\var") else name), written
        self._lift_scripts()
        self.take()
        inner = self.take_argument()
        is_word = re.fullmatch("[a-z]{3,}", spelling(inner)) and self.peek().text in ("(", "_")
        if (text in WORDS or is_word) and all(
            t.text.isalnum() or t.text in "-{}" or t.text in WORDS for t in inner
        ):
            name = _word(spelling(inner))
            if any(token.gap for token in inner[1:]):
                name = "_".join("".join(" " * bool(t.gap) + t.text for t in inner).split())
                name = re.sub(r"\W", "", name)
        elif [token.text for token in inner] in (["0"], ["1"]):
            name = "zeros" if inner[0].text == "0" else "ones"
        else:
            reader = type(self)(inner, place)
            reader.absorbed = self.absorbed
            reader.unbrace()
            name = reader.stem()[0] if reader.starts_symbol() else ""
            if any(token.text != "}" for token in reader.tokens[reader.position : -1]):
                name = ""
            elif name and text in (r"\hat", r"\bar", r"\tilde"):
                name += text[1:]
            elif name and text not in WORDS:
                name = FONTS.get(text, text.removeprefix(r"\math")) + name
        if not re.fullmatch(r"[A-Za-z]\w*", name):
            raise InputError(f"`{text}` is read only round one name", place)
        return name, name

    def _is_incremented(self) -> bool:
        """Whether the name after the next `\\Delta` makes one name with it."""
        following = [self.peek(k).text for k in range(1, 4)]
        spellings = ("".join(following[:count]) for count in (1, 2, 3))
        return self.peek(1).gap != THIN and any(map(_INCREMENTED.fullmatch, spellings))

    def unbrace(self) -> None:
        while self.accept("{"):
            pass

    def _gradient(self) -> str:
        place, name, variable = self.take().place, "grad", ""
        while script := self.accept("^", "_"):
            written = spelling(tokens := self.take_argument())
            if script.text == "_" and tokens:
                letters = marks.free_names(self.unknown(tokens))
                self.absorbed |= {f"{stem}{_word(written)}_": letters for stem in ("grad", "hess")}
            if script.text == "^" and written != "2":
                raise InputError("this derivative is not read", place)
            name, variable = ("hess", variable) if script.text == "^" else (name, _word(written))
        self.unbrace_name(always=True)
        if not self.starts_symbol() or self.peek().text == r"\mathbb":
            raise InputError("`\\nabla` is read only before a name", place)
        return f"{name}{variable}_{self.stem()[0]}"

    def symbol(self) -> Expr:
        """Read a name, with its scripts and its arguments."""
        place, name = self.peek().place, self.stem()[0]
        above: list[Expr] = []
        below: list[Expr] = []
        power: list[TexToken] = []
        while script := self.accept("'", "_", "^"):
            tokens = self.take_argument() if script.text != "'" else [script]
            written = spelling(tokens)
            self._refuse_split_numeral(self.position)
            if not tokens:
                continue
            if script.text == "^" and written[0] in "*'" and _is_transpose(tokens[1:]):
                name, tokens = _decorated(name, written[0], "^"), tokens[1:]
                written = spelling(tokens)
            if (decorated := _decorated(name, written, script.text)) != name:
                name, word = decorated, _word(written)
                if (written.isalpha() and word not in ("min", "max")) or len(word) == 1:
                    self.absorbed[f"_{'up' * (script.text == '^')}{word}"] = set(word)
            elif script.text == "^" and (_TRANSPOSE.fullmatch(written) or name == "e"):
                power = tokens
            elif script.text == "_":
                below += self._indices(tokens)
            elif tokens[0].text in "([" and closing(tokens, 0) == len(tokens) - 1:
                above += self._indices(tokens[1:-1])
            elif tokens[0].text == "(" and _is_transpose(tokens[closing(tokens, 0) + 1 :]):
                above += self._indices(tokens[1 : closing(tokens, 0)])
                power = tokens[closing(tokens, 0) + 1 :]
            elif "pi" in self.own_constants and _POLICY.fullmatch(written):
                above += self._indices(tokens)
            elif power:
                raise InputError("a double superscript is not read", script.place)
            else:
                power = tokens
        is_constant = name in ("e", "pi") and not (above or below)
        is_constant &= name == "e" or self.peek().text != "("
        is_constant &= name not in self.own_constants or (name == "e" and bool(power))
        name += "_up" * bool(above) + "_" * (name in BUILT_IN_NAMES and not is_constant)
        head: Expr = tree.Name(name, place=place)
        for index in (*above, *below):
            head = tree.Index(head, index, place=place)
        if is_constant and name == "e" and power and not _TRANSPOSE.fullmatch(spelling(power)):
            if "e" in self.own_constants:
                raise ambiguous(
                    "a power of `e`, which is also a name here,", r"write `\exp`", place
                )
            return tree.call("exp", self.read_apart(power), place=place)
        after = closing(self.tokens, self.position) + 1 if self.peek().text == "(" else 0
        has_power = power or (after and spelling(self.tokens[after : after + 1]) == "^")
        is_increment = any(name.startswith(each) for each in self.absorbed if each[:5] == "Delta")
        is_round = re.fullmatch(r"[kt]([-+]1)?", spelling(power))
        if is_increment and has_power and not (_is_transpose(power) or is_round):
            raise ambiguous("a power after `\\Delta`", "use brackets", place)
        raised = self.raised(head, power) if power else head
        is_call = self.peek().text == "(" and (
            self.peek().gap != THIN or (len(name) > 1 and name not in GREEK)
        )
        is_call |= self.peek().text == "[" and self.peek().gap != THIN
        if is_call and spelling(power) == "T":  # `w^T (x + y)` is no call, as `\phi^T(x)` may be
            inner = self.tokens[self.position + 1 : closing(self.tokens, self.position)]
            is_call = not any(t.text in ("+", "-", r"\sum", r"\frac") for t in inner)
        if is_call and spelling(self.tokens[after : after + 1]) == "_" and after:  # `c (u - v)_i`
            is_call = (
                name[0] in "fghF"
                or (len(name) > 1 and name not in GREEK)
                or not split_at(self.tokens[self.position + 1 : after - 1], "+", "-")[1:]
            )
        if is_constant or not is_call or marks.word_of(raised) == marks.TRANSPOSE:
            if name in ("tr", "Tr") and raised == tree.Name(name) and self._starts_factor():
                return tree.Apply(raised, (self._traced(),), place=place)
            if name == "det" and raised == tree.Name(name) and self.starts_symbol():
                matrix = self._factor()
                if not self._starts_factor() or self.peek().text == r"\det":
                    return tree.Apply(raised, (matrix,), place=place)
            if name in ("sin", "cos", "tan", "det", "tr", "Tr", "sgn", "sign", "dim", "diag", "lg"):
                raise InputError(f"the argument of `{name}` is not clear", place)
            return raised
        return self._applied(head, raised, power)

    def _traced(self) -> Expr:
        """What a trace without brackets takes in: the factors up to the next trace."""
        factors = [self._factor()]
        while self._starts_factor() and not re.match(r"(\\[a-z]+)*?\{*[Tt]r", self.ahead(5)):
            factors.append(self._juxtaposed(factors[-1]))
        if self.peek().text == "*":
            raise ambiguous("where this trace ends", "use brackets", self.peek().place)
        return tree.infix("*", *factors)

    def _applied(self, head: Expr, raised: Expr, power: Sequence[TexToken]) -> Expr:
        start, end = self.position, closing(self.tokens, self.position)
        if self.tokens[end].text != BRACKETS[self.peek().text]:
            raise self.unexpected("a bracket that is closed")
        inner, self.position = self.tokens[start + 1 : end], end + 1
        if inner and inner[0].text == "{" and closing(inner, 0) == len(inner) - 1:
            inner = inner[1:-1] if split_at(inner[1:-1], ",")[1:] else inner
        arguments = tuple(map(self._argument_or_unknown, _arguments_in(inner)))
        commas = len(arguments) - 1
        if re.fullmatch("(cal)?O(tilde)?|o|Omega|Theta", marks.head_of(head)) and not commas:
            label = f"{marks.head_of(head)} {head.place.line}:{head.place.column}"
            return mark(marks.ORDER, arguments[0], label=label)
        called: Expr = tree.Apply(head, arguments, place=head.place)
        if not power and (commas or self.peek().text != "^"):
            return called
        factor = arguments[0]
        is_square = spelling(power) == "2" and not _NOT_SQUARED.fullmatch(
            marks.family(marks.head_of(head))
        )
        is_square &= not re.search(r"\^1[(_]", spelling(self.tokens))  # `u^1(a)`, `u^2(a)`
        if is_square:
            called = self.raised(called, power)
        elif power:  # f^2(x) is not f(x)^2 for everyone, and f^{-1}(x) for nobody
            written = spelling(power)
            renamed = tree.Name(f"{marks.head_of(head)}_to_{_word(written.replace('-', 'minus'))}")
            extra = [tree.Name(n) for n in sorted(marks.free_names(self.read_apart(power)))]
            called = tree.Apply(renamed, (*extra, *marks.parts(head), *arguments), place=head.place)
        if self.accept("^"):
            outer = self.take_argument()
            called, factor = self.raised(called, outer), self.raised(factor, outer)
        return (
            called if commas else mark(marks.EITHER, head, called, tree.infix("*", raised, factor))
        )

    def _argument_or_unknown(self, tokens: Sequence[TexToken]) -> Expr:
        if not tokens:
            raise self.unexpected("an argument")
        is_bracket = tokens[0].text == "(" and closing(tokens, 0) == len(tokens) - 1
        if is_bracket and len(items := split_at(tokens[1:-1], ",")) > 1 and all(items):
            return mark(marks.TUPLE, *map(self._argument_or_unknown, items))
        try:
            return self.read_apart(tokens)
        except InputError as error:
            self.doubts.append(error)
            return self.unknown(tokens)

    def _indices(self, tokens: Sequence[TexToken]) -> list[Expr]:
        """Read `t+1` as one index, and `ij` or `i,j` as two."""
        texts = [token.text for token in tokens]
        if len(texts) > 1 and all(is_plain_name(text) or text == "1" for text in texts):
            return [self.read_apart([token]) for token in tokens]
        if len(texts) == 2 and is_plain_name(texts[0]) and is_digit(texts[1]):
            return [self.read_apart([token]) for token in tokens]
        return [self._argument_or_unknown(piece) for piece in split_at(tokens, ",")]

    def raised(self, base: Expr, script: Sequence[TexToken]) -> Expr:
        if _TRANSPOSE.fullmatch(spelling(script)):
            return mark(marks.TRANSPOSE, base)
        is_lower = all(name.islower() for name in marks.free_names(base))
        if spelling(script) == "+" and (is_lower or tree.is_infix(base, "-")):
            return tree.call("max", base, tree.Numeral("0"), place=base.place)
        if spelling(script) == r"\odot2":
            return mark(marks.ENTRYWISE, base, base)
        return tree.infix("^", base, self.read_apart(script))
