"""Brackets, and what they enclose in a run of tokens."""

from collections.abc import Sequence

from symbound.readers.tex.commands import FENCES

BRACKETS = {"(": ")", "[": "]", r"\{": r"\}"}
OPENING = ("{", *BRACKETS, *FENCES)
CLOSING = ("}", *BRACKETS.values(), *(record.latex[1] for record in FENCES.values()))


def _closings(texts: Sequence[str], openers: Sequence[str], closers: Sequence[str]) -> list[int]:
    """The positions at which the outermost brackets close."""
    depth, found = 0, []
    for position, text in enumerate(texts):
        depth += (text in openers) - (text in closers)
        if depth == 0 and text in closers:
            found.append(position)
    return found


def outermost(texts: Sequence[str]) -> list[str]:
    """The tokens that stand in no bracket, brace or fence, and those that close the outermost."""
    depth, in_bars, found = 0, False, []
    for text in texts:
        depth += (text in OPENING) - (text in CLOSING)
        in_bars ^= text == "|" and depth == 0
        found += [text] if depth == 0 and not in_bars else []
    return found


def is_one_bracket(texts: Sequence[str]) -> bool:
    return _closings(texts, list(BRACKETS), list(BRACKETS.values())) == [len(texts) - 1]


def ends_group(texts: Sequence[str]) -> bool:
    """Whether these are a command with its two arguments in braces, and nothing else."""
    ends = _closings(texts, ["{"], ["}"])
    return texts[1] == "{" and ends[1:] == [len(texts) - 1] and texts[ends[0] + 1] == "{"
