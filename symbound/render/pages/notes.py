"""The prose of a `note`: text, but for `$mathematics$` and a `name` between backticks."""

import re
from collections.abc import Callable
from dataclasses import replace

from symbound.render.formulas.measure import width
from symbound.render.formulas.structure import checked_math
from symbound.render.pages.passage import (
    Display,
    DisplayRow,
    Inline,
    Math,
    NewParagraph,
    Passage,
    Piece,
)
from symbound.syntax.parsing.blocks import Note

# As in "$5 and $10", a `$` before a digit closes nothing.
_MARKED = re.compile(
    r"(?P<dollar>\\\$)|(?P<gap>\n[^\S\n]*\n\s*)|`(?P<code>[^`\n]+)`"
    r"|\$\$(?P<display>(?:[^$\\]|\\.)+)\$\$|\$(?P<math>(?:[^$\\]|\\.)+)\$(?![0-9])",
    re.DOTALL,
)
_WIDEST_INLINE = 200.0


def note_pieces(note: Note, refer: Callable[[str], Inline]) -> list[Piece]:
    passage, done, line = Passage(), 0, note.place.line
    for match in _MARKED.finditer(note.text):
        passage.add(note.text[done : match.start()])
        line += note.text.count("\n", done, match.start())
        kind, done = match.lastgroup, match.end()
        if kind == "dollar":
            passage.add("$")
        elif kind == "gap":
            passage.add(NewParagraph())
        elif kind == "code":
            passage.add(refer(match[kind]))
        elif kind:
            place = (
                note.place if line == note.place.line else replace(note.place, line=line, column=0)
            )
            if tex := checked_math(match[kind], place):
                is_display = kind == "display" or width(tex) > _WIDEST_INLINE
                passage.add(Display([DisplayRow(tex)]) if is_display else Math(tex))
                if is_display and note.text[done : done + 1] in (".", ",", ";"):
                    passage.punctuate(note.text[done])
                    done += 1
        line += match.group().count("\n")
    passage.add(note.text[done:])
    return passage.pieces
