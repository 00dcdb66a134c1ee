"""The variables of a LaTeX formula, with their subscripts, superscripts and primes."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence

from symbound.readers.tex.brackets import is_one_bracket
from symbound.readers.tex.cursor import (
    WORDS,
    Cursor,
    ambiguous,
    is_digit,
    is_plain_name,
    starts_name,
)
from symbound.readers.tex.tokens import TexToken
from symbound.support.errors import Place
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.tree import Expr

_STARS = ("*", r"\star")
_USUAL_OPERATORS = {"e", "p", "pr", "d", "var", "cov", "sgn", "sign", "tr", "det", "erf", "relu"}
_USUAL_OPERATORS |= {"rad", "vc", "vcdim", "kl", "ent"}
# A word in \mathit is no label, since that is how a variable's name is typeset.
_LABEL_ABOVE = re.compile(r"0-?1|\\(?!mathit)\w+\{(?!e\})\w+\}")


class VariableReader(Cursor, ABC):
    """Every subscript is read as an index here; reading.py decides which are parts of names."""

    def __init__(self, tokens: Sequence[TexToken], place: Place) -> None:
        super().__init__(tokens, place)
        self.spellings: list[tuple[str, str, Place]] = []
        self.labels: dict[Place, str] = {}  # a plain subscript as part of a name
        self._label_atoms: list[tuple[str, Place]] = []  # of labels that may be several indices
        self._words: dict[Place, bool] = {}  # upright names, and whether they suggest an operator

    @abstractmethod
    def _enclosed(self, closer: str) -> Expr: ...

    def _exponent(self, base: Expr) -> Expr:
        place, texts = self.peek().place, []
        is_variable = isinstance(base, tree.Name | tree.Index) and base != tree.Name("e")
        if self.peek().text == "{" and self.peek(1).text in ("(", "[", "0", *WORDS):
            texts = [t.text for t in self.tokens[self.position + 1 : self.argument_text()[1] - 1]]
        written = "".join(texts)
        may_be_index = is_variable and not re.match(r".(-|1[-/]|\\frac)", written)
        if is_one_bracket(texts) and (may_be_index or re.fullmatch(r"\(\w+\)", written)):
            advice = "it may be an index; write a power without the brackets"
            raise ambiguous("an exponent in brackets", advice, place)
        if is_variable and (self.peek().text in WORDS or _LABEL_ABOVE.fullmatch(written)):
            raise ambiguous("this superscript", "it may be a label; make it a subscript", place)
        return self._last_argument()

    def _name(self) -> tuple[Expr, Expr | None]:
        """A variable, and its exponent if that comes before its subscript."""
        command, place, _ = self.peek()
        name, written = self.stem()
        if word := re.search(r"\\mathrm\{(\w+)", written):
            self._words[place] = command == r"\operatorname" or word[1].lower() in _USUAL_OPERATORS
        index = exponent = None
        while True:
            if self.accept("'"):
                name, written = f"{name}'", f"{written}'"
            elif index is None and self.accept("_"):
                index = self._subscript()
            elif exponent is not None or self.peek().text != "^":
                break
            elif (above := self.argument_text(1))[0] in (*_STARS, r"\prime"):
                self.position = above[1]
                suffix = "star" if above[0] in _STARS and not name.endswith("'") else "'"
                name, written = name + suffix, f"{written}^{above[0]}".replace(r"^\prime", "'")
            else:
                self.take()
                exponent = self._exponent(tree.Name(name))
        self.spellings.append((name, written.replace(r"\star", "*"), place))
        variable = tree.Name(name, place=place)
        return (variable if index is None else tree.Index(variable, index, place=place)), exponent

    def _may_be_operator(self, name: Expr, *, is_set_apart: bool) -> bool:
        """Whether the name is `E`, or upright as `tr` is, and so may apply to the next factor."""
        stem = name.sequence if isinstance(name, tree.Index) else name
        if stem in (tree.Name("E"), tree.Name("Ehat")):
            return True
        return name.place in self._words and (self._words[name.place] or not is_set_apart)

    def _subscript(self) -> Expr:
        place = self.peek().place
        written, end = self.argument_text()
        label = re.sub(r"\\(math(rm|it|sf)?|text(rm)?|var)?", "", written)
        is_word = re.fullmatch(r"\\[a-zA-Z]+|(\\(math|text)[a-z]*)?[A-Za-z0-9]+", written)
        atoms = [token.text for token in self.tokens[self.position : end] if token.text not in "{}"]
        is_list = len(atoms) > 1 and all(is_digit(a) or is_plain_name(a) for a in atoms)
        if is_list and atoms[0] == "1" and not is_digit(atoms[1]):
            raise ambiguous("a double subscript", "it is not read", place)
        is_multiple = is_list and is_digit(atoms[0]) and not is_digit(atoms[-1])
        if not (is_word or is_list) or not label or is_multiple:
            return self._last_argument()
        self._refuse_split_numeral(end)
        self.position, self.labels[place] = end, label
        if is_list and written not in ("min", "max"):
            self._label_atoms += [(re.sub(r"\\(var)?", "", atom), place) for atom in atoms]
        elif len(atoms) == 1 and is_plain_name(written):
            self.spellings.append((f"_{label}", written, place))
        return (tree.Numeral if label.isdigit() else tree.Name)(label, place=place)

    def _refuse_split_numeral(self, end: int) -> None:
        """Refuse `x^10`, which TeX reads as x¹ followed by 0."""
        last, after = self.tokens[end - 1], self.tokens[end]
        is_more = is_digit(after.text) or (
            after.text == "." and is_digit(self.tokens[end + 1].text)
        )
        if is_digit(last.text) and is_more and not after.gap:
            raise ambiguous("a numeral of several digits here", "put it in braces", last.place)

    def _argument(self) -> Expr:
        """What TeX takes as an argument: a group, or else one token."""
        text, place, _ = self.peek()
        if self.accept("{"):
            return self._enclosed("}")
        if is_digit(text):
            return tree.Numeral(self.take().text, place=place)
        if not starts_name(text):
            raise self.unexpected("an argument in braces")
        name, written = self.stem()
        self.spellings.append((name, written, place))
        return tree.Name(name, place=place)

    def _last_argument(self) -> Expr:
        argument = self._argument()
        self._refuse_split_numeral(self.position)
        return argument
