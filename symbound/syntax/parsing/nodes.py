"""What each named rule of grammar.lark builds.

A builder gets the first token of its rule, then the values of its symbols, without punctuation.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from symbound.support.errors import InputError
from symbound.syntax.parsing import blocks, proofs, tree
from symbound.syntax.parsing.indentation import Positioned, is_outside, nest
from symbound.syntax.parsing.lexer import Token
from symbound.syntax.parsing.tree import Binding, Expr

Names = tuple[Token, ...]
Settings = tuple[tuple[Token, Expr], ...]
Builder = Callable[..., Any]


def _text(token: Token | None) -> str | None:
    return token.text if token else None


def _texts(names: Names) -> tuple[str, ...]:
    return tuple(name.text for name in names)


def _settings(settings: Settings) -> tuple[tuple[str, Expr], ...]:
    values: dict[str, Expr] = {}
    for name, value in settings:
        if name.text in values:
            raise InputError(f"`{name.text}` is given a value twice", name.place)
        values[name.text] = value
    return tuple(values.items())


def _plain(node: Builder) -> Builder:
    return lambda at, *parts: node(*parts, place=at.place)


def _worded(node: Builder) -> Builder:
    return lambda at, word, *parts: node(word.text, *parts, place=at.place)


def _filter_set(at: Token, member: Expr, condition: Expr) -> Expr:
    match member:
        case tree.Binary("in", tree.Name(name), members):
            return tree.Filter(name, members, condition, place=at.place)
    raise InputError("write a subset as `{x in A : p}`, or an image as `{t | x in A}`", at.place)


def _image(at: Token, body: Expr, bindings: tuple[Binding, ...]) -> Expr:
    match body:
        case tree.Binary("in", tree.Name(name), _) if any(name in b.names for b in bindings):
            raise InputError(f"write a subset with a colon: `{{{name} in A : p}}`", at.place)
    return tree.Image(body, bindings, place=at.place)


def _index(at: Token, sequence: Expr, indices: tuple[Expr, ...]) -> Expr:
    for position, index in enumerate(indices):
        sequence = tree.Index(sequence, index, after_comma=position > 0, place=at.place)
    return sequence


def _table(at: Token, function: Expr, *rows: tuple[Any, Expr]) -> Expr:
    defaults = [key is None for key, _ in rows]
    if function == tree.Name("dist") and not any(defaults):
        return tree.Weights(rows, place=at.place)
    if function != tree.Name("table"):
        raise InputError("only `table(...)` and `dist(...)` take `key: value` pairs", at.place)
    if sum(defaults) != 1 or not defaults[-1]:
        raise InputError("a table ends with its default: `table(k: v, else: v0)`", at.place)
    return tree.TableLiteral(rows[:-1], rows[-1][1], place=at.place)


def _bare_names(at: Token, *parts: Any) -> tuple[Binding, ...]:
    before, names = parts[0] if len(parts) == 2 else (), parts[-1]
    return (*before, Binding(_texts(names), place=names[0].place))


def _link(at: Token, relation: Token, right: Expr, by: list[Positioned] | None = None) -> Any:
    if relation.text == "!=":
        raise InputError("the lines of a `calc` are joined by =, <, <=, > or >=", at.place)
    return proofs.Link(relation.text, right, (), place=at.place), by[0] if by else None


def _calc(at: Token, first: Expr, *lines: tuple[proofs.Link, Positioned | None]) -> list[Any]:
    links: list[proofs.Link] = []
    after: list[Positioned] = []
    for link, by in lines:
        if after:
            message = "this `by` is inside a `calc`, so indent it deeper than the word `calc`"
            raise InputError(message, after[0].word.place)
        if by and is_outside(by.word, at):
            after.append(by)
        elif by and isinstance(by.step, proofs.By):
            link = replace(link, uses=by.step.uses)
        links.append(link)
    return [proofs.Calc(first, tuple(links), place=at.place), *after]


def _positioned(at: Token, steps: Any) -> list[Positioned]:
    several = steps if isinstance(steps, list | tuple) else [steps]
    return [step if isinstance(step, Positioned) else Positioned(step, at) for step in several]


def _routine_calc(at: Token, *parts: Any) -> list[Any]:
    calc, *after = _calc(at, *parts)
    return [replace(calc, is_routine=True), *after]


def _tag(at: Token, name: Token, terms: tuple[Expr, ...] = ()) -> blocks.TagLine:
    if name.text not in blocks.TAG_NAMES:
        known = ", ".join(blocks.TAG_NAMES)
        raise InputError(f"unknown tag `{name.text}`; the tags are {known}", name.place)
    return blocks.TagLine(name.text, terms, place=at.place)


def _result(
    at: Token,
    kind: Token,
    name: Token,
    title: Token | None,
    tags: tuple[blocks.TagLine, ...],
    clauses: tuple[blocks.Clause, ...],
    claim: Expr,
    rest: tuple[Any, ...],
    citation: str | None = None,
) -> blocks.ResultBlock:
    examples = tuple(item for item in rest if isinstance(item, blocks.ExampleLine))
    steps = [step for item in rest if isinstance(item, list) for step in item]
    if steps and kind.text in ("conjecture", "axiom", "cite"):
        message = f"`{kind.text}` takes no proof; to prove `{name.text}`, make it a `theorem`"
        if steps[0].word.text in ("assume", "let"):
            message = f"`{steps[0].word.text}` goes before `show`"
        raise InputError(message, steps[0].word.place)
    header = (kind.text, name.text, _text(title), citation, tags)
    return blocks.ResultBlock(*header, clauses, claim, examples, nest(steps), place=at.place)


def _cite(at: Token, name: Token, title: Token | None, *parts: Any) -> blocks.ResultBlock:
    early_tags, source, tags, clauses, claim, rest = parts
    return _result(at, at, name, title, early_tags + tags, clauses, claim, rest, source.text)


def _derive(at: Token, name: Token, title: Token | None, *parts: Any) -> blocks.Derive:
    tags, clauses, goal, options, examples = parts
    given: dict[str, Any] = {}
    for word, value in (goal, *options):
        if word.text in given:
            raise InputError(f"this block has `{word.text}` twice", word.place)
        is_names = word.text in ("over", "minimize")
        given[word.text] = tuple((n.text, n.place) for n in value) if is_names else value
    return blocks.Derive(
        name.text,
        _text(title),
        tags,
        clauses,
        bound=given.get("bound"),
        start=given.get("from"),
        over=given.get("over"),
        using=given.get("using", ()),
        minimize=given.get("minimize", ()),
        expect=given.get("expect"),
        examples=examples,
        place=at.place,
    )


_LISTS: dict[str, Builder] = {
    "same": lambda at, value: value,
    "nothing": lambda at: None,
    "items": lambda at, *items: items,
    "appended": lambda at, items, item: (*items, item),
    "joined": lambda at, *groups: tuple(item for group in groups for item in group),
    "unlabelled": lambda at, value: (None, value),
}
_SORTS_AND_BINDINGS: dict[str, Builder] = {
    "sort": lambda at, name, *args: tree.SortExpr(name.text, args, place=at.place),
    "function_sort": lambda at, *args: tree.SortExpr("->", args, place=at.place),
    "pair_sort": lambda at, *args: tree.SortExpr("*", args, place=at.place),
    "sorted_binding": lambda at, names, sort: Binding(_texts(names), sort=sort, place=at.place),
    "ranged_binding": lambda at, names, members: Binding(_texts(names), members, place=at.place),
    "bare_names": _bare_names,
    "draw": lambda at, *parts: tree.Draw(_texts(parts[:-1]), parts[-1], place=at.place),
}
_TERMS: dict[str, Builder] = {
    "name": lambda at, word: tree.Name(word.text, spelling=word.spelling, place=at.place),
    "numeral": _worded(tree.Numeral),
    "unary": _worded(tree.Unary),
    "binder": _worded(tree.Binder),
    "binary": lambda at, left, sign, right: tree.Binary(sign.text, left, right, place=at.place),
    "not_in": lambda at, x, _not, _in, members: tree.Unary(
        "not", tree.Binary("in", x, members, place=at.place), place=at.place
    ),
    "chain": lambda at, *parts: tree.Chain(parts[::2], _texts(parts[1::2]), place=at.place),
    "root": lambda at, _, x: tree.call("sqrt", x, place=at.place),
    "fun": lambda at, bindings, body: tree.Binder("fun", bindings, body, place=at.place),
    "conditional": _plain(tree.If),
    "whp": _plain(tree.Whp),
    "expectation": _plain(tree.Expectation),
    "probability": _plain(tree.Probability),
    "apply": _plain(tree.Apply),
    "index": _index,
    "update": _plain(tree.Update),
    "pair": _plain(tree.Pair),
    "annotated": _plain(tree.Annotated),
    "list_literal": _plain(tree.ListLiteral),
    "set_literal": lambda at, elements=(): tree.SetLiteral(elements, place=at.place),
    "tabulate": lambda at, body, i, indices: tree.Tabulate(body, i.text, indices, place=at.place),
    "image": _image,
    "filter_set": _filter_set,
    "table": _table,
}
_STEPS: dict[str, Builder] = {
    "labelled": lambda at, label, claim: (label.text, claim),
    "positioned": _positioned,
    "routine_have": lambda at, claim: proofs.Have(*claim, place=at.place, is_routine=True),
    "routine_case": lambda at, claim: proofs.Case(*claim, place=at.place, is_routine=True),
    "routine_calc": _routine_calc,
    "use": lambda at, name, settings=(): proofs.Use(name.text, _settings(settings), place=at.place),
    "by": _plain(proofs.By),
    "link": _link,
    "calc": _calc,
    "suppose": lambda at, claim: proofs.Suppose(*claim, place=at.place),
    "let": lambda at, *pairs: [proofs.Let(x.text, value, place=x.place) for x, value in pairs],
    "have": lambda at, claim: proofs.Have(*claim, place=at.place),
    "take": _plain(proofs.Take),
    "witnesses": lambda at, pairs: [
        proofs.TakeWitness(x.text, value, place=x.place) for x, value in pairs
    ],
    "obtain": lambda at, bindings, claim: proofs.Obtain(bindings, *claim, place=at.place),
    "case": lambda at, claim: proofs.Case(*claim, place=at.place),
    "cases": lambda at, conditions=(): proofs.Cases(conditions, place=at.place),
    "induction": lambda at, name, start, general: proofs.Induction(
        name.text, start, _texts(general), place=at.place
    ),
}
_BLOCKS: dict[str, Builder] = {
    "import_block": lambda at, *names: blocks.Import(".".join(_texts(names)), place=at.place),
    "note": _worded(blocks.Note),
    "titled_note": lambda at, title, text: blocks.Note(text.text, title.text, place=at.place),
    "notation": lambda at, style, name, params, template: blocks.Notation(
        _text(style), name.text, _texts(params), template.text, place=at.place
    ),
    "define": lambda at, name, params, title, body, requires: blocks.Define(
        name.text, _text(title), params, body, requires, place=at.place
    ),
    "fix": lambda at, bindings: [blocks.Fix(bindings, place=at.place)],
    "example": lambda at, settings: blocks.ExampleLine(_settings(settings), place=at.place),
    "tag": _tag,
    "result": _result,
    "cite": _cite,
    "derive": _derive,
}
BUILDERS = _LISTS | _SORTS_AND_BINDINGS | _TERMS | _STEPS | _BLOCKS
