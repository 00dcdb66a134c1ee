"""Which displays hold in any round, so that a later step may unroll them."""

import re
from collections.abc import Mapping, Sequence

from symbound.readers.tex.documents.step_claims import DocumentStep

_LINES_OF_LEAD = 15
_END_OF_DISPLAY = re.compile(r"\\\]|\\end\{(?:align|equation|gather|multline|eqnarray)")
_OF_ONE_ROUND = re.compile(
    r"\binduct\w+ (hypothes|assumption)|\b(hypothes|assum)\w+ of the induction"
    r"|\b(last|first|final|this|that|some|such an?|one|particular) "
    r"(\$\w\$|round|step|iteration|time|index|epoch)"
    r"|\b(even|odd|mistakes?|errs|whenever|those|infinitely|eventually|large|successful)\b",
    re.IGNORECASE,
)


def of_any_round(steps: Sequence[DocumentStep], lines: Mapping[str, Sequence[str]]) -> set[int]:
    """The numbers of the steps that are neither supposed nor, since the last display, tied to one
    round by the words before them."""
    found = set()
    for number, step in enumerate(steps):
        place = step.written.relation.place
        *above, own = lines[place.file][max(0, place.line - _LINES_OF_LEAD) : place.line] or [""]
        lead = _END_OF_DISPLAY.split(" ".join([*above, own[: place.column]]))[-1]
        found |= {number} if step.is_asserted and not _OF_ONE_ROUND.search(lead) else set()
    return found
