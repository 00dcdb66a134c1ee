"""A display as it stands: its steps, and the remarks and conditions that are written among them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import takewhile

from symbound.readers.tex.chains import rows_of
from symbound.readers.tex.cursor import FONTS, WORDS, is_letter
from symbound.readers.tex.notation.reading.atoms import CLOSERS, OPENERS, closing, outer_positions
from symbound.readers.tex.relations import RELATIONS
from symbound.readers.tex.tokens import (
    THIN,
    WIDE,
    TexToken,
    commands,
    group_end,
    simplify,
    spelling,
    text_at,
    usual_spelling,
)
from symbound.support.errors import InputError

DEFINES, DOLLAR = ":=", "¤"
_REMARK = re.compile(
    r"\W*(for|if|since|because|by|as|whe(re|n)|with|using|\w+ityof)", re.IGNORECASE
)
_BRACKETED = re.compile(r"\{?\(\$")  # a formula alone, as a reason
# These name a quantity, and so may be a side of a step.
_QUANTITY = re.compile(r"\W*([ivx]+|\w|[lr]hs|(?!by).*(term|part|bias|variance|error)\w?)?\W*")
_WORD, _PROPER_NAME = re.compile("[a-z]{4}"), re.compile("[A-Z][a-z]{3}")
MATRIX_ORDERS = {r"\preceq": "<=", r"\succeq": ">=", r"\preccurlyeq": "<=", r"\succcurlyeq": ">="}
UP_TO_A_CONSTANT = {r"\lesssim": "<=", r"\gtrsim": ">="}
_COMPARISONS = {*RELATIONS, DEFINES, "=:", *MATRIX_ORDERS, *UP_TO_A_CONSTANT}
_COMPARISONS |= {
    *commands("approx simeq equiv ll gg propto asymp prec succ subset subseteq supseteq")
}
# These end a side, but what they say is no step of a calculation.
_DECLARATIONS = {"in", *commands("sim to rightarrow longrightarrow mapsto notin leftarrow gets")}
_ARROWS = {"=>", "<=>", *commands("therefore Leftarrow impliedby")}
_AND_SO_ON = commands("vdots cdots dots ldots")  # as a whole row
_SIGNS = ("+", "-", "*", "/")
_SAME = dict.fromkeys(commands("coloneqq coloneq triangleq doteq"), DEFINES)
_SAME |= dict.fromkeys(commands("eqqcolon eqcolon"), "=:")
_SAME |= dict.fromkeys(commands("textup textnormal textit textsf textsc emph hbox"), r"\text")
_SAME |= dict.fromkeys(commands("textmd textsl texttt"), r"\text")
_SAME |= {r"\Vert": r"\|", r"\parallel": r"\|", "‖": r"\|", r"\colon": ":"}
_SAME |= {r"\bf": r"\mathbf", r"\cal": r"\mathcal", r"\rm": r"\mathrm", r"\Bbb": r"\mathbb"}
_BARE = {
    *commands("middle bigm Bigm mathop mathrel mathbin mathord limits nolimits scriptstyle small")
}
_BARE |= {*commands("allowdisplaybreaks displaybreak ensuremath xspace mathstrut qed protect tiny")}
_UNWRAPPED = {*commands("underbrace overbrace boxed mathclap smash substack lefteqn cancel")}
_WITHOUT_ARGUMENT = {*commands("color vspace footnote intertext shortintertext tag label")}
_JOINED = {(":", "="): DEFINES, ("=", ":"): "=:", (r"\not", "="): "!=", (r"\not", "in"): r"\notin"}
Tokens = Sequence[TexToken]


@dataclass
class WrittenStep:
    left: Tokens
    relation: TexToken
    right: Tokens
    opens_chain: bool
    is_premise: bool = False  # it stands before an arrow, so it is not asserted
    problem: str = ""  # why its sides are in doubt
    is_consequence: bool = False  # it stands after an arrow


@dataclass
class _Run:
    sides: list[list[TexToken]] = field(default_factory=lambda: [[]])
    relations: list[TexToken] = field(default_factory=list)
    doubtful: set[int] = field(default_factory=set)
    unclosed: set[int] = field(default_factory=set)  # the sides that lack a closing bracket
    is_indented: bool = False  # it starts after an `&`, as each of a list of equations does
    is_premise: bool = False
    is_consequence: bool = False


def spelling_of(step: WrittenStep) -> str:
    tokens = (*step.left, step.relation, *step.right)
    return "".join(" " * bool(token.gap) + token.text for token in tokens).strip()


def cleaned(tokens: Tokens) -> list[TexToken]:
    """Simplified tokens, without braces under terms, colours and the like."""
    kept = simplify(list(_without_decoration(tokens)))
    done: list[TexToken] = []
    for token in kept:
        last = done[-1].text if done else ""
        if joined := _JOINED.get((last, token.text)):
            done[-1] = done[-1]._replace(text=joined)
        elif last == token.text and last in ("|", r"\lvert", r"\rvert") and not token.gap:
            done[-1] = done[-1]._replace(text={"|": "||"}.get(last, last.replace("v", "V")))
        else:
            is_definition = token.text in (r"\overset", r"\stackrel")
            done.append(token._replace(text=DEFINES) if is_definition else token)
    # In `||x| - |y||` and `|a||b|` the double bars are no norm.
    texts = [token.text for token in done]
    is_norm = texts.count("||") % 2 == 0 and not re.search(
        r"\|\|[^|]*(?<!\|)\|(?!\|)", " ".join(texts)
    )
    for position in reversed(range(len(done))):
        if texts[position] == "||":
            bars = [done[position]._replace(text=r"\|" if is_norm else "|")]
            done[position : position + 1] = bars * (1 if is_norm else 2)
    return done


def _without_decoration(tokens: Tokens) -> Iterator[TexToken]:
    position = 0
    while position < len(tokens):
        token, text = tokens[position], tokens[position].text
        position += 1
        following = tokens[position].text if position < len(tokens) else ""
        if text in _WITHOUT_ARGUMENT or text == r"\textcolor":
            position = group_end(tokens, position + (following == "*"))
        is_unwrapped = text in _UNWRAPPED or (text == r"\underline" and _is_sum(tokens, position))
        if is_unwrapped or text == r"\textcolor" or (text in _BARE and following == "{"):
            start, position = position, group_end(tokens, position)
            inner = [
                t._replace(text=",") if t.text == "\\\\" else t for t in tokens[start:position]
            ]
            has_brace = "brace" in text or spelling(inner).startswith(
                (r"\underbrace", r"\overbrace")
            )
            is_open = inner[0].text == "{" and spelling(inner[1:2]) not in (r"\bf", r"\rm")
            inner = list(_without_decoration(inner[1:-1] if is_open else inner))
            position += spelling(tokens[position : position + 1]) == r"\limits"
            if has_brace and spelling(tokens[position : position + 1]) in ("_", "^"):
                position += 1 + (spelling(tokens[position + 1 : position + 2]) in WORDS)
                position = group_end(tokens, position)
            yield from inner
        elif text == r"\underset":
            middle = group_end(tokens, position)
            below, position = tokens[position:middle], group_end(tokens, middle)
            inner = list(_without_decoration(tokens[middle:position]))
            yield from inner[1:-1] if inner[0].text == "{" else inner
            if len(inner) > 3 or spelling(simplify(inner)) not in RELATIONS:
                yield from (token._replace(text="_"), *_without_decoration(below))
        elif text in (r"\overset", r"\stackrel"):
            middle = group_end(tokens, position)
            end = group_end(tokens, middle)
            sign = simplify([t for t in tokens[middle:end] if t.text not in "{}"])
            is_plain = len(sign) == 1 and sign[0].text in RELATIONS
            is_odd = re.fullmatch(r"(\\\w+)*[dpD?]|.*a\.s.*", spelling(tokens[position:middle]))
            yield from (
                [token._replace(text=r"\sim")]
                if is_odd or not is_plain
                else tokens[position - 1 : end]
            )
            position = end
        elif text in FONTS and spelling(tokens[position : position + 3]) == r"\nabla":
            position = group_end(tokens, position)
            yield token._replace(text=r"\nabla")
        elif text == "{" and following in (r"\bf", r"\cal", r"\rm"):
            yield from (token._replace(text=_SAME[following]), token._replace(gap=""))
            position += 1
        elif text in (r"\left", r"\right") and following in ("<", ">", r"\|", r"\Vert"):
            ends = ("\\langle", "\\rangle") if following in "<>" else ("\\lVert", "\\rVert")
            yield tokens[position]._replace(text=ends[text == r"\right"], gap=token.gap)
            position += 1
        elif text == r"\llbracket" and (inside := _event_in_brackets(tokens[position:])):
            yield from (token._replace(text=each, gap="") for each in (r"\mathbb", "1", "["))
            yield from (*_without_decoration(inside), token._replace(text="]", gap=""))
            position += len(inside) + 1
        elif text == r"\operatorname":
            position += following == "*"
            inner_start = tokens[position + 1].text if position + 1 < len(tokens) else ""
            if inner_start[:1] == "\\" and inner_start not in (r"\,", r"\!"):
                start, position = position, group_end(tokens, position)
                yield from _without_decoration(tokens[start + 1 : position - 1])
            else:
                yield token
        elif text not in _BARE and text not in _WITHOUT_ARGUMENT:
            yield token._replace(text=_SAME.get(text, text))


def _is_sum(tokens: Tokens, start: int) -> bool:
    """Whether the group that starts here has several terms. A line under one name is an accent."""
    inner = tokens[start + 1 : group_end(tokens, start) - 1]
    return any(inner[k].text in "+-" for k in outer_positions(inner)[1:])


def _event_in_brackets(tokens: Tokens) -> Tokens:
    """What stands in double brackets, if they are an indicator and not, say, a range."""
    inside = list(takewhile(lambda token: token.text != r"\rrbracket", tokens))
    is_event = any(usual_spelling(token.text) in (*RELATIONS, "in") for token in inside)
    return inside if is_event and len(inside) < len(tokens) else ()


def split_display(
    tokens: Tokens, kind: str, *, is_exact: bool = False
) -> tuple[list[WrittenStep], list[Tokens]]:
    """The steps of a display whose macros are expanded, and its remarks. If `is_exact`, words that
    open a row are a reason only if they say so."""
    runs, remarks = [_Run()], list[Tokens]()
    for position, token in enumerate(tokens):
        if token.text in (r"\tag", r"\intertext", r"\shortintertext"):
            start = position + 1 + (spelling(tokens[position + 1 : position + 2]) == "*")
            remarks.append(
                [token._replace(text=r"\text"), *tokens[start : group_end(tokens, start)]]
            )
        elif token.text in (r"\overset", r"\stackrel"):
            above = tokens[position + 2 : group_end(tokens, position + 1) - 1]
            is_words = text_at(above, 0) in WORDS and group_end(above, 1) == len(above)
            if is_words and _WORD.search(spelling(above[1:])) and "$" not in spelling(above):
                remarks.append([token._replace(text=r"\text"), *above[1:]])
    rows = list(rows_of(tokens))
    for number_of_row, cells in enumerate(rows):
        row: list[TexToken] = []
        try:
            for number, cell in enumerate(cells):
                part = cleaned(_keeping_dollars(cell))
                is_apart = number > 1 and (number % 2 == 0 or not cells[number - 1])
                if part and is_apart and "eqnarray" not in kind:
                    part[0] = part[0]._replace(gap=WIDE)
                elif part and number == 1 and row and part[0].gap == WIDE:
                    part[0] = part[0]._replace(gap=THIN)
                row += part
        except InputError:
            row = [t._replace(text="&") for cell in cells for t in cell[:1]]
        if runs[-1].relations and (length := _length_of_reason(row)):
            may_be_a_side = is_exact or _length_of_reason([*runs[-1].sides[0], row[length]])
            if may_be_a_side and not _REMARK.match(_in_letters(row[:length])):
                runs[-1].doubtful.add(len(runs[-1].relations) + 1)
            remarks.append(row[:length])
            row = row[length:]
        if spelling(row) in _AND_SO_ON:
            runs.append(_Run())
        elif row:
            if runs[1:] and not runs[-1].sides[0] and row[0].text in _SIGNS:  # the dots were terms
                runs[-2].doubtful.add(len(runs[-2].relations))
            later = [token for each in rows[number_of_row:] for cell in each for token in cell]
            _give_up_on_brackets(runs[-1], row, later)
            remarks += _add_row(
                runs, row, is_indented=(len(cells) > 1 and not cells[0]) or "multline" in kind
            )
    for run in runs:
        _close_up(run)
    steps = [
        WrittenStep(
            left, relation, right, k == 0, run.is_premise, _problem(run, k), run.is_consequence
        )
        for run in runs
        for k, (left, relation, right) in enumerate(
            zip(run.sides, run.relations, run.sides[1:], strict=False)
        )
        if relation.text in _COMPARISONS
    ]
    return steps, remarks


def _length_of_reason(row: Tokens) -> int:
    """That of the `(Jensen)` or `(x > 0)` that stands before the relation which opens a row."""
    is_text = row[0].text in WORDS and text_at(row, 2) == "(" if row else False
    end = closing(row, int(is_text)) + 1 if is_text or text_at(row, 0) == "(" else 0
    if not end or end >= len(row) or row[end].text not in _COMPARISONS:
        return 0
    inside = row[1 : end - 1]
    is_statement = any(_is_relation(inside[k]) for k in outer_positions(inside))
    letters = "".join(" " * bool(t.gap) + (t.text if is_letter(t.text) else " ") for t in inside)
    has_words = any(t.text in WORDS and text_at(inside, k + 1) == "{" for k, t in enumerate(inside))
    has_words &= _WORD.search(letters) is not None and not {"_", "("} & {
        t.text for t in inside[-2:]
    }
    is_named = is_text or has_words or _PROPER_NAME.match(letters.strip())
    is_sum = any(inside[k].text == "+" for k in outer_positions(inside)) and not is_text
    is_side = is_sum or _QUANTITY.fullmatch(_in_letters(row[:end]))
    return end * bool(is_statement or (is_named and not is_side))


def _in_letters(tokens: Tokens) -> str:
    return spelling([token for token in tokens if token.text not in WORDS]).lower()


def _close_up(run: _Run) -> None:
    """Make one step of `a <= ... <= b`."""
    for k in reversed(range(1, len(run.relations))):
        signs = {run.relations[k - 1].text, run.relations[k].text}
        if spelling(run.sides[k]) in _AND_SO_ON and len(signs) == 1 and not run.doubtful:
            del run.sides[k], run.relations[k - 1]


def _keeping_dollars(cell: Tokens) -> Tokens:
    """With `DOLLAR` for each `$` of a remark like `\\text{for $x > 0$}`, as cleaning drops it."""
    kept = list(cell)
    for start in (k + 1 for k in outer_positions(cell)[:-1] if _starts_prose(cell, k)):
        inside = range(start, group_end(cell, start))
        if _REMARK.match(text := spelling(cell[start : inside.stop])) or _BRACKETED.match(text):
            for position in (k for k in inside if cell[k].text == "$"):
                kept[position] = cell[position]._replace(text=DOLLAR)
    return kept


def _give_up_on_brackets(run: _Run, row: list[TexToken], later: Tokens) -> None:
    """A bracket that the display never closes ends with its row, and so spoils one side only."""
    if row[0].text in _COMPARISONS and (depth := _depth(run.sides[-1])) > 0 <= _depth(later):
        run.sides[-1] += [run.sides[-1][-1]._replace(text="}")] * depth
        run.unclosed.add(len(run.relations))


def _problem(run: _Run, step: int) -> str:
    if run.unclosed & {step, step + 1}:
        return "a bracket on one side of this step is not closed"
    if run.doubtful & {step, step + 1}:
        return "it is not clear where a side of this step starts or ends"
    return (
        ""
        if run.sides[step] and run.sides[step + 1]
        else "a side of this step is not in the display"
    )


def _depth(tokens: Tokens) -> int:
    return sum((t.text in OPENERS) - (t.text in CLOSERS) for t in tokens)


def _is_relation(token: TexToken) -> bool:
    return token.text in _COMPARISONS or token.text in _DECLARATIONS


def _add_row(runs: list[_Run], row: list[TexToken], *, is_indented: bool) -> list[Tokens]:
    """Add a row to the chains, and give its remarks."""
    run, first = runs[-1], row[0]
    last = run.sides[-1]
    has_relation = any(_is_relation(row[k]) for k in outer_positions(row))
    is_open = not last or last[-1].text in _SIGNS or _depth(last) > 0
    if not last and run.relations and run.relations[-1].text == first.text:
        run.relations[-1], row = first, row[1:]
    elif last and last[-1].text == first.text == "+":
        row = row[1:]
    elif (
        first.text == "-"
        and last
        and (last[-1].text == "-" or (has_relation and is_indented and not is_open))
    ):
        run.doubtful.add(len(run.relations))
    elif not (is_open or _is_relation(first) or first.text in ("+", "*", "/", *_ARROWS)) and (
        first.text != "-" or has_relation
    ):
        is_next_in_list = run.is_indented and bool(run.relations)
        may_go_on = not (has_relation and (is_next_in_list or not is_indented))
        may_go_on &= not _starts_prose(row, 0)
        if may_go_on:
            run.doubtful.add(len(run.relations))
        runs.append(_Run(doubtful={0} if may_go_on else set()))
    if row:
        row[0] = row[0]._replace(gap=" ")
    if not (runs[-1].relations or runs[-1].sides[0]):
        runs[-1].is_indented = is_indented
    depth = _depth(runs[-1].sides[-1])
    for position, token in enumerate(row):
        run = runs[-1]
        side = run.sides[-1]
        if depth > 0 or (side and side[-1].text in ("^", "_")):
            side.append(token)
        elif _is_relation(token):
            run.relations.append(token)
            run.sides.append([])
        elif token.text in _ARROWS:
            run.is_premise = run.is_premise or len(runs) == 1 or runs[-2].is_premise is False
            runs.append(_Run(is_consequence=True))
        elif token.text in (",", ";", ".") and not (
            token.text == "." and spelling(row[position + 1 : position + 2]).isdigit()
        ):
            rest = row[position + 1 :]
            if rest and not run.relations:  # in `a, b > 0`, the names make a list
                return [[*side, token, *rest]]
            if _is_aside(rest):
                return [rest]
            if rest and not _is_and(rest):
                runs.append(_Run())
        elif (
            token.text in (r"\forall", r"\exists", ":")
            or _starts_prose(row, position)
            or (
                token.gap == WIDE
                and side
                and token.text not in _SIGNS
                and side[-1].text not in _SIGNS
            )
        ):
            rest = row[position:]
            if (side and side[-1].text in _SIGNS) or (run.relations and not side):
                run.doubtful.add(len(run.relations))
            if _is_aside(rest) and run.relations:
                return [rest]
            if run.relations and _is_and(rest) and any(map(_is_relation, rest)):
                return _after_words(runs, rest)  # a second claim, and no condition on the first
            if token.text in WORDS or token.text in (r"\forall", r"\exists", ":"):
                return [rest, *_after_words(runs, rest)]
            runs.append(_Run([[token._replace(gap=" ")]]))
        else:
            side.append(token)
        depth = max(0, depth + _depth([token]))
    return []


def _after_words(runs: list[_Run], rest: list[TexToken]) -> list[Tokens]:
    """Go on after the words that open a row. What they introduce may be only a condition."""
    end = group_end(rest, 1) if rest[0].text in WORDS else len(rest)
    is_and = _is_and(rest)
    if not rest[end:]:
        runs.append(_Run(doubtful=set() if is_and else {0}))
        return []
    runs.append(_Run(is_premise=not is_and))
    return _add_row(runs, rest[end:], is_indented=False)


def _is_and(rest: Tokens) -> bool:
    return rest[0].text in WORDS and spelling(rest[1 : group_end(rest, 1)]).lower() == "and"


def _starts_prose(row: Tokens, position: int) -> bool:
    if row[position].text not in WORDS or position + 1 >= len(row):
        return False
    end = group_end(row, position + 1)
    words = row[position + 2 : end - 1]
    is_known = re.fullmatch(
        r"\W*(if|iff|for|and|or|by|with|where|when|as|so|then|since|s\.?t)\W*", spelling(words)
    )
    is_phrase = any(token.gap for token in words[1:]) or spelling(words)[:1] == "("
    is_operand = (position > 0 and row[position - 1].text in (*_SIGNS, *_COMPARISONS)) or (
        end < len(row) and row[end].text in (*_SIGNS, *_COMPARISONS)
    )
    return bool(is_known) or (is_phrase and not is_operand)


def _is_aside(rest: Tokens) -> bool:
    """Whether what follows a gap or a comma is a remark or a condition, and no chain of its own."""
    if not rest or _is_and(rest):
        return False
    relations = [rest[k].text for k in outer_positions(rest) if _is_relation(rest[k])]
    is_range = any(re.match(r"\\[lc]?dots", token.text) for token in rest) or len(rest) < 6
    return (
        relations[:1] != ["="] or is_range or rest[0].text == r"\forall" or _starts_prose(rest, 0)
    )
