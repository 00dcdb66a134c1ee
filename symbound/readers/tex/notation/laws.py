"""Which distributions and conditions are plainly those that the language has."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from symbound.readers.tex.notation import marks
from symbound.readers.tex.notation.marks import free_names, head_of, within, word_of
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.tree import Expr

# What is presumed in reading each.
REMARKS = {
    "normal": "the second parameter of a normal distribution is its variance",
    "bernoulli": "a Bernoulli variable is 0 or 1",
    "uniform_real": "a uniform distribution with two ends is continuous",
    "uniform": "a uniform distribution on a list gives its distinct values equal chances",
}
_FONTS = re.compile(r"\\(math[a-z]+|text[a-z]*|operatorname|rm)")
_DEVIATIONS = (tree.Name("sigma"), tree.Name("s"))  # some write N(mu, sigma)
_DEFAULT_LAW = re.compile(r"(?P<drawn>[^|]+)\\sim(\\math[a-z]+)?[DP](\^\w)?")
_USUAL_LAWS = tuple(map(tree.Name, ("D", "P", "calD", "calP")))
_EVENTS = (*"ABCEG", "calE")
_SHAPED = re.compile(r"(bf|bb|cal).*|[A-Z].*|ones|zeros")


def named(
    word: str, opener: str, items: Sequence[Expr], drawn: str
) -> tuple[str, Sequence[Expr]] | None:
    """The built-in for `word(items)`, and its parameters. `drawn` is the name drawn from it."""
    word, names = _FONTS.sub("", word), free_names(*items)
    is_uniform = re.fullmatch("U|[Uu]ni(f|form)?", word)
    if drawn in marks.INDEX_LETTERS - {"s", "t"} or any(word_of(e) == "?" for e in within(*items)):
        return None
    if is_uniform and opener == r"\{":
        return None if names else ("uniform", items)
    if is_uniform and len(items) == 2 and names.isdisjoint("nmNK"):
        return "uniform_real", items
    if opener != "(" or any(map(_SHAPED.fullmatch, names)):
        return None
    if re.fullmatch("N|[Nn]orm(al)?", word) and len(items) == 2:
        is_deviation = any(tree.Name(head_of(items[1])) == each for each in _DEVIATIONS)
        return None if is_deviation else ("normal", items)
    return (
        ("bernoulli", items) if re.fullmatch("[Bb]er(n|noulli)?", word) and not items[1:] else None
    )


def is_event(condition: Expr) -> bool:
    """Whether a condition is an event, and no random variable, σ-algebra or `X = x`."""
    match condition:
        case tree.Binary("and" | "or", left, right):
            return is_event(left) and is_event(right)
        case tree.Unary("not", event) | tree.Binary("^", event, tree.Name("c" | "C")):
            return is_event(event)
        case tree.Chain(operands, relations):
            return "=" not in relations or not all(map(free_names, operands))
    is_name = isinstance(condition, tree.Name | tree.Index) and head_of(condition) in _EVENTS
    return is_name or tree.is_infix(condition, "in")


def single_draw(mean: Expr) -> tuple[str, str] | None:
    """The `I` and the `P` of a mean over `I ~ P`."""
    match mean:
        case tree.Expectation((tree.Draw((point,), tree.Name(law)),)):
            return point, law
        case tree.Apply() if word_of(mean) == marks.MEAN:
            if found := re.fullmatch(r"(\w)\\sim\\?([A-Za-z]+)", marks.label_of(mean)):
                return found[1], found[2] + "_" * (found[2] == "pi")
    return None


def conditions_of_means(formulas: Sequence[Expr]) -> set[str]:
    """The labels of the means that are no quotients. Beside one, `Pr(A | B)` is a mean too.

    `E[X | B]` is a quotient if `Pr(B)` is written too, which shows that `B` is an event.
    """
    everything = list(within(*formulas))
    both = [marks.parts(e) for e in everything if word_of(e) == marks.CONDITIONAL]
    divisors = [marks.parts(quotient)[1] for quotient, _ in both]
    quotients = {
        id(mean)
        for (_, mean), chance in zip(both, divisors, strict=True)
        if word_of(marks.parts(mean)[0]) == "ind"
        or everything.count(chance) > divisors.count(chance)
    }
    means = (e for e in everything if word_of(e) == marks.MEAN and id(e) not in quotients)
    return {marks.label_of(e) for e in means if isinstance(e, tree.Apply)}


def default_laws(formulas: Sequence[Expr]) -> dict[str, tree.Apply | tree.Draw]:
    """The mean over `S ~ D^m`, by its `S`, if these formulas draw `S` from nothing else; and
    likewise the draw `z ~ D`, by the name that its law has where none is shown."""
    everything = (e for e in within(*formulas) if isinstance(e, tree.Expectation))
    draws = {d for e in everything for d in e.draws if head_of(d.source) != unshown_law(d.names)}
    means = [e for e in within(*formulas) if isinstance(e, tree.Apply) and word_of(e) == marks.MEAN]
    labels = set(map(marks.label_of, means))
    return {
        unshown_law(draw.names): draw
        for draw in draws
        if draw.source in _USUAL_LAWS and sum(each.names == draw.names for each in draws) == 1
    } | {
        found["drawn"]: mean
        for mean in means
        if (found := _DEFAULT_LAW.fullmatch(marks.label_of(mean)))
        if sum(label.startswith(rf"{found['drawn']}\sim") for label in labels) == 1
    }


def unshown_law(names: Sequence[str]) -> str:
    return "P_" + "_".join(names)


def with_default_laws(formula: Expr, known: Mapping[str, tree.Apply | tree.Draw]) -> Expr:
    """Make `E_S` the `E_{S ~ D^m}` that it is short for."""

    def change(expr: Expr) -> Expr | None:
        if isinstance(expr, tree.Expectation):
            draw = known.get(head_of(expr.draws[0].source))
            body = with_default_laws(expr.body, known)
            return replace(expr, draws=(draw,), body=body) if isinstance(draw, tree.Draw) else None
        if not isinstance(expr, tree.Apply) or word_of(expr) != marks.MEAN:
            return None
        if not isinstance(full := known.get(marks.label_of(expr)), tree.Apply):
            return None
        body = with_default_laws(expr.arguments[0], known)
        return tree.Apply(full.function, (body, *full.arguments[1:]), place=expr.place)

    return marks.rewritten(formula, change) if known else formula
