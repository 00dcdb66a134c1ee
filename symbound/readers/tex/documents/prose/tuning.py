"""What "optimising over eta" and "with probability 1 - delta" make of the bound just shown."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from symbound.readers.tex.documents.prose.running_text import Sentence
from symbound.readers.tex.documents.rows import cleaned
from symbound.readers.tex.documents.stated_facts import Premise, for_all, for_one_value, read_wide
from symbound.readers.tex.notation import marks
from symbound.readers.tex.notation.kinds import Kinds
from symbound.readers.tex.notation.marks import free_names, parts, word_of
from symbound.readers.tex.notation.randomness import equations
from symbound.readers.tex.notation.said_of_names import Declarations
from symbound.support.errors import InputError
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.tree import Expr

_OPTIMISES = re.compile(
    r"\b(?:opt|min)imi[sz](?:e|ing)(?: (?:this|it|the [\w -]{1,24}?))?"
    r"(?: over| in| for| with respect to| w\.r\.t\.?)?(?: the [\w -]{1,16})? §(\d+)"
    r"|\b(?:choos|tun|pick|sett)\w+ §(\d+) (?:optimally|to m..imi[sz]e)"
    r"|\b(?:optimal|best)(?: choice| value)?(?: of)? §(\d+)",
    re.IGNORECASE,
)
_CONFIDENCE = re.compile(
    r"\b(?:with probability|w\.p\.)(?: at least| greater than| more than| of at least)? §(\d+)",
    re.IGNORECASE,
)
# Any other word may bring in more than the last bound, such as a union or a sharper lemma.
_CONNECTIVES = re.compile(
    r"(\W|\b(so|thus|hence|therefore|now|then|finally|equivalently|in other words|that is|by|and"
    r"|rearranging|we|get|obtain|have|find|see|conclude|gives|yields|shows|means|implies|us|this"
    r"|it|follows|holds|that|the|following|bound)\b)*",
    re.IGNORECASE,
)
INVERTED = "the last bound gives with that probability"
_RATES = ("eta", "lambda", "s", "t", "theta", "alpha", "gamma", "epsilon", "varepsilon")
_LEVELS = ("t", "u", "s", "epsilon", "varepsilon")
_DENIALS = {">": "<=", ">=": "<", "<": ">=", "<=": ">"}
_ZERO, _ONE, _TWO = map(tree.Numeral, "012")


def tuned(
    sentence: Sentence, shown: Sequence[Premise], facts: Sequence[Premise], declared: Declarations
) -> list[Premise]:
    """What the sentence draws from the one bound that was just shown, where these facts held."""
    rate, confidence = (_formula_in(words, sentence) for words in (_OPTIMISES, _CONFIDENCE))
    if len(shown) != 1 or not (rate or confidence):
        return []
    stated = [fact.expr for fact in facts if fact.step is None]
    match Kinds([shown[0].expr], declared).settled(shown[0].expr):
        case tree.Chain((small, bound), ("<=" | "<",)):
            fact = replace(shown[0], links=(), rounds=None)
            if rate:
                return list(_at_best(fact, small, bound, rate, stated))
            if confidence:  # each case of the bound has an event of its own
                fact = for_one_value(fact, fact.names)
                return list(_inverted(fact, small, bound, confidence, stated))
    return []


def _formula_in(words: re.Pattern[str], sentence: Sentence) -> Expr | None:
    """That of such a phrase, if the sentence says nothing else."""
    found = words.search(sentence.words)
    if not (found and _CONNECTIVES.fullmatch(sentence.words.replace(found[0], ""))):
        return None
    written = cleaned(sentence.formulas[int(found[found.lastindex or 0])])
    written = [t for k, t in enumerate(written) if k or t.text not in (">", ">=")]
    try:
        return read_wide([t for t in written if t.text not in ",."], written[0].place)
    except (InputError, IndexError):
        return None


def _is_free(name: tree.Name, bound: Expr, stated: Sequence[Expr]) -> bool:
    """Whether it may be any positive number, and hides in no other name of the bound."""
    is_indexed = any(isinstance(e, tree.Index) for e in marks.within(bound))
    for fact in (fact for fact in stated if name.name in free_names(fact)):
        if defined := [subject for subject, _ in equations([fact])]:
            if is_indexed or {*map(marks.head_of, defined)} & free_names(bound):
                return False
        elif not _is_a_sign(fact, name):
            return False
    return True


def _is_a_sign(fact: Expr, name: Expr) -> bool:
    signs = (tree.comparison(name, ">", _ZERO), tree.comparison(name, ">=", _ZERO))
    return fact in (*signs, tree.comparison(_ZERO, "<", name))


def _at_best(
    fact: Premise, small: Expr, bound: Expr, rate: Expr, stated: Sequence[Expr]
) -> Iterator[Premise]:
    """Yield the bound at the value that is best for it, if that is positive."""
    rate = parts(rate)[0] if parts(rate) and _is_a_sign(rate, parts(rate)[0]) else rate
    if not isinstance(rate, tree.Name) or rate.name not in {*_RATES} - free_names(small):
        return
    best = _minimiser(bound, rate) if _is_free(rate, bound, stated) else None
    if best and (value := marks.substituted(bound, {rate.name: best})):
        source = f"{rate.name} may be any positive number"
        expr, sign = tree.comparison(small, "<=", value), tree.comparison(best, ">", _ZERO)
        said = [(e, name) for name in map(tree.Name, free_names(best)) for e in stated]
        is_in_doubt = any(name in parts(e) and not _is_a_sign(e, name) for e, name in said)
        if is_in_doubt and word_of(best) != "sqrt":
            yield replace(fact, expr=tree.infix("=>", sign, expr), source=source)
        else:
            yield replace(fact, expr=expr, source=source)
            yield Premise(sign, fact.place, source=source)


def _minimiser(bound: Expr, rate: tree.Name) -> Expr | None:
    """That of `a / x + b x` or `a x^2 - b x`, also in an exponent or with other terms."""
    holders = [e for e in parts(bound) if rate.name in free_names(e)]
    if word_of(bound) == "exp" or (
        tree.is_infix(bound, "*") and len(holders) == 1 and _degree(bound, rate) is None
    ):
        return _minimiser(holders[0], rate) if holders else None
    terms = defaultdict[tuple[str, int | None], list[Expr]](list)
    for sign, term in marks.signed_terms(bound):
        if size := _without_minus(term):
            sign, term = "+" if sign == "-" else "-", size
        if (degree := _degree(term, rate)) != 0:
            terms[sign, degree].append(_coefficient(term, rate))
    total = {key: tree.infix("+", *each) for key, each in terms.items()}
    if total.keys() == {("+", -1), ("+", 1)}:
        return tree.call("sqrt", tree.infix("/", total["+", -1], total["+", 1]))
    if total.keys() == {("-", 1), ("+", 2)}:
        return tree.infix("/", total["-", 1], tree.infix("*", _TWO, total["+", 2]))
    return None


def _coefficient(term: Expr, rate: tree.Name) -> Expr:
    """The term with 1 for the rate, which is left out of products and quotients."""

    def change(expr: Expr) -> Expr | None:
        if expr in (rate, tree.infix("^", rate, _TWO)):
            return _ONE
        if tree.is_infix(expr, "*", "/"):
            left, right = (_coefficient(each, rate) for each in parts(expr))
            if left == _ONE and expr.operator == "*":
                return right
            return left if right == _ONE else replace(expr, left=left, right=right)
        return None

    return marks.rewritten(term, change)


def _degree(term: Expr, rate: tree.Name) -> int | None:
    """The power of the rate that this is a multiple of."""
    if rate.name not in free_names(term) or term == rate:
        return int(term == rate)
    match term, [_degree(each, rate) for each in parts(term)]:
        case tree.Binary("*" | "/" as sign), [int(left), int(right)]:
            return left + right if sign == "*" else left - right
        case tree.Binary("^", _, power), [int(base), 0] if power == _TWO:
            return 2 * base
        case tree.Unary("-") | tree.Binder("sum"), [*_, int(inner)]:
            return inner
    return None


def _inverted(
    fact: Premise, chance: Expr, bound: Expr, confidence: Expr, stated: Sequence[Expr]
) -> Iterator[Premise]:
    """Yield that the event of a tail bound fails, at the level at which that bound is `delta`."""
    if not (tree.is_infix(confidence, "-") and parts(confidence)[0] == _ONE):
        return
    indicator = parts(chance)[0] if word_of(chance) == marks.MEAN else chance
    event = parts(indicator)[0] if word_of(indicator) == "ind" else chance
    quantified = event if isinstance(event, tree.Binder) and event.kind == "exists" else None
    match quantified.body if quantified else event:
        case tree.Chain(sides, (relation,)) if event is not chance and relation in _DENIALS:
            denial: Expr = tree.Chain(sides, (_DENIALS[relation],))
            levels = [e for e in marks.within(denial) if isinstance(e, tree.Name)]
            levels = [e for e in levels if e.name in _LEVELS and e.name in free_names(bound)]
            risk = parts(confidence)[1]
            is_free = len(levels) == 1 and _is_free(levels[0], bound, stated)
            value = _solved(bound, levels[0], risk) if is_free else None
            if value and (expr := marks.substituted(denial, {levels[0].name: value})):
                held = replace(fact, expr=expr, is_certain=False, source=INVERTED)
                yield held if not quantified else _for_each(held, quantified.bindings[0])


def _for_each(fact: Premise, binding: tree.Binding) -> Premise:
    name, members = binding.names[0], binding.range
    is_open = members is None or marks.head_of(members).startswith("range_")
    guards = [] if is_open or not members else [tree.infix("in", tree.Name(name), members)]
    return for_all(fact, {name}, guards)


def _without_minus(term: Expr) -> Expr | None:
    match term:
        case tree.Unary("-", size):
            return size
        case tree.Binary("*" | "/", first, _) if rest := _without_minus(first):
            return replace(term, left=rest)
    return None


def _solved(side: Expr, level: tree.Name, value: Expr) -> Expr | None:
    """The positive level at which the side has this value, if the level stands in it once."""
    holders = [e for e in parts(side) if level.name in free_names(e)]
    if side == level or len(holders) != 1:
        return value if side == level else None
    match side:
        case tree.Binary("*", left, right):
            value = tree.infix("/", value, right if left is holders[0] else left)
        case tree.Binary("/", left, right) if left is holders[0]:
            value = tree.infix("*", value, right)
        case tree.Binary("/", left, _):
            value = tree.infix("/", left, value)
        case tree.Binary("^", base, power) if power == _TWO and base == level:
            value = tree.call("sqrt", value)
        case tree.Apply() if word_of(side) == "exp" and (rate := _without_minus(holders[0])):
            top, bottom = parts(value) if tree.is_infix(value, "/") else (value, _ONE)
            return _solved(rate, level, tree.call("ln", tree.infix("/", bottom, top)))
        case _:
            return None
    return _solved(holders[0], level, value)
