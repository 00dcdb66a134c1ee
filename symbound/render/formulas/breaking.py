"""Breaking a long formula into lines, where a typesetter would."""

import math
from collections.abc import Sequence
from itertools import accumulate, pairwise

from symbound.render.formulas import vocabulary as v
from symbound.render.formulas.measure import widths
from symbound.render.formulas.structure import Atom, parse
from symbound.terms.binders import BIG_OPERATORS

INDENT = 28.0  # points: the \qquad before each later line, and room for a \times
_LINE, _PER_BRACKET, _LAST_RESORT = 30.0, 12.0, 300.0
_LARGE = v.LARGE | {r"\mathop", *(big.latex for big in BIG_OPERATORS.values())}


def broken(tex: str, room: float) -> list[str]:
    """Lines of at most `room` points each, unless a single symbol is wider than that."""
    atoms = parse(tex)
    offsets = [0.0, *accumulate(widths(atoms))]
    if offsets[-1] <= room:
        return [tex]
    depths = [0, *accumulate(atom.bracket_step for atom in atoms)]
    breaks = [(0.0, "")] + [_break_between(*pair) for pair in pairwise(atoms)] + [(0.0, "")]
    best = [(0.0, 0)]  # the least cost of ending a line before each atom, and that line's start
    for end in range(1, len(atoms) + 1):
        choice = (math.inf, end - 1)
        for start in range(end - 1, -1, -1):
            slack = room - (offsets[end] - offsets[start]) - (INDENT if start else 0)
            if slack < 0 and start < end - 1:
                break
            choice = min(choice, (best[start][0] + _LINE + 10 * (slack / room) ** 2, start))
        best.append((choice[0] + breaks[end][0] + _PER_BRACKET * depths[end], choice[1]))
    lines, end = [], len(atoms)
    while end:
        start = best[end][1]
        lines.append(breaks[start][1] + tex[atoms[start].start : atoms[end - 1].end].strip())
        end = start
    return lines[::-1]


def _break_between(before: Atom, after: Atom) -> tuple[float, str]:
    """The cost of a break here, and what must then start the next line."""
    if before.bracket_step > 0 or after.bracket_step < 0 or after.head in (",", "."):
        return _LAST_RESORT, ""
    if after.head in (r"\implies", r"\iff") or (before.head == r"\;" and after.head != r"\mathop"):
        return -4.0, ""
    if after.head in v.TEXTS:
        return (-2.0 if after.text.strip() in ("and", "or", "then", "else") else 15.0), ""
    if before.head in v.RELATIONS | v.OPERATORS | v.TEXTS:
        return _LAST_RESORT, ""
    if after.head in v.RELATIONS:
        return (10.0 if after.head in (r"\in", r"\sim", r"\to") else 0.0), ""
    if after.head in v.OPERATORS and before.head != ",":
        return (6.0 if after.head in ("+", "-") else 16.0), ""
    if before.head == "," or before.head in _LARGE:
        return 22.0, ""
    if after.head == r"\," or (after.head in _LARGE and before.head not in v.SPACES):
        return 18.0, r"\times "
    return (25.0 if after.head == "/" else _LAST_RESORT), ""


def split_words(tex: str) -> Sequence[tuple[bool, str]]:
    """A formula's runs of words and of mathematics, with True for words. Brackets stay whole."""
    runs: list[tuple[bool, str]] = []
    depth = done = 0
    for atom in parse(tex):
        depth += atom.bracket_step
        is_words = atom.head == r"\text" and not atom.scripts and "\\" not in atom.text
        if depth == 0 and is_words and (" " in atom.text or atom.text.startswith("-")):
            runs += [(False, tex[done : atom.start].strip()), (True, atom.text)]
            done = atom.end
    return [run for run in (*runs, (False, tex[done:].strip())) if run[1]]
