"""The structure of LaTeX mathematics, as TeX sees it: atoms, with arguments and scripts.

Parsing is also the guard on users' mathematics: it accepts only the commands of vocabulary.py,
and only where TeX would, so that what passes can neither run anything nor break the document.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from symbound.render.formulas import vocabulary as v
from symbound.support.errors import InputError, Place

MAX_NESTING = 40  # of users' mathematics; TeX itself stops at 255 groups
MAX_LENGTH = 5000

_TOKEN = re.compile(
    r"\s*(\\(?:begin|end)\{[a-zA-Z]*\}|\\operatorname\*|\\[a-zA-Z]+|\\.|#[A-Za-z][A-Za-z0-9]*|#[1-9]|\S|$)",
    re.DOTALL,
)
_WORDS = re.compile(r"\s*\{((?:[-A-Za-z0-9 .,;:!?'`()\[\]/+=*@]|\\[%&#_ ,])*)\}")
_PLAIN = re.compile(r"[A-Za-z0-9.,;!?/|]")
_OPERATOR_HEADS = v.LARGE | v.FUNCTIONS | {r"\mathop", r"\operatorname", r"\operatorname*"}


@dataclass
class Atom:
    """`head` is a character, a command, a `#slot`, or "{" for a group. It spans `start:end`."""

    head: str
    start: int
    end: int = 0
    arguments: list[list[Atom]] = field(default_factory=list)
    scripts: dict[str, list[Atom]] = field(default_factory=dict)  # under "_" and "^"
    text: str = ""  # the words of a \text, or the delimiter of a \big

    @property
    def bracket_step(self) -> int:
        """1 if it opens a bracket, -1 if it closes one."""
        if self.head in v.SIZED:
            return {"l": 1, "r": -1}.get(self.head[-1], 0)
        return (self.head in v.OPENING) - (self.head in v.CLOSING)


def parse(tex: str) -> list[Atom]:
    """Parse mathematics that symbound wrote, or that has passed `checked_math`."""
    return _MathParser(tex, None, slots=True, max_nesting=None).row("")


def checked_math(text: str, place: Place | None, *, slots: bool = False) -> str:
    """Check a user's mathematics, and give it on one line. `slots` allows a template's `#x`."""
    if len(text) > MAX_LENGTH:
        raise InputError(f"this formula is too long: the limit is {MAX_LENGTH} characters", place)
    tex = "".join(f"{v.UNICODE[c]} " if c in v.UNICODE else c for c in text)
    tex = " ".join(re.sub(r"(\\\\)|\\\s", lambda m: m[1] or "~", tex).split())
    _MathParser(tex, place, slots=slots, max_nesting=MAX_NESTING).row("")
    return tex


class _MathParser:
    def __init__(
        self, tex: str, place: Place | None, *, slots: bool, max_nesting: int | None
    ) -> None:
        self.tex, self.place, self.slots, self.max_nesting = tex, place, slots, max_nesting
        self.position = self.nesting = 0

    def refuse(self, reason: str) -> InputError:
        shown = self.tex if len(self.tex) <= 60 else f"{self.tex[:57]}..."
        shown = "".join(c if c.isprintable() else "?" for c in shown)
        return InputError(f"in the formula `{shown}`, {reason}", self.place)

    def peek(self) -> str:
        match = _TOKEN.match(self.tex, self.position)
        assert match
        return match[1]

    def take(self) -> str:
        match = _TOKEN.match(self.tex, self.position)
        assert match
        self.position = match.end()
        return match[1]

    def row(self, closer: str, separators: tuple[str, ...] = ()) -> list[Atom]:
        """Atoms up to `closer`, which is consumed."""
        atoms: list[Atom] = []
        columns = 1
        while (token := self.peek()) != closer:
            if token in separators:
                self.take()
                atoms.append(Atom(token, self.position - len(token), self.position))
                columns = columns + 1 if token == "&" else 1
                if columns > (2 if closer == r"\end{cases}" else 10):
                    raise self.refuse("a row has too many `&`")
                if token != "&" and self.peek() in ("[", "*"):
                    raise self.refuse(r"`\\` takes no option")
            elif not token:
                raise self.refuse(f"a `{closer}` is missing")
            else:
                atoms.append(self.scripted(closer))
        self.take()
        return atoms

    def scripted(self, closer: str) -> Atom:
        is_bare = self.peek() in ("_", "^", "'")
        atom = Atom("", self.position) if is_bare else self.nucleus(closer)
        if atom.head in _OPERATOR_HEADS and self.peek() in (r"\limits", r"\nolimits"):
            self.take()
        after_prime = False
        while (token := self.peek()) in ("_", "^", "'"):
            self.take()
            if token == "^" and self.tex.startswith("^", self.position):
                raise self.refuse("`^^` is not allowed")
            side = "_" if token == "_" else "^"
            if side in atom.scripts and not (after_prime and side == "^"):
                raise self.refuse(f"a symbol has two `{side}`; put braces round the first")
            # TeX joins a prime only to what follows it with no space between.
            after_prime = token == "'" and not self.tex.startswith(" ", self.position)
            script = [Atom(".", self.position)] if token == "'" else self.argument(token)
            atom.scripts.setdefault(side, []).extend(script)
        atom.end = self.position
        return atom

    def argument(self, owner: str) -> list[Atom]:
        token = self.peek()
        if token == "{":
            return self.nucleus("", (r"\\",) if owner == r"\substack" else ()).arguments[0]
        is_symbol = token in v.SYMBOLS | v.OPERATORS - {r"\bmod"} and "dots" not in token
        is_styled = owner in "_^" and token in v.FONTS - {r"\boldsymbol"} | {r"\text", r"\frac"}
        if is_styled or is_symbol or _PLAIN.fullmatch(token) or token.startswith("#"):
            if token == r"\colon":
                raise self.refuse(f"put braces round what follows `{owner}`")
            return [self.nucleus("")]
        raise self.refuse(f"`{owner}` needs an argument in braces")

    def nucleus(self, closer: str, separators: tuple[str, ...] = ()) -> Atom:
        head = self.take()
        atom = Atom(head, self.position - len(head))
        self.nesting += 1
        if self.max_nesting and self.nesting > self.max_nesting:
            raise self.refuse(f"the nesting is too deep: the limit is {self.max_nesting}")
        if head == "{":
            atom.arguments = [self.row("}", separators)]
        elif head == r"\left":
            atom.text = self.delimiter(head)
            atom.arguments = [self.row(r"\right")]
            self.delimiter(r"\right")
        elif head in v.SIZED or (head == r"\middle" and closer == r"\right"):
            atom.text = self.delimiter(head)
        elif head.startswith(r"\begin{") and head[7:-1] in v.ENVIRONMENTS:
            atom.arguments = [self.row(rf"\end{head[6:]}", ("&", r"\\"))]
        elif head in v.TEXTS:
            atom.text = self.words(head)
        elif head in v.ARITY:
            if head == r"\sqrt" and self.peek() == "[":
                self.take()
                if any(each.head in v.SIZED or each.head == r"\left" for each in self.row("]")):
                    raise self.refuse("the index of a root is too involved")
            atom.arguments = [self.argument(head) for _ in range(v.ARITY[head])]
        elif not (_PLAIN.fullmatch(head) or (self.slots and head[0] == "#" and head[1:])):
            raise self.refuse(_why_not(head))
        self.nesting -= 1
        atom.end = self.position
        return atom

    def delimiter(self, owner: str) -> str:
        if (token := self.take()) not in v.DELIMITERS:
            raise self.refuse(f"`{owner}` needs a bracket after it")
        return token

    def words(self, owner: str) -> str:
        if not (match := _WORDS.match(self.tex, self.position)):
            raise self.refuse(f"`{owner}` takes plain words in braces")
        self.position = match.end()
        return match[1]


def _why_not(token: str) -> str:
    if token in ("}", r"\right", r"\middle") or token.startswith(r"\end{"):
        return f"`{token}` closes nothing"
    if token[0] in "%&#$":
        return f"`{token[0]}` is not allowed; write `\\{token[0]}` for the character"
    if not token.isprintable():
        return f"the character U+{ord(token[-1]):04X} is not allowed"
    return f"`{token[:40]}` is not allowed: only standard mathematical symbols are"
