"""What was only being copied, from the row above or from an earlier display, and came out wrong."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from difflib import SequenceMatcher

from symbound.checker.proofreading.faults.edits import SIGN
from symbound.checker.proofreading.faults.fixes import (
    Edit,
    Misprint,
    Nature,
    edited,
    latex_of,
    tokens_of,
)
from symbound.checker.proofreading.faults.usage import Sign, signs_among
from symbound.checker.proofreading.faults.written_names import Tokens
from symbound.readers.tex.documents.rows import WrittenStep
from symbound.readers.tex.documents.step_claims import DocumentStep, claim_of
from symbound.readers.tex.notation.marks import free_names, parts, within
from symbound.readers.tex.tokens import group_end
from symbound.support.errors import InputError
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.tree import Expr

_LEAST_CONTEXT, _SMALLEST_TERM = 3, 5
_LONG_STRETCH = 10
_MOST_COMPARED, _MOST_LINES = 12, 150


def miscopies(step: DocumentStep, after: DocumentStep) -> Iterator[Misprint]:
    """`after` is the step that starts from this one's right side."""
    if not (isinstance(step.claim, tree.Chain) and isinstance(after.claim, tree.Chain)):
        return
    first, row, last = (*parts(step.claim), parts(after.claim)[-1])
    written = step.written
    if written.relation.text == after.written.relation.text == "=":
        signs = [_sign_of_a_product(each) for each in (first, row, last)]
        if signs == [-1, 1, -1] and _keeps_its_sign(first, row):
            start = len(written.left) + 1
            edit = Edit(SIGN, Nature.NUMBER, ((start, start, "-"),))
            yield Misprint("the rows before and after this one have a minus sign", edit)
    before, here, later = map(_terms_within, (first, row, last))
    if not (lost := (before & later) - here):
        return
    for edit in _copying_edits(written, written.left):
        with suppress(InputError):
            mended = parts(claim_of(edited(written, edit)))[-1]
            terms = _terms_within(mended)
            wrong = here - terms
            if lost & terms and mended not in (first, last) and wrong.isdisjoint(before | later):
                reason = f"a term is the same in the rows before and after, but for {edit.what}"
                yield Misprint(reason, edit)
                return


def restated(steps: Sequence[DocumentStep]) -> Iterator[tuple[int, Misprint]]:
    """Two chains that start alike and end alike, but for a number, a sign, a square or a root.

    Of two equations the later is yielded; of two bounds, both, as either may be the stronger.
    """
    earlier = defaultdict[tuple[str, ...], list[int]](list)
    start, head = 0, tuple[str, ...]()
    for position, written in enumerate(step.written for step in steps):
        if written.opens_chain:
            start, head = position, _texts(written.left)
        place = written.relation.place
        for other in (k for k in earlier[head][::-1][:_MOST_COMPARED] if k < start):
            model = steps[other].written
            there = model.relation.place
            if _texts(model.right) == _texts(written.right) or there.file != place.file:
                break
            is_near = 2 < place.line - there.line < _MOST_LINES
            if is_near and model.relation.text == written.relation.text:
                pairs = [(position, model), (other, written)][: 1 + (model.relation.text != "=")]
                yield from ((k, m) for k, to in pairs for m in _unlike(steps[k].written, to))
        earlier[head] += [position] * any(text[-1].isalpha() for text in head)


def _unlike(step: WrittenStep, model: WrittenStep) -> Iterator[Misprint]:
    ours, theirs = _texts(step.right), _texts(model.right)
    if abs(len(ours) - len(theirs)) > 1 or len(ours) < _SMALLEST_TERM:
        return
    for edit in _copying_edits(step, model.right):
        is_a_value = edit.what not in ("a name", "a factor") and not _is_in_a_subscript(step, edit)
        if is_a_value and _texts(edited(step, edit).right) == theirs:
            line = model.relation.place.line
            yield Misprint(f"line {line} says the same, but for {edit.what}", edit, True)


def copied_tokens(step: WrittenStep) -> set[int]:
    """The positions deep inside long stretches that both sides have, where no slip was made."""
    signs = signs_among(tokens_of(step))
    sides = [
        [s for s in signs if s.end <= len(step.left)],
        [s for s in signs if s.start > len(step.left)],
    ]
    first, second = ([sign.text for sign in side] for side in sides)
    return {
        position
        for *starts, size in SequenceMatcher(
            None, first, second, autojunk=False
        ).get_matching_blocks()
        for side, start in zip(sides, starts, strict=True)
        if size >= _LONG_STRETCH
        for position in range(side[start + 2].end, side[start + size - 2].start)
    }


def miscopied_numbers(step: WrittenStep) -> list[Edit]:
    """The edits that give the right side a digit or a sign of the left's."""
    edits = _copying_edits(step, step.left)
    return [e for e in edits if e.nature is Nature.NUMBER and not _is_in_a_subscript(step, e)]


def _is_in_a_subscript(step: WrittenStep, edit: Edit) -> bool:
    tokens, at = tokens_of(step), edit.changes[0][0]
    return any(
        token.text == "_" and k < at < group_end(tokens, k + 1)
        for k, token in enumerate(tokens[:-1])
    )


def _texts(tokens: Tokens) -> tuple[str, ...]:
    return tuple(sign.text for sign in signs_among(tokens) if sign.text not in (",", "."))


def _copying_edits(step: WrittenStep, tokens: Tokens) -> Iterator[Edit]:
    """The small edits that make the right side like these tokens, where they are nearly alike."""
    left = signs_among(tokens)
    right = [sign for sign in signs_among(tokens_of(step)) if sign.start > len(step.left)]
    first, second = (["", *(sign.text for sign in side), ""] for side in (left, right))
    runs = SequenceMatcher(None, first, second, autojunk=False).get_opcodes()
    for before, (kind, a, b, c, d), following in zip(runs, runs[1:], runs[2:], strict=False):
        if kind == "equal" or min(a, c) < 1 or following[2] - before[1] - (b - a) < _LEAST_CONTEXT:
            continue
        theirs, ours = left[a - 1 : b - 1], right[c - 1 : d - 1]
        if not right or not (change := _kind_of_change(ours, theirs)):
            continue
        text = latex_of(tokens[theirs[0].start : theirs[0].end]) if theirs else ""
        if ours:
            start, end = ours[0].start, ours[0].end
        elif text[0] == "^" and c > 1:
            start = end = right[c - 2].end
        elif c > len(right):
            continue
        elif text == r"\sqrt":  # it takes in as much as it does there
            root = tokens[theirs[0].start : group_end(tokens, theirs[0].end)]
            start, text = right[c - 1].start, latex_of(root)
            end = right[: c + len(signs_among(root)) - 2][-1].end
            end += sum((t.text == "{") - (t.text == "}") for t in tokens_of(step)[start:end])
        else:
            start = end = right[c - 1].start
        yield Edit(*change, ((start, end, text),))


def _kind_of_change(ours: Sequence[Sign], theirs: Sequence[Sign]) -> tuple[str, Nature] | None:
    both = [*ours, *theirs]
    texts = {sign.text for sign in both}
    if len(ours) > 1 or len(theirs) > 1:
        return None
    if texts <= {"+", "-"} and "-" in texts:
        return SIGN, Nature.NUMBER
    if all(text.isdigit() for text in texts):
        return "a constant", Nature.NUMBER
    if texts in ({"^2"}, {r"\sqrt"}):
        return "an exponent" if "^2" in texts else "a root", Nature.SCALE
    if all(sign.name for sign in both):
        return ("a name", Nature.NAME) if ours and theirs else ("a factor", Nature.SCALE)
    return None


def _terms_within(expr: Expr) -> set[Expr]:
    """The terms of all its sums, with their signs, but for plain names and numbers."""
    found = set[Expr]()
    for each in (e for e in within(expr) if tree.is_infix(e, "+", "-")):
        left, right = parts(each)
        terms = [left, right if tree.is_infix(each, "+") else tree.Unary("-", right)]
        found |= {t for t in terms if not tree.is_infix(t, "+", "-")}
    return {term for term in found if len(list(within(term))) >= _SMALLEST_TERM}


def _sign_of_a_product(expr: Expr) -> int:
    """The sign that is written before it; 0 if it is a sum."""
    match expr:
        case tree.Unary("-"):
            return -1
        case tree.Binary("*" | "/", left, _):
            return _sign_of_a_product(left)
    return 0 if tree.is_infix(expr, "+", "-") else 1


def _keeps_its_sign(first: Expr, second: Expr) -> bool:
    """Whether a sign cannot have gone into a difference, a logarithm or a definition."""
    rows = (first, second)
    signed = [
        [e for e in within(r) if isinstance(e, tree.Unary) or tree.is_infix(e, "-")] for r in rows
    ]
    before, after = map(free_names, rows)
    is_alike = 2 * len(before & after) >= len(after) > 1 and "ln" not in tree.names_in(second)
    return is_alike and len(signed[0]) == len(signed[1]) + 1 and {*signed[1]} <= {*signed[0]}
