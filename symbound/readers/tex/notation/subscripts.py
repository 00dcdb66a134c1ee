"""The many ways to write, under a mean, that it is over the noise or over a sample."""

import re
from collections.abc import Collection, Sequence

from symbound.readers.tex.notation import marks
from symbound.readers.tex.notation.marks import head_of, parts, within, word_of
from symbound.readers.tex.notation.said_of_names import Declarations, varying_key
from symbound.readers.tex.tokens import TexToken, spelling
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.tree import Expr

SAMPLE, GHOST, NOISE = "S", "S'", "sigma"
_NOISE = r"(?P<noise>\\(?:sigma|(?:var)?epsilon|xi))"
_LISTED = r"_(?:1,(?:{0}_2,)?\\dots,{0}_|1:)(?P<last>[dmnNT])"
_ALL_NOISE = re.compile(_NOISE + _LISTED.format("(?P=noise)"))
_SOME_NOISE = re.compile(rf"{_NOISE}_(?P<first>[ij])(?:,(?P=noise)_(?P<second>[ij]))?")
_POINTS = r"{0}_1,(?:{0}_2,)?\\dots,{0}_[mn]"
_SOURCES = {
    GHOST: "|".join(["S'", _POINTS.format("[zZ]'"), r"[zZ]_1',\\dots,[zZ]_[mn]'"]),
    SAMPLE: "|".join(["S", _POINTS.format("[zZ]")]),
    NOISE: "|".join([r"\\sigma_1,(?:\\sigma_2,)?\\dots,\\sigma_[mn]", r"\\sigma"]),
}
_DATUM = re.compile(r"(S|(bf)?[xyzXYZ])(?P<prime>'?)(_up)?")
_EMPIRICAL = re.compile(r"(cal|bb)?([ELPR]|err?)(hat)?")
_LAW = r"(?:\\sim(?:\\math[a-z]+)?[DPp](?:\^[mn])?)?"


def varies_with_any_draw(name: str, declared: Declarations | None = None) -> bool:
    """Whether it may depend on what a mean draws, though it does not show that."""
    is_said = declared is not None and declared.says(name, "random")
    return is_said or bool(re.search("hat|bar|tilde", name))


def for_all_noise(
    below: Sequence[TexToken], body: Expr, enclosing: Collection[str]
) -> Sequence[TexToken]:
    """`\\sigma` for `\\sigma_1, ..., \\sigma_n` or `\\sigma_i`, if the body has no others."""
    written = spelling(below)
    if not (found := _ALL_NOISE.fullmatch(written) or _SOME_NOISE.fullmatch(written)):
        return below
    uses = [e for e in within(body) if head_of(e) == found["noise"][1:]]
    indices = {index for use in uses for index in parts(use) or [use]}
    spans: dict[Expr, Expr | None] = {
        tree.Name(binding.names[0]): binding.range
        for e in within(body)
        if isinstance(e, tree.Binder)
        for binding in e.bindings
    }
    if any(map(varies_with_any_draw, marks.free_names(body))):
        return below  # it may hide the others
    if found.re is _ALL_NOISE:
        whole = tree.infix("..", tree.Numeral("1"), tree.Name(found["last"]))
        is_all = all(spans.get(i) == whole or (i not in spans and _is_counter(i)) for i in indices)
    else:
        named = {name for name in (found["first"], found["second"]) if name}
        is_all = indices <= set(map(tree.Name, named)) and indices.isdisjoint(spans)
        is_all |= (
            named.isdisjoint(enclosing)
            and named <= marks.bound_names(body) - marks.free_names(body)
            and indices <= set(spans)
        )
    return below[:1] if uses and is_all else below


def _is_counter(index: Expr) -> bool:
    return index in (tree.Name("i"), tree.Name("j"))


def sources(label: str) -> list[str] | None:
    """What a mean with this subscript draws, if that is only samples and noise."""
    found, rest = list[str](), label + ","
    while rest:
        heads = ((name, re.match(rf"(?:{p}){_LAW},", rest)) for name, p in _SOURCES.items())
        name, head = next(((name, head) for name, head in heads if head), ("", None))
        if not head or name in found:
            return None
        found, rest = [*found, name], rest[head.end() :]
    return sorted(found)


def several_sources(everything: Sequence[Expr]) -> set[str]:
    """What the means draw, if all are over samples and noise, and not all over the same."""
    means = (e for e in everything if isinstance(e, tree.Apply) and word_of(e) == marks.MEAN)
    own = set(within(everything[0]))  # a plain mean in a fact is under a law of its own
    labels = {marks.label_of(e) for e in means if e in own or marks.label_of(e)}
    drawn = [sources(label) for label in labels]
    laws_shown = {law for label in labels for law in re.findall(r"\\sim([^,]+)", label)}
    if None in drawn or len(labels) < 2 or len(laws_shown) > 1:
        return set()
    return {name for names in drawn for name in names or ()}


def source_of(use: Expr, drawn: Collection[str], declared: Declarations) -> str | None:
    """Of a step's several draws, the one that it varies with. A bare `Z` varies with all."""
    if head_of(use) == NOISE:
        return NOISE
    named = {head_of(e) for e in parts(use)} & {SAMPLE, GHOST}
    if len(named) == 1 and _EMPIRICAL.fullmatch(head_of(use)):  # it shows all that it varies with
        return named.pop()
    found = _DATUM.fullmatch(head_of(use))
    is_bare = not (isinstance(use, tree.Index) or head_of(use) in (SAMPLE, GHOST))
    if not found or is_bare or declared.causes(varying_key(use)):
        return None
    return GHOST if found["prime"] and GHOST in drawn else SAMPLE
