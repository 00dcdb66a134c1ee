"""What looks mistyped in a step, whatever its facts. It makes a slip of a step that is false as
read, and is otherwise only a note."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from symbound.checker.proofreading.faults.copying import miscopies, restated
from symbound.checker.proofreading.faults.fixes import (
    Edit,
    Misprint,
    Nature,
    edited,
    latex_of,
    tokens_of,
)
from symbound.checker.proofreading.faults.strays import odd_one_out, strays
from symbound.checker.proofreading.faults.usage import Usage
from symbound.checker.proofreading.faults.written_names import (
    COUNTERS,
    Tokens,
    big_operators,
    names_among,
)
from symbound.readers.tex.commands import LARGE_OPERATORS
from symbound.readers.tex.documents.rows import WrittenStep
from symbound.readers.tex.documents.step_claims import DocumentStep
from symbound.readers.tex.notation import marks
from symbound.readers.tex.notation.marks import free_names, head_of, parts, within, word_of
from symbound.readers.tex.tokens import spelling
from symbound.support.errors import InputError
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.tree import Expr


def misprints(steps: Sequence[DocumentStep], usage: Usage) -> dict[int, Misprint]:
    """The first of each step that has one, by its position. A chain has each only once."""
    found, said = dict[int, Misprint](), set[str]()
    for position, step in enumerate(steps):
        said = set() if step.written.opens_chain else said
        own: list[Misprint] = []
        with suppress(InputError, RecursionError):
            own += _idle_variables(step.written)
            own += strays(step.written, usage)
            later = steps[position + 1 : position + 2]
            after = next((s for s in later if s.written.left is step.written.right), None)
            own += miscopies(step, after) if after else ()
            if not isinstance(step.claim, InputError):
                if all(spelling(s.written.right) != "0" for s in (step, after or step)):
                    own += map(Misprint, _differences_of_one_thing(step.claim))
                if not own and _has_plain_sums(tokens_of(step.written)):
                    own += map(Misprint, _escaped_indices(step.claim))
                own += odd_one_out(step.written, usage) if step.is_asserted else ()
        own = [each for each in own if not _leaves_nothing(step.written, each.edit)]
        if fresh := [each for each in own if each.reason not in said]:
            found[position] = fresh[0]
        said.update(each.reason for each in own)
    with suppress(InputError):
        found |= {k: each for k, each in restated(steps) if k not in found or found[k].is_faint}
    return dict(sorted(found.items()))


def _leaves_nothing(step: WrittenStep, edit: Edit | None) -> bool:
    """Whether the edit makes both sides the same: then what it undoes is the point of the step."""
    with suppress(InputError):
        if edit and (mended := edited(step, edit)):
            return spelling(mended.left) == spelling(mended.right)
    return False


def _idle_variables(step: WrittenStep) -> Iterator[Misprint]:
    """A sum or a supremum whose variable is not in its term, where one like it is."""
    for offset, side in ((0, step.left), (len(step.left) + 1, step.right)):
        operators = list(big_operators(side))
        bound = {token.text for each in operators for token in side[each.start : each.body]}
        for operator in operators:
            variable, body = side[operator.variable].text, side[operator.body :]
            twins = {rf"\hat{variable}", f"{variable}^*", variable.swapcase()} - bound
            like = [n for n in names_among(body) if n.text in twins]
            taken = {k for name in like for k in range(name.start, name.end)}
            if any(token.text == variable and k not in taken for k, token in enumerate(body)):
                continue
            spans = [(name.start, name.end) for name in like]
            if variable in COUNTERS and not any(each.start > operator.start for each in operators):
                ends = {token.text for token in side[operator.start : operator.body]}
                indices = COUNTERS - (bound - ends)
                spans = [
                    (k, k + 1)
                    for name in names_among(body)
                    for k in range(name.middle, name.end)
                    if body[k].text in indices and name.scripts[1:].strip("()") == body[k].text
                ]
            if spans:
                other, start = latex_of(body[slice(*spans[0])]), offset + operator.body
                changes = tuple(
                    (start + a, start + b, variable)
                    for a, b in spans
                    if latex_of(body[a:b]) == other
                )
                command = side[operator.start].text
                reason = f"`{command}` runs over `{variable}`, but its term has `{other}` instead"
                yield Misprint(reason, Edit("a name", Nature.NAME, changes))


def _has_plain_sums(tokens: Tokens) -> bool:
    """Whether each says plainly what it runs over. Any other may bind an index unseen."""
    plain = {
        each.start
        for each in big_operators(tokens)
        if each.ends or {"=", ","}.isdisjoint(t.text for t in tokens[each.start : each.body])
    }
    return all(k in plain for k, token in enumerate(tokens) if token.text in LARGE_OPERATORS)


def _escaped_indices(claim: Expr) -> Iterator[str]:
    """The index of a sum, where it also stands outside. `a_i / \\sum_i a_i` is customary, and
    so is keeping the one term in which `x_i'` differs from `x_i`."""
    if any(isinstance(e, tree.Index) and head_of(e).endswith("'") for e in within(claim)):
        return
    divisors = set(within(*(e.right for e in within(claim) if tree.is_infix(e, "/"))))
    sums = [e for e in within(claim) if _is_sum(e) and e not in divisors]
    indices = COUNTERS & {name for each in sums for name in _own_names(each)}
    for name in sorted(indices & set(_loose_names(claim))):
        yield f"`{name}` is the index of a sum or a product, and also stands outside it"


def _is_sum(expr: Expr) -> bool:
    return isinstance(expr, tree.Binder) and f"\\{expr.kind}" in LARGE_OPERATORS


def _own_names(expr: Expr) -> set[str]:
    heads = expr.bindings if isinstance(expr, tree.Binder) else ()
    return {name for head in heads for name in head.names}


def _loose_names(expr: Expr) -> Iterator[str]:
    """The free names that stand bare, but for those that may be bound in a way that is not read.

    In `n E[X_i]`, the `i` customarily stands for any one of them.
    """
    inner: Sequence[Expr] = parts(expr)
    if isinstance(expr, tree.Name):
        yield expr.name
    elif word_of(expr) == marks.MEAN or isinstance(expr, tree.Expectation):
        body = expr.body if isinstance(expr, tree.Expectation) else inner[0]
        inner = [body] if any(map(_is_sum, within(body))) else []
    elif word_of(expr) == "?" or any(head_of(e) in ("Pi", "Sigma") for e in inner):
        inner = []
    own = _own_names(expr)
    yield from (
        n for each in inner for n in _loose_names(each) if n not in own and n in free_names(expr)
    )


def _differences_of_one_thing(claim: Expr) -> Iterator[str]:
    for outer in within(*parts(claim)):
        for expr in () if tree.is_infix(outer, "+", "-") else parts(outer):
            if tree.is_infix(expr, "-") and expr.left == expr.right and head_of(expr.left):
                yield f"`{head_of(expr.left)}` is subtracted from itself"
