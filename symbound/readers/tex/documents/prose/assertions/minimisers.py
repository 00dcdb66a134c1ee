"""What it means that "x minimises f", or that "f attains its maximum at x"."""

import re

from symbound.readers.tex.documents.prose.assertions.sentence_content import SentenceContent
from symbound.readers.tex.documents.prose.optima import attained
from symbound.readers.tex.documents.stated_facts import Premise
from symbound.readers.tex.notation import marks
from symbound.readers.tex.notation.marks import head_of
from symbound.readers.tex.notation.said_of_names import FITS_BEST
from symbound.syntax.parsing import tree

_CONSTRAINED = re.compile(r"m(in|ax)imi[sz](ing|e|ation of) §(?P<f>\d+) (over|on|subject)")
_MINIMISER = re.compile(
    r"§(?P<x>\d+) (?:(?:is |be |denotes? )?(?:an?|any|the) (?:unique |global )*)?(?P<way>min|max)"
    r"imi[sz]e(?:r of|s?) §(?P<f>\d+)(?: (?:over|on|in) §(?P<set>\d+))?"
    r"(?= ?$|[,.;]| (?:and|so|then)\b)"
)
_ATTAINS = re.compile(
    r"§(?P<f>\d+) (?:(?:is|be) (?:[a-z, -]|§\d+-)*?(?:and |that |(?=with )))?"
    r"(?:attains its|is|with(?: a)?) (?:global |unique )?(?P<way>min|max)im(?:um|i[sz]e[dr]) "
    r"(?:(?:over|on) §(?P<set>\d+) )?(?:at (?:a point |the point )?|(?<=er ))§(?P<x>\d+)"
    r"(?= ?$|[,.;]| (?:and|so|then)\b)"
)
_ERM = r"(?:erm(?: (?:solution|hypothesis|estimator|classifier|predictor))?"
_ERM += r"|empirical (?:risk )?minimi[sz]er)"
_FITS_BEST = re.compile(
    rf"(?<!\bof )§(\d+),? (?:(?:is|be|denotes?) (?:an?|any|the) {_ERM}"
    r"|minimi[sz]es the (?:empirical|training) (?:risk|loss|error))"
    r"(?= ?$|[,.;)]| (?:and|so|then)\b)"
    rf"|\bthe {_ERM} §(\d+)"
)


def note_minimisers(content: SentenceContent) -> None:
    for match in _FITS_BEST.finditer(content.words) if not content.is_exact else ():
        number = int(match[match.lastindex or 0])
        for point in filter(head_of, content.subjects[number][:1]):
            stated = marks.mark(marks.PROPERTY, point, label=FITS_BEST)
            content.facts[number].append(Premise(stated, point.place, source=FITS_BEST))
    for match in _CONSTRAINED.finditer(content.words):
        content.declare_all(content.subjects[int(match["f"])], "constrained")
    for match in (*_MINIMISER.finditer(content.words), *_ATTAINS.finditer(content.words)):
        content.facts[int(match["x"])] += _optimality_in(content, match)


def _optimality_in(content: SentenceContent, match: re.Match[str]) -> list[Premise]:
    points, functions = (content.subjects[int(match[part])] for part in ("x", "f"))
    domains = content.subjects[int(match["set"])] if match["set"] else [None]
    if not (len(points) == len(functions) == len(domains) == 1 and head_of(functions[0])):
        return []
    function = functions[0].function if isinstance(functions[0], tree.Apply) else functions[0]
    if not match["set"] and content.declared.says(head_of(function), "constrained"):
        return []  # it is optimal only within a set that was named elsewhere
    binding, value = tree.Binding(("uu",), domains[0]), tree.Apply(function, (tree.Name("uu"),))
    extreme = tree.Binder("inf" if match["way"] == "min" else "sup", (binding,), value)
    return attained(points[0], extreme)
