"""The small changes to a step's LaTeX that may turn a slip into what was meant."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from symbound.readers.tex.cursor import is_digit, is_plain_name
from symbound.readers.tex.documents.rows import WrittenStep, cleaned
from symbound.readers.tex.notation.atoms import closing, outer_positions
from symbound.readers.tex.tokens import TexToken, group_end, scan

_REVERSED = {"<=": r"\ge", ">=": r"\le", "<": ">", ">": "<"}
_WRITTEN = re.compile(r"\\[a-zA-Z]+|\\.|.")
_SIZE = re.compile(r"\\(left|[bB]igg?l?)\s*$")
_NORM_ENDS = (r"\|", r"\rVert")


@dataclass(frozen=True)
class Edit:
    """Each change puts some LaTeX in place of the tokens from a start to an end, or before them."""

    what: str
    changes: tuple[tuple[int, int, str], ...]


def tokens_of(step: WrittenStep) -> list[TexToken]:
    return [*step.left, step.relation, *step.right]


def edited(step: WrittenStep, edit: Edit) -> WrittenStep:
    tokens, middle = tokens_of(step), len(step.left)
    for start, end, text in sorted(edit.changes, reverse=True):
        new = [
            t._replace(place=tokens[min(start, len(tokens) - 1)].place)
            for t in cleaned(list(scan(f" {text}", "")))
        ]
        tokens[start:end] = new
        if end == start < len(tokens) - len(new):
            tokens[start + len(new)] = tokens[start + len(new)]._replace(gap=",")
        middle += len(new) - (end - start) if start < len(step.left) else 0
    return replace(step, left=tokens[:middle], relation=tokens[middle], right=tokens[middle + 1 :])


def in_source(step: WrittenStep, edit: Edit, lines: Sequence[str]) -> str | None:
    """The author's own lines with the edit made, unless it falls inside a macro."""
    tokens, changed = tokens_of(step), dict[int, str]()
    for start, end, text in sorted(edit.changes, reverse=True):
        first, last = tokens[start].place, tokens[max(start, end - 1)].place
        line = changed.get(first.line, lines[first.line - 1])
        left, written = first.column - 1, _WRITTEN.match(line, last.column - 1)
        spots = [(token.place.line, token.place.column) for token in tokens]
        is_shared = spots[start] in spots[:start] or (end > start and spots[end - 1] in spots[end:])
        if is_shared or not written or first.line != last.line or last.column < first.column:
            return None
        size = _SIZE.search(line[:left])
        left, right = size.start() if size else left, written.end()
        if end == start:
            changed[first.line] = f"{line[:left]}{text} {line[left:]}"
        else:
            gap = " " * bool(
                re.search(r"\\[a-zA-Z]+$", line[:left] + text) and line[right : right + 1].isalpha()
            )
            changed[first.line] = line[:left] + text + gap + line[right:]
    joined = " ".join(re.sub(r"(?<!\\)%.*|\\\\\s*$|&", "", changed[k]) for k in sorted(changed))
    return " ".join(joined.split())


def edits_of(step: WrittenStep) -> Iterator[Edit]:
    """Yield the edits, the likeliest first. Those of the right side come before the left's."""
    tokens, middle = tokens_of(step), len(step.left)
    sides = (range(middle + 1, len(tokens)), range(middle))
    scripts = {
        k
        for at, t in enumerate(tokens[:-1])
        if t.text == "_"
        for k in range(at, group_end(tokens, at + 1))
    }
    for side in sides:
        for propose in (_of_numbers, _of_signs, _of_factors, _of_powers, _of_names):
            yield from propose(tokens, [k for k in side if k not in scripts])
    if step.relation.text in _REVERSED:
        yield Edit("the direction", ((middle, middle + 1, _REVERSED[step.relation.text]),))


def _one(what: str, start: int, end: int, text: str) -> Edit:
    return Edit(what, ((start, end, text),))


def _text(tokens: Sequence[TexToken], position: int) -> str:
    return tokens[position].text if 0 <= position < len(tokens) else ""


def _of_numbers(tokens: Sequence[TexToken], side: Sequence[int]) -> Iterator[Edit]:
    for start in side:
        is_bare = (
            r"\frac" in (_text(tokens, start - 1), _text(tokens, start - 2))
            and _text(tokens, start - 1) != "{"
        )
        is_bare |= _text(tokens, start - 1) == "^"
        if not is_digit(tokens[start].text) or (
            not is_bare and _text(tokens, start - 1) in ".0123456789" and start
        ):
            continue
        end = start + 1
        while not is_bare and is_digit(_text(tokens, end)):
            end += 1
        value = int("".join(token.text for token in tokens[start:end]))
        is_exponent = "^" in (_text(tokens, start - 1), _text(tokens, start - 2))
        others = [
            2 * value,
            value // 2 * (value % 2 == 0),
            value + 1,
            value - 1,
            value**2,
            4 * value,
            value // 4 * (value % 4 == 0),
        ]
        for other in dict.fromkeys(others[:4] if is_exponent else others):
            if other > 0 and other != value and value:
                text = f"{{{other}}}" if is_bare and other > 9 else str(other)
                if (
                    other == 1
                    and not is_exponent
                    and not is_bare
                    and is_plain_name(_text(tokens, end))
                ):
                    text = ""
                yield _one("an exponent" if is_exponent else "a constant", start, end, text)


def _term_starts(tokens: Sequence[TexToken], side: Sequence[int]) -> Iterator[int]:
    for k in side:
        before = _text(tokens, k - 1)
        opens = before in ("+", "-", "(", "[") or k == side[0]
        opens |= before == "{" and _text(tokens, k - 2) in (r"\frac", r"\sqrt", "}", "^")
        if opens and tokens[k].text not in "+-" and not is_digit(tokens[k].text):
            yield k


def _of_signs(tokens: Sequence[TexToken], side: Sequence[int]) -> Iterator[Edit]:
    for k in side:
        is_unary = k == side[0] or _text(tokens, k - 1) in "{(["
        if tokens[k].text in "+-":
            yield _one(
                "a sign", k, k + 1, "-" if tokens[k].text == "+" else "" if is_unary else "+"
            )
    for k in _term_starts(tokens, side):
        if k == side[0] or _text(tokens, k - 2) in ("^", r"\exp"):
            yield _one("a sign", k, k, "-")


def _of_factors(tokens: Sequence[TexToken], side: Sequence[int]) -> Iterator[Edit]:
    for k in _term_starts(tokens, side):
        for factor in ("2", r"\frac{1}{2}", "4"):
            yield _one("a factor", k, k, factor)


def _of_powers(tokens: Sequence[TexToken], side: Sequence[int]) -> Iterator[Edit]:
    for k in side:
        text, after = tokens[k].text, _text(tokens, k + 1)
        if text == r"\sqrt" and after == "{":
            end = closing(tokens, k + 1)
            yield Edit("a root", ((k, k + 2, "("), (end, end + 1, ")")))
        elif (is_plain_name(text) or text in (")", *_NORM_ENDS)) and after not in ("^", "_", "("):
            if _text(tokens, k - 1) != "^" and not _text(tokens, k - 2).startswith(r"\math"):
                yield _one(
                    "an exponent",
                    k,
                    k + 1,
                    f"{text}^2".replace(r"\rVert", r"\|") if text != r"\rVert" else r"\rVert^2",
                )
        elif (
            text in _NORM_ENDS
            and after == "_"
            and _text(tokens, k + 2) == "2"
            and _text(tokens, k + 3) != "^"
        ):
            yield _one("an exponent", k + 2, k + 3, "2^2")


def _of_names(tokens: Sequence[TexToken], side: Sequence[int]) -> Iterator[Edit]:
    """A name or a fraction that was lost from a term, or kept too long; two that changed places."""
    if not side:
        return
    plain = [
        k for k, token in enumerate(tokens)
        if is_plain_name(token.text) and _text(tokens, k + 1) not in ("_", "(")
        and _text(tokens, k - 1) != "_"
        and not _text(tokens, k - 2).startswith((r"\math", r"\text", r"\hat", r"\operator"))
    ]  # fmt: skip
    names = list(dict.fromkeys(tokens[k].text for k in plain))[:5]
    factors = [
        text for name in names for text in (name, rf"\frac{{1}}{{{name}}}", rf"\sqrt{{{name}}}")
    ]
    for k in outer_positions(tokens):
        if tokens[k].text == r"\frac" and k not in side:
            end = group_end(tokens, group_end(tokens, k + 1))
            if end - k + 1 + (max(side) - min(side) + 1) < len(tokens):  # not the whole other side
                factors.append(
                    "".join(
                        t.text + " " * (t.text[0] == "\\" and t.text != r"\frac")
                        for t in tokens[k:end]
                    )
                )
    outer = set(outer_positions(tokens))
    for k in _term_starts(tokens, side):
        for factor in dict.fromkeys(factors) if k in outer else ():
            yield _one("a factor", k, k, factor)
    own = [k for k in plain if k in side]
    for k in own:
        if _text(tokens, k + 1) != "^":
            yield _one(
                "a factor",
                k,
                k + 1,
                "1" if _text(tokens, k - 1) + _text(tokens, k + 1) == "{}" else "",
            )
    arguments = [k for k in own if _text(tokens, k - 1) + _text(tokens, k + 1) == "()"]
    if len(arguments) == 2:
        a, b = arguments
        yield Edit("two arguments", ((a, a + 1, tokens[b].text), (b, b + 1, tokens[a].text)))
