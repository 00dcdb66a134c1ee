"""Which equations give a name its value. One that works a value out is a claim, to be checked."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from enum import IntEnum

from symbound.readers.tex.documents.evidence.fitted_facts import gives_only_a_kind, parameters
from symbound.readers.tex.documents.prose.placeholders import FORMULAS, numbers_in
from symbound.readers.tex.documents.prose.running_text import GOAL, Sentence
from symbound.readers.tex.documents.rows import DEFINES, WrittenStep, cleaned
from symbound.readers.tex.documents.stated_facts import Premise, read_wide
from symbound.readers.tex.notation import marks
from symbound.readers.tex.notation.marks import free_names, head_of, parts, use_of, within, word_of
from symbound.readers.tex.notation.reading.atoms import outer_positions
from symbound.readers.tex.notation.reading.wide import split_at
from symbound.readers.tex.notation.said_of_names import varying_key
from symbound.readers.tex.tokens import spelling
from symbound.support.errors import InputError
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.tree import Expr

_NAMING = r"(re)?defin(e[sd]?|ing)|denot(e[sd]?|ing)|updates?|introduce"
# These choose a value only if it comes next: "taking expectations" does not.
_ON_CHOOSING = r"(taking|choosing|picking|letting|(?<=by )setting|(?<=and )setting)(?= *$)"
_INTRODUCING = r"let|set|consider|suppose|given|where|follow(s|ing)|form|recall|choose|take|called"
_INTRODUCING += r"|iterat\w+|algorithm|method|model|rule|construct\w*"
_INTRODUCING += f"|{_ON_CHOOSING}"
# After these, an equation is a claim even if its name is new.
_CONCLUDING = r"get|obtain|yields?|gives|hence|thus|therefore|implies|it follows|solving|becomes"
_CONCLUDING += r"|show(s|ed|n)|leads? to|(to|we|we can) (see|find)|because|conclude"
_DERIVING = rf"{_CONCLUDING}|follows|show|so|then"
_DERIVING += r"|we (can )?(have|know)|by definition|observe|not(e|ice) that"
_DERIVING += r"|re-?(write|written|express)"
_DERIVING += r"|expan\w+|taylor\w*|calculat\w+|comput\w+|rearrang\w+|substitut\w+|plugging"
_DERIVING += r"|simplif\w+|multiplying"
_CHOOSING = rf"let(?! us|'s)|set|choose|select|take|consider|suppose|{_ON_CHOOSING}"
_THING = r"(function|polynomial|objective|loss|risk|quantity|matrix|vector|set|map|operator|problem"
_THING += r"|algorithm|method|rule|iteration|iterate|sequence|model|regulari[sz]er|estimator"
_THING += r"|lagrangian|likelihood|scheme|process|step|average|term)s?"
_END = r"( §\d+)?[ ,:]*$"
# The sentence ends by saying what kind of thing the display is; or by saying that it gives one.
_PRESENTS = re.compile(
    rf"\b({_THING}( of the form)?|^\W*for example|another example|takes the form){_END}"
)
_GIVES = re.compile(
    rf"\b(given by|let|set|where|we perform|{_THING}( §\d+)? (is|are)|(formulation|example)\b.* is)"
    rf"( as follows)?(:? for( all)? §\d+( in §\d+)?)?{_END}"
)
_ANOTHER = (
    r"example|assume|following|algorithm given|we (use|study|model|minimi[sz]e|want to minimi[sz]e)"
)
_RULE_IS = re.compile(rf"\b(updates?|update rule|iterations?)( for [\w -]+)?( is| are)?{_END}")
_MOVES_ON = re.compile(r"[_^]\(?(\w|\\ell)\+1")
_ARG = re.compile(r"\?[\\a-z{ ]*arg")
_CONDITION = r"such that|so that|s\.t|satisf\w+|if|when|whenever|subject to"
_PICKS_OUT = rf"{_CONDITION}|for|unless|provided|those|which|whose|case|only|some|on|at|in"
_OPERATOR = re.compile(r"\d|\\(min|max|inf|sup|sum|int|lim|[dt]?frac)")
_ANY = r"\b(?!(?:each|every) §\d+ is\b)"  # "each f_t is convex" speaks of those that are there
_ANY += rf"(?:any|every|all|each|arbitrary|general|another) (?:[\w-]+ ){{0,4}}({FORMULAS})"
_AFRESH = rf"({FORMULAS}) (?:be (?!the|as|defined|given)"
_AFRESH += r"|(?:is|are) (?:now |an? )*(?:arbitrary|any|general))"
_DESCRIBED = rf"({FORMULAS}) (?:be|is|are|denotes?) (?!as|defined|given)"
_DESCRIBED += rf"|\ban? (?:[\w-]+ ){{1,3}}({FORMULAS})"
_STANDARD = re.compile(r"(grad|hess).*|[Tt]r(ace)?|det|rank|sin|cos|tan")


def defined_name(claim: Expr) -> Expr | None:
    """The name, perhaps with indices and arguments, that an equation gives a value to."""
    if not (isinstance(claim, tree.Chain) and claim.relations[0] == "="):
        return None
    subject, value = claim.operands[:2]
    return subject if _is_nameable(subject) and subject not in within(value) else None


def is_function(equation: Expr) -> bool:
    """Whether it gives a function of plain names, all of which its value has."""
    subject = defined_name(equation)
    return (
        isinstance(subject, tree.Apply)
        and all(isinstance(each, tree.Name) for each in subject.arguments)
        and free_names(*subject.arguments) <= free_names(parts(equation)[1])
    )


def _is_nameable(subject: Expr) -> bool:
    is_plain = all(
        head_of(part) or tree.is_infix(part, "+", "-") or isinstance(part, tree.Numeral)
        for part in parts(subject)
    )
    return bool(head_of(subject)) and word_of(subject) != "?" and is_plain


def described_as(fact: Premise, name: str) -> str:
    """What must be described anew to end a fact about a name: "any x" ends no update rule."""
    subject = parts(fact.expr)[0]
    is_rule = fact.is_definition and _is_of_a_round(subject) and free_names(subject) & {*"kst"}
    return varying_key(subject) if is_rule else name


def signature(subject: Expr) -> tuple[object, ...]:
    """What two definitions of one thing share: `f(x)` and `f(y)` do, `x_0` and `x_t` do not."""
    indices = parts(subject)[: use_of(subject)[1]]
    fixed = [None if free_names(index) else index for index in indices]
    return use_of(subject), len(parts(subject)), *fixed


def is_announced(lead: Sentence) -> bool:
    """Whether the sentence that runs into a display says that it defines."""
    reasons = rf"{_DERIVING}|using|by the(?! (formula|following|rule|recurs))"
    return _last(lead, _NAMING) > _last(lead, reasons)


def described_names(sentence: Sentence, *, is_afresh: bool) -> set[str]:
    """The names that it says what they are; or with `is_afresh`, that they may be anything.

    One that has an index is there as `x[]` too.
    """
    pattern = f"{_ANY}|{_AFRESH if is_afresh else _DESCRIBED}"
    lists = [m[m.lastindex or 0] for m in re.finditer(pattern, sentence.words, re.IGNORECASE)]
    names = set()
    for number in numbers_in(" ".join(lists)):
        formula = sentence.formulas[number]
        with suppress(InputError):
            for piece in filter(None, split_at(split_at(cleaned(formula), ":", r"\in")[0], ",")):
                described = read_wide(piece, formula[0].place)
                names |= {head_of(described), varying_key(described)}
    return names - {""}


def limits_among(facts: Sequence[Premise]) -> list[Premise]:
    """Those that may narrow down what a name stands for."""
    return [
        fact
        for fact in facts
        if not (fact.is_definition or fact.variables or gives_only_a_kind(fact.expr))
    ]


def restricting(limits: Sequence[Premise], sentence: Sentence) -> list[Premise]:
    """Those that may narrow a definition in this sentence. In "let p_i = ..., with l_i >= 0",
    nothing picks out some of the `i`."""
    has_bare_index = any(spelling(formula) in marks.INDEX_LETTERS for formula in sentence.formulas)
    if has_bare_index or sentence.has(_PICKS_OUT):
        return list(limits)
    return [fact for fact in limits if not all(map(parts, filter(free_names, parts(fact.expr))))]


def pinned(fact: Premise, limits: Sequence[Premise]) -> Premise:
    """A definition, for those values of its indices and arguments that meet the limits."""
    if not fact.is_definition:
        return fact
    name = head_of(parts(fact.expr)[0])  # its starting value limits nothing
    limits = [f for f in limits if not ((start := defined_name(f.expr)) and head_of(start) == name)]
    bare = {e.name for f in limits for e in within(f.expr) if isinstance(e, tree.Name)}
    own = parameters(*parts(fact.expr)[:2]) & bare & {n for f in limits for n in f.names}
    guard = tuple(dict.fromkeys(limit.expr for limit in limits if own & limit.names))
    is_read = not (fact.chosen or any(own & limit.chosen for limit in limits))
    return replace(fact, chosen=fact.chosen | own, guard=guard if is_read else ()) if own else fact


def _last(lead: Sentence, pattern: str) -> int:
    words = re.sub(r"\([^()]*\)", "", lead.words.lower()).replace("as follows", "as following")
    return max((m.start() for m in re.finditer(rf"\b({pattern})\b", words)), default=-1)


class Novelty(IntEnum):
    """What the text has done with a name so far."""

    NEW = 0
    USED = 1  # in an earlier display of this section, or in a longer calculation
    DEFINED_AFAR = 2  # in an earlier section
    DEFINED = 3


def defines(
    step: WrittenStep,
    claim: Expr | InputError,
    lead: Sentence,
    novelty: Novelty,
    *,
    is_listed: bool,
) -> bool:
    """With `is_listed`, it is a lone equation after a lone definition in the same display."""
    subject = subject_of(step, claim)
    if step.relation.text in (DEFINES, "=:"):
        return subject is not None or (step.relation.text == DEFINES and _is_notation(step))
    words = lead.words.lower()
    is_rule = bool(_RULE_IS.search(words) and _MOVES_ON.search(spelling(step.left)))
    is_rule &= step.relation.text == "=" and _last(lead, f"{_DERIVING}|using|by|from") < 0
    if step.is_consequence or (subject and _STANDARD.fullmatch(head_of(subject))):
        return is_rule and not step.is_consequence
    rest = Sentence(re.sub(r"^\W*(then|so)\b", "", words))
    is_worked_out = _last(rest, f"{_DERIVING}|using|applying|solution|minimi[sz]er|optimum") >= 0
    is_open = not words.rstrip().endswith(".")
    is_presented = bool(_PRESENTS.search(words)) and not is_worked_out
    if _last(lead, GOAL) > _last(lead, f"{_NAMING}|{_CHOOSING}|called") and not is_presented:
        return False
    if subject is None:
        is_named = _last(lead, "define[sd]?|defining|denoted?") > _last(lead, _CONDITION)
        is_named &= is_open and is_announced(lead)
        return (is_named or is_rule) and step.relation.text == "=" and _is_notation(step)
    is_given = is_presented or bool(
        _GIVES.search(words) and not (is_worked_out or lead.has("recall"))
    )
    if isinstance(claim, InputError):
        return is_announced(lead) or (is_given and novelty < Novelty.DEFINED)
    if _is_calculated(claim):
        return False
    if is_announced(lead):
        return True
    if is_listed and not (is_worked_out or lead.has(_DERIVING)) and _is_of_a_round(subject):
        return True
    is_chosen = _ARG.match(head_of(parts(claim)[1])) and _is_of_a_round(subject)
    if is_chosen and is_open and _last(lead, "chooses|selects|picks|plays") >= 0:
        return not is_worked_out
    is_update = bool(lead.words) and use_of(subject) in map(use_of, within(parts(claim)[1]))
    is_update &= not parts(subject) or bool(free_names(*parts(subject)))
    is_defined = novelty >= (Novelty.DEFINED if is_given else Novelty.DEFINED_AFAR)
    is_defined &= not (is_given and lead.has(_ANOTHER) and _is_whole(subject))
    if _is_expansion(claim) or (is_defined and not is_update and _last(lead, _CHOOSING) < 0):
        return False
    introduced = _last(lead, _INTRODUCING)
    is_derived = not is_given and _last(lead, _DERIVING) > introduced
    if _arguments(subject) and (
        head_of(subject)[-1] == "'" or not free_names(*_arguments(subject))
    ):
        return introduced >= 0 and not is_derived  # a derivative, or one value
    if is_derived and _last(lead, _CONCLUDING) > introduced and is_open:
        return is_update and novelty is Novelty.NEW
    return not is_derived or novelty is Novelty.NEW or (is_update and not is_defined)


def _is_of_a_round(subject: Expr) -> bool:
    return isinstance(subject, tree.Index) and bool(free_names(*parts(subject)))


def _is_whole(subject: Expr) -> bool:
    """Whether it is a name, or a function of plain names; and no value at some point."""
    return all(isinstance(e, tree.Name) and marks.family(e.name) == e.name for e in parts(subject))


def _is_notation(step: WrittenStep) -> bool:
    """Whether the left side is one term, such as `\\|x\\|_A` or `\\sigma^2`."""
    left = step.left
    if not left or step.is_premise or _OPERATOR.match(left[0].text):
        return False
    signs = (k for k in outer_positions(left) if left[k].text in ("+", "-", "/", "*"))
    if any(k == 0 or left[k - 1].text not in "^_" for k in signs):
        return False
    with suppress(InputError):
        term = read_wide(left, step.relation.place)
        if word_of(term) == marks.MEAN:  # it has a meaning already
            return False
        if tree.is_infix(term, "*"):  # an operator may be applied to a function, as in `T f(x)`
            return bool(_arguments(parts(term)[1]) and head_of(parts(term)[0])[:1].isupper())
    return True


def subject_of(step: WrittenStep, claim: Expr | InputError) -> Expr | None:
    """The name that a step may define, even if its value is not read."""
    if not isinstance(claim, InputError):
        return defined_name(claim)
    with suppress(InputError):
        left = read_wide(step.left, step.relation.place)
        if step.relation.text in ("=", DEFINES, r"\equiv") and _is_nameable(left):
            return left
    return None


def _arguments(expr: Expr) -> Sequence[Expr]:
    return expr.arguments if isinstance(expr, tree.Apply) else ()


def _is_calculated(equation: Expr) -> bool:
    """Whether it gives a function's value at some other point, or only the order of a value."""
    subject, value = parts(equation)[:2]
    is_moved = any(
        tree.is_infix(each, "+", "-") and not free_names(each) <= marks.INDEX_LETTERS
        for each in _arguments(subject)
    )
    return is_moved or any(word_of(e) == marks.ORDER for e in within(value))


def _is_expansion(equation: Expr) -> bool:
    """Whether it gives a function by its own value elsewhere, and is no recurrence."""
    subject, value = parts(equation)[:2]
    return any(
        not any(
            a != b and marks.offset_of(a)[0] == marks.offset_of(b)[0]
            for a, b in zip(parts(subject), parts(other), strict=False)
        )
        for other in within(value)
        if _arguments(subject) and use_of(other) == use_of(subject)
    )
