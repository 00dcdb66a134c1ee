"""Which part of a theorem's sentence supposes, which only gives a name, and which claims.

Each function takes words in lower case: the whole sentence, or those around one formula.
"""

import re

from symbound.readers.tex.documents.prose.placeholders import FORMULAS

SUPPOSING = r"let|suppose|assume|given|consider|fix|define"
OPENING = r"\W*(\[.*\] ?)?((moreover|further(more)?|also|in addition|finally|we),? )*"
EARLIER = rf"({FORMULAS}(,| and|, and) )?"  # in the same list
_NAMING = r"define|put|write|set|denote"
_POSITING = rf"let|suppose|assume|say|imagine|take|choose|{_NAMING}"
_UNDER = r"given|under (the )?(same )?(assumption|condition|hypothes)\w*"
_PROVISO = r"when(ever)?|(?<!only )if|provided|as (soon|long) as"
_CONCLUDING = r"we have|we get|it follows|holds?|satisf(ies|y)"
# After "suppose", those words may still be part of what is supposed, unless a new clause has them.
_MAIN_CLAUSE = rf"[,;:] (?!(and|where|which|that|with|such|for|§\d+,)\b)[^,]*?\b({_CONCLUDING})\b"
_RANGE_SUPPOSED = re.compile(rf"(?<=that for )(all|every|each|any) [a-z ]*{FORMULAS},")
_PROVIDED = re.compile(
    rf"\b({_PROVISO}|we take|(any|every) ([a-z]+ ){{1,2}}(with|satisfying))( that)? {EARLIER}$"
)
_CHOICE = re.compile(
    r"\b(with( (a |the )?(constant |fixed )?(step[ -]?sizes?|learning rate|parameters?))?"
    rf"|using|(select|choos|tak|sett?|pick)(e|ing)?) {EARLIER}$"
)
# After these, a value is what the theorem finds.
_FINDING = re.compile(r"\b(m..imi[sz]ed|optimal|best|returns|outputs|finds|stops|terminates)\b")
# As in "the error v = ... satisfies".
_APPOSITION = re.compile(
    r"\b(the|its|their) ((?!equa|identit|relation|formula|bound|fact|case|solution|root|event"
    r"|con(dit|straint)|(optimal|best|m..imum|of|that) )[a-z-]+ ){1,3}$"
)
_VERB = re.compile(
    r" (?!is (attained|achieved|reached|feasible|possible|admissible|optimal))(is|are|has|have"
    r"|with(?= §)|satisfy|obey|converge|achieve|(?!holds|follows|unless)[a-z]{3,}s)\b"
)


def _opens_with(pattern: str, words: str) -> bool:
    return re.match(rf"{OPENING}({pattern})\b", words) is not None


def supposes(words: str) -> bool:
    return _opens_with(f"{_POSITING}|{SUPPOSING}|{_UNDER}", words)


def may_suppose(words: str) -> bool:
    return supposes(words) or re.search(rf"\b(then|{_CONCLUDING}|{_PROVISO})\b", words) is not None


def conclusion_start(words: str) -> int | None:
    """Where the sentence stops supposing, if anything shows that."""
    plain = _RANGE_SUPPOSED.sub(lambda found: "-" * len(found[0]), words)
    signs = [r"\bthen\b"]
    if _opens_with(_POSITING, words):
        signs += [_MAIN_CLAUSE, *[r", which satisfies"] * _opens_with(_NAMING, words)]
    else:
        # A formula that "holds" at the end is the claim itself.
        signs += [r"§\d+ holds?(?! and|,)(?!.*\bthen\b)", rf"\b({_CONCLUDING})\b"]
    if found := re.search("|".join(signs), plain):
        return found.start()
    if _opens_with(f"{_PROVISO}|{_UNDER}", words):
        found = re.search(r", (the|its|any|every|each)\b|(?<!§\d)(?<!§\d\d), §|, §\d+\.$", plain)
    return found.start() if found else None


def is_provided(before: str, words: str) -> bool:
    """Whether the next formula is the sentence's one condition. With more, it lists cases."""
    return bool(_PROVIDED.search(before)) and not re.findall(rf"\b(?:{_PROVISO})\b", words)[1:]


def is_chosen(before: str) -> bool:
    """Whether the next equation is like that in "with c = 2L, the method converges"."""
    return bool(_CHOICE.search(before)) and not _FINDING.search(before)


def is_named(before: str, after: str) -> bool:
    """Whether the equation between these is like that in "the error v = x - y satisfies"."""
    is_apposed = _APPOSITION.search(before) and _VERB.match(after)
    return bool(is_apposed or re.search(rf"\b(let|write|put|here) {EARLIER}$", before))


def is_side_claim(words: str) -> bool:
    """Whether its conditions are those of a remark on the main claim."""
    pattern = r"\b(equality|attain\w*|tight|moreover|further(more)?|in (particular|addition))\b"
    return re.search(pattern, words) is not None
