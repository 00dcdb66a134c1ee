"""A name that is used nowhere around, where one that is much like it would fit."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise

from symbound.checker.proofreading.faults.fixes import Edit, Misprint, Nature, latex_of, tokens_of
from symbound.checker.proofreading.faults.usage import Sign, Usage, WrittenFormula, form_of
from symbound.checker.proofreading.faults.written_names import Tokens, WrittenName, big_operators
from symbound.readers.tex.cursor import WORDS, is_letter
from symbound.readers.tex.documents.rows import WrittenStep
from symbound.readers.tex.notation.marks import INDEX_LETTERS
from symbound.readers.tex.tokens import group_end, spelling, text_at
from symbound.support.errors import InputError

_PAIRS = r"v \nu, w \omega, p \rho, a \alpha, u \mu, l \ell"
_LOOK_ALIKES = {frozenset(pair.split()) for pair in _PAIRS.split(",")}
_IN_BOTH_CASES = ("o", "f", "l")  # by custom
_CONSTANTS = ("c", "d", "i")  # which need no introduction
_DRESS = re.compile(r"\\(hat|bar|tilde|vec|bm|boldsymbol|math[a-z]+)")
_ONE_INDEX = re.compile(r"_[a-zNTK]|\^\([a-z]\)|\^[kt]")
_AROUND_A_VECTOR = {r"\|", r"\langle", r"\rangle", r"\top"}
# Distances, in formulas. What follows a display may still say what its names are.
_FAR, _MIDDLING, _NEAR, _AFTER = 100, 30, 6, 4


def strays(written: WrittenStep, usage: Usage) -> Iterator[Misprint]:
    """Those of the right side; and of the left, if no step has had it."""
    place, own = written.relation.place, WrittenFormula(tokens_of(written))
    if (display := usage.display_at(place)) is None:
        return
    nearby, bound = usage.around(place, _NEAR, _AFTER), _bound_names(display)
    yield from _stray_indices(written, own, [display, *nearby], bound)
    texts = {sign.text for sign in own.signs}
    for position, name in _new_names(own, display, nearby, bound):
        if name.start < len(written.left) and not written.opens_chain:
            continue
        form = form_of(name)
        earlier = (k for k, f in enumerate(usage.around(place, _FAR, 0)) if form in f.forms)
        unused, is_once = next(earlier, _FAR), display.forms.count(form) == 1
        twins = [
            (_are_alike(name, twin), sum(context), formula, twin)
            for formula in (own, display, *nearby)
            for at, sign in enumerate(formula.signs)
            if (twin := sign.name) and twin.text != name.text
            for context in [_shared_context(display.signs, position, formula.signs, at)]
            for step in [own if twin.text in texts else None]
            if 0 < _reach(name, twin, context, step, is_once) <= unused
            if not _would_escape(name, twin, own.tokens, len(written.left))
        ]
        if twins:
            _, _, formula, twin = max(twins, key=lambda each: each[:2])
            is_stem = name.stem != twin.stem  # else it is the scripts that are wrong
            span = (name.start, name.middle if is_stem else name.end)
            model = (twin.start, twin.middle if is_stem else twin.end)
            change = (*span, latex_of(formula.tokens[slice(*model)]))
            edit = Edit("a name", Nature.NAME, (change,), span, model if formula is own else None)
            old, new = (
                latex_of(f.tokens[n.start : n.end]) for f, n in ((own, name), (formula, twin))
            )
            yield Misprint(f"`{old}` is not used around here, while `{new}` is", edit)
        elif is_once and _is_undefined(name, own, usage.around(place, _FAR, _FAR)):
            yield Misprint(f"`{name.text}` stands in no other formula around here")


def _would_escape(name: WrittenName, twin: WrittenName, tokens: Tokens, middle: int) -> bool:
    """Whether the twin has the index of a sum that the name is outside: `q` beside its `q_i`."""
    sums = [each for each in big_operators(tokens) if tokens[each.variable].text == _index_of(twin)]
    side_start = middle * (name.start > middle)
    is_inside = any(side_start <= each.start < name.start for each in sums)
    return bool(sums) and not (name.scripts or is_inside)


def _is_undefined(
    name: WrittenName, step: WrittenFormula, around: Sequence[WrittenFormula]
) -> bool:
    """Whether it is a bare small letter that none of many formulas has, in any role."""
    before, after = (text_at(step.tokens, k) for k in (name.start - 1, name.end))
    is_in_a_word = is_letter(after) or (
        is_letter(before) and text_at(step.tokens, name.start - 2) != "_"
    )
    if not _is_small(name.text) or name.text in _CONSTANTS or is_in_a_word or after in ("(", "^"):
        return False
    others = (sign.name for formula in around for sign in formula.signs if sign.name)
    is_used = any(
        name.text in (other.stem, *re.sub(r"\\\w+", "", other.scripts)) for other in others
    )
    return len(around) >= _MIDDLING and not is_used


def odd_one_out(step: WrittenStep, usage: Usage) -> Iterator[Misprint]:
    """A small letter of the right side that stands once in its display, where another would fit."""
    if (display := usage.display_at(step.relation.place)) is None:
        return
    own, bound = WrittenFormula(tokens_of(step)), _bound_names(display)
    letters = [
        (k, s.name) for k, s in enumerate(display.signs) if s.name and _is_small(s.name.stem)
    ]
    uses = Counter(name.text for _, name in letters)
    once = {name.text: k for k, name in letters if uses[name.text] == 1}
    pairs = [
        (sum(_shared_context(display.signs, once[name.text], display.signs, at)), name, twin)
        for name in (sign.name for sign in own.signs)
        if name and name.text in once and name.stem not in bound
        if name.start > len(step.left)
        for at, twin in letters
        if twin.stem != name.stem and bool(twin.scripts) == bool(name.scripts)
    ]
    if pairs:
        shared, name, twin = max(pairs, key=lambda pair: pair[0])
        if shared + bool(name.scripts) >= 2:
            edit = Edit("a name", Nature.NAME, ((name.start, name.middle, twin.stem),))
            reason = f"`{name.text}` stands only once here, in the place of a `{twin.stem}`"
            yield Misprint(reason, edit, takes_proof=True, is_faint=True)


def _is_small(text: str) -> bool:
    return len(text) == 1 and text.islower()


def _new_names(
    step: WrittenFormula, display: WrittenFormula, nearby: Sequence[WrittenFormula], bound: set[str]
) -> Iterator[tuple[int, WrittenName]]:
    """Those that stand once in the step, not before in its display, and in no formula near it.

    Each comes with its position among the signs of the display.
    """
    tokens = step.tokens
    for _, start, end, name in step.signs:
        if not name or name.stem.startswith(WORDS):
            continue
        form = form_of(name)
        if step.forms.count(form) > 1 or any(form in each.forms for each in nearby):
            continue
        before = [token.text for token in tokens[max(0, start - 2) : start]]
        is_variable = before[-1:] == [r"\{"] or before == ["^", "{"]
        is_variable |= not name.scripts and _DRESS.sub("", name.stem) in bound
        has_more = spelling(tokens[end : end + 3]).startswith("^(")  # as in `v^{(i)\top}`
        uses = [k for k, s in enumerate(display.signs) if s.name and form_of(s.name) == form]
        is_first = (
            uses and display.tokens[display.signs[uses[0]].start].place == tokens[start].place
        )
        if is_first and not (is_variable or has_more):
            yield uses[0], name


def _stray_indices(
    step: WrittenStep, own: WrittenFormula, formulas: Sequence[WrittenFormula], bound: set[str]
) -> Iterator[Misprint]:
    """`x_j` beside `x_i`, or `x_K` near `x_k`, where nothing around has that letter."""
    uses = Counter(token.text for each in formulas for token in each.tokens)
    names = [sign.name for sign in own.signs if sign.name]
    nearby = [sign.name for each in formulas for sign in each.signs if sign.name]
    for name in (n for n in names if n.start > len(step.left) or step.opens_chain):
        letter = _index_of(name)
        if not letter or letter in bound or uses[letter] > 1:
            continue
        others = [_index_of(twin) for twin in nearby if twin.stem == name.stem]
        others = [other for other in others if other == letter.swapcase()]
        if letter in INDEX_LETTERS:
            others += INDEX_LETTERS & {_index_of(twin) for twin in names if twin.stem == name.stem}
        if others := sorted(other for other in others if uses[other] > 1):
            at = next(k for k in range(name.middle, name.end) if own.tokens[k].text == letter)
            edit = Edit("an index", Nature.NAME, ((at, at + 1, others[0]),))
            yield Misprint(f"the index `{letter}` is used nowhere else around here", edit)
            return


def _index_of(name: WrittenName) -> str:
    """The letter in `x_t`, `x_{t+1}` or `x^{(t)}`; or nothing, if its scripts are not such."""
    found = re.fullmatch(r"[_^]\(?([a-zA-Z])([+-]1)?\)?", name.scripts)
    return found[1] if found else ""


def _reach(
    name: WrittenName,
    twin: WrittenName,
    context: tuple[int, int],
    step: WrittenFormula | None,
    is_once: bool,
) -> int:
    """How far back a name must be unused to pass for a misprint of its twin; 0 if it never does.

    `step` is given if the twin stands in it too, and `is_once` is said of the whole display.
    """
    shared = sum(context) if all(context) else 0
    if name.stem == twin.stem:
        if step and name.scripts[1:] == twin.scripts[1:].strip("()") != "":
            return _MIDDLING  # a subscript for a superscript
        if name.scripts or not (step and _ONE_INDEX.fullmatch(twin.scripts)):
            return 0
        if name.stem.isupper():  # a matrix, beside one of its rows
            return 0
        if shared >= 3 and is_once:
            return _NEAR
        return _MIDDLING * (_is_vector(name, step.signs) <= _is_vector(twin, step.signs))
    if form_of(name).removeprefix(name.stem) != form_of(twin).removeprefix(twin.stem):
        return 0
    if _are_alike(name, twin):
        return _FAR * (is_once and (any(context) or not name.scripts))
    if name.stem.lower() == twin.stem.lower():
        is_fitting = shared >= 2 or bool(name.scripts[1:].islower() and context[1])
        is_odd = is_once and is_fitting and name.stem.lower() not in _IN_BOTH_CASES
        return _NEAR * bool(step and is_odd)
    if name.scripts != twin.scripts:
        return 0
    if _DRESS.sub("", name.stem) == _DRESS.sub("", twin.stem):
        return _MIDDLING * bool(step and shared >= 6 and len(name.stem) < len(twin.stem))
    return _FAR * bool(step and name.scripts and min(context) >= 2 and shared >= 8)


def _are_alike(name: WrittenName, twin: WrittenName) -> bool:
    return frozenset((name.stem, twin.stem)) in _LOOK_ALIKES


def _shared_context(
    first: Sequence[Sign], here: int, second: Sequence[Sign], there: int
) -> tuple[int, int]:
    """For how many signs two formulas agree, before these positions and after them."""

    def agreeing(ours: Sequence[Sign], theirs: Sequence[Sign]) -> int:
        pairs = [a.text == b.text for a, b in zip(ours, theirs, strict=False)]
        return [*pairs, False].index(False)

    before = agreeing(first[:here][::-1], second[:there][::-1])
    return before, agreeing(first[here + 1 :], second[there + 1 :])


def _is_vector(name: WrittenName, signs: Sequence[Sign]) -> bool:
    """Whether it stands in a norm or an inner product, as `w` may beside its entries `w_i`."""
    return any(
        near.text in _AROUND_A_VECTOR
        for k, sign in enumerate(signs)
        if sign.text == name.text
        for near in signs[max(0, k - 1) : k + 3]
    )


def _bound_names(display: WrittenFormula) -> set[str]:
    """The symbols under its operators, and after each `d`."""
    tokens, found = display.tokens, set[str]()
    with suppress(InputError):
        for before, sign in pairwise(display.signs):
            is_index = sign.text == "_" and (before.text == "^2" or before.name)
            if sign.text == "d" or (sign.text == "_" and not is_index):
                found.update(t.text for t in tokens[sign.end : group_end(tokens, sign.end)])
            elif sign.name and sign.name.stem[-1:] in ("E", "P"):
                found.update(t.text for t in tokens[sign.name.middle : sign.end])
    return found
