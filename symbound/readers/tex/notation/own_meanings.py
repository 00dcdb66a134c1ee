"""Where the text gives usual notation a meaning of its own, so that the usual laws fail."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from symbound.readers.tex.notation import marks
from symbound.readers.tex.notation.laws import single_draw
from symbound.readers.tex.notation.marks import head_of, parts, within
from symbound.readers.tex.notation.randomness import equations
from symbound.readers.tex.notation.said_of_names import (
    BITS,
    BREGMAN,
    CONJUGATES,
    DATA,
    INVERSES,
    LAYERS,
    LOGARITHMS,
    MASSES,
    MAXIMISED,
    MAYBE_FITTED,
    MAYBE_INEXACT,
    MAYBE_OUTSIDE,
    MAYBE_TIED,
    NATS,
    NO_IDENTITY,
    NO_MEASURE,
    NO_PROJECTION,
    NO_WEIGHT,
    NOT_CONVEX,
    OTHER_NOISE,
    PROBLEM,
    ROOTS,
    SIGNED_LABELS,
    SIGNS,
    SINGLED_OUT,
    UNCUSTOMARY,
    UNEVEN,
    UNIFORM_DRAWS,
    Declarations,
)
from symbound.support.errors import InputError
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.tree import Expr

# Each notation, how it is spelt, and the words beside it that redefine it for the whole document.
_REDEFINED = [
    (
        ROOTS,
        r"\^-?(1/2|\\frac12)",
        r"cholesky|triangular|(an?|any|some) (matrix|factor) (with|such)",
    ),
    (INVERSES, r"\^-1", r"pseudo|generali[sz]ed inverse|penrose|(left|right)[ -]inverse"),
]
_TOPICS = {
    SIGNS: "rademacher",
    BREGMAN: "bregman",
    CONJUGATES: r"conjugate(?! (grad|prior|exp|transp|dir))|fenchel|legendre(?! poly)",
    UNIFORM_DRAWS: r"(?<!non-)\buniformly (at random|from)|(is|be) uniform on"
    r"|(sampled|chosen|drawn|picked) uniformly",
    OTHER_NOISE: r"gaussian (complexit|width|average)|random permutation",
    MAYBE_OUTSIDE: r"improper|majority vote|misspecifi|(lies?|is) outside|unconstrained (min|opt)",
}
# These are said of each name in their sentence.
_UNUSUAL = {
    NO_WEIGHT: r"indefinite|non-?convex|gauge|minkowski functional|convex bod(y|ies)",
    NO_IDENTITY: r"^(?!.*identity).*(fisher|information|inertia|incidence)",
    NO_PROJECTION: r"no[nt][ -]?convex|finite set|sparse|sphere|rank|manifold|bregman|oblique",
    NO_MEASURE: r"(signed|complex)[ -](\w+ )?measures?|polynomials?|bounded variation",
    NOT_CONVEX: r"\b(no[nt]|not necessarily|not be|weakly|quasi|pseudo)[ -]?convex|concave",
    MAYBE_FITTED: r"\b(train|learnt?|output|return|erm|fitt?|minimi[sz]e)(s|d|ed|rs?)?\b",
    MAYBE_TIED: r"pairwise|martingale|markov chain|without replacement|mixing"
    r"|correlated|\bdependent",
    MAYBE_OUTSIDE: r"\bbayes[ -](optimal|classif|predict|rule|risk)|all (measurable )?functions"
    r"|(any|every|all) measurable",
    MAYBE_INEXACT: r"stochastic|estimat|unbiased|noisy|approximat|inexact",
}
# What a sentence on such a name must have, and must not have, to bear out its usual meaning.
_CUSTOMS = {
    r".*star": (r"minim|optim|solution", r"maxim|saddle|local|any point|arbitrary"),
    r"S'": (r"ghost|(independent|i\.i\.d\.?) copy|same (distribution|law)", r"size|replac|except"),
    r"d|rho": (r"", r"divergence|squared|correlation|similarity|quasi|pseudo"),
    r"y": (r"", r"\breal\b"),
}
_CONJUGATE = re.compile(r"(\\frac1|1/)[pq]\+(\\frac1|1/)[pq]=1\W?")
_SINGLES_OUT = re.compile(
    r"(large|big|small) enough|sufficiently|\b(choose|pick|even|odd|finitely|there (is|exists?))\b"
)
_UNEVEN = re.compile(
    r"non-?uniform(ly|\b.*sampl)|importance sampl|probabilit\w+ proportional"
    r"|\b(pick|sampl|cho+s|draw|select)\w*( [a-z§\d]+){0,3} with probabilit"
)
_MAXIMISES = re.compile(
    r"\bmaximi[sz]|maximum of §|largest value|concave|ascent|reward|utility|payoff|infeasible"
    r"|likelihood|revenue|profit|welfare"
)
_BASE_TWO = re.compile(r"\b(?:all log\w*|log(?:arithm)?s)\b[a-z§\d ]{0,40}\bbase[ -](2|two|§)")
_HAS_CONSTRAINTS = re.compile(
    r"(?<!un)constrain|feasible|project|domain|subject to|(convex|closed|compact) (sub)?(set|body)"
)
# As in `f: K \to R`, or in a minimum over `x \in K`.
_ON_A_SET = re.compile(
    r"\\m(in|ax)_\\?\w+\\in(?!\\mathbb)|"
    r"(:|\\colon)(?!\\mathbbR(\^\w)?\\)[^,:]*\\(to|rightarrow)"
)
_SIGNED_LABELS = re.compile(r"[yY](_[it])?(\\in|=)\\\{(-1,\+?1|\+?1,-1|\\pm1)\\\}")
_LAYERED = re.compile(r"([A-Za-z]|\\[A-Za-z]+)\^(?:\d|[ijklL]|\\ell)")


def with_own_meanings(
    declared: Declarations, words: str, spellings: Sequence[str], subjects: Sequence[Expr]
) -> Declarations:
    """Take in a sentence: its words in lower case, and its formulas as spelt and as read."""
    written = " ".join(spellings)
    for notation, spelt, beside in _REDEFINED:
        if re.search(spelt, written) and re.search(beside, words):
            declared = declared.redefining(notation)
    base = None if re.search(r"natural|\bnot\b|written|denoted", words) else _BASE_TWO.search(words)
    if base and (base[1] != "§" or "2" in spellings):
        declared = declared.redefining(BITS)
    for letter in re.findall(r"\\(?:wide)?hat\\?([a-z]+)\\not", written):
        declared = declared.with_word(f"{letter}hat", MAYBE_OUTSIDE)
    for letter in re.findall(r"(?<![a-z])([a-z])\\notin", written):
        declared = declared.with_word(letter, MAYBE_OUTSIDE)
    is_called_so = re.search("conjugate|dual|lder", words) and not re.search(r"\bnot\b", words)
    is_conjugate = any(map(_CONJUGATE.fullmatch, spellings)) or (
        is_called_so and "=" not in written
    )
    if "regression" in words:
        declared = declared.with_word("y", UNCUSTOMARY)
    if re.search(r"(?<![a-z_])q", written) and not is_conjugate:
        declared = declared.with_word("q", UNCUSTOMARY)
    if re.search(r"(\*|\\star)\\not", written):
        declared = declared.redefining(MAYBE_OUTSIDE)
    for topic, pattern in _TOPICS.items():
        declared = declared.redefining(topic) if re.search(pattern, words) else declared
    if _UNEVEN.search(words):
        declared = declared.with_word(DATA, UNEVEN)
    for name in re.findall(r"([A-Za-z]+)\\sim[^ ]*(?:\\mid|\|)", written):
        declared = declared.with_word(name, MAYBE_FITTED)
    if _SIGNED_LABELS.search(written):
        declared = declared.redefining(SIGNED_LABELS)
    if _MAXIMISES.search(words) or re.search(r"\\max_[^ ]*[fF]\(", written):
        declared = declared.with_word(PROBLEM, MAXIMISED)
    if r"\ln" in written:
        declared = declared.redefining(NATS)
    if _HAS_CONSTRAINTS.search(words) or _ON_A_SET.search(written):
        declared = declared.with_word(PROBLEM, "constrained")
    if re.search(r"\blayers?\b|superscript", words):
        for formula in spellings:
            plain = re.sub(r"\\(mathbf|boldsymbol|bm)", "", formula)
            for letter in _LAYERED.findall(plain) if _LAYERED.match(plain) else ():
                declared = declared.redefining(LAYERS + letter.lstrip("\\"))
    for word, pattern in _UNUSUAL.items():
        for name in marks.free_names(*subjects) if re.search(pattern, words) else ():
            declared = declared.with_word(name, word)
    for subject in subjects:
        for name, (usual, unusual) in _CUSTOMS.items():
            is_usual = re.search(usual, words) and not re.search(unusual, words)
            if re.fullmatch(name, head_of(subject)) and not is_usual:
                declared = declared.with_word(head_of(subject), UNCUSTOMARY)
        if isinstance(subject, tree.Name) and _SINGLES_OUT.search(words):
            declared = declared.with_word(subject.name, SINGLED_OUT)
    return declared


def with_base_of_logarithms(
    declared: Declarations, spelt: str, formulas: Sequence[Expr]
) -> Declarations:
    """Once read, `\\log` and `\\ln` are alike. `formulas` are a step, as `spelt`, and its facts."""
    if not declared.redefines(BITS):
        return declared
    if not (declared.redefines(NATS) or r"\ln" in spelt):
        return declared.redefining(LOGARITHMS)
    names = marks.free_names(formulas[0])
    near = (fact for fact in formulas[1:] if not names.isdisjoint(marks.free_names(fact)))
    if re.search(r"\\log(?!_)", spelt) or "ln" in tree.names_in(*near):
        raise InputError(
            "`\\log` has base 2 here, and is not read beside `\\ln`", formulas[0].place
        )
    return declared


def heeding_facts(claim: Expr, facts: Sequence[Expr], declared: Declarations) -> Declarations:
    """Take in the facts that speak against a presumption, though no proof may use them."""
    for subject, value in equations(facts):
        if isinstance(subject, tree.Index) and head_of(subject) == "I" and declared.is_strict:
            declared = declared.with_word("I", NO_IDENTITY)
        if any(sign == "-" for sign, _ in marks.signed_terms(value)):
            declared = declared.with_word(head_of(subject), NO_MEASURE)
    spoken = marks.free_names(*(f for f in facts if not any(map(single_draw, within(f)))))
    for expr in within(claim):
        if (draw := single_draw(expr)) and draw[0] in spoken:  # as in `X = a_I`, which hides it
            words = declared.words.get(draw[1], frozenset()) - {MASSES}
            declared = replace(declared, words={**declared.words, draw[1]: words})
        match expr:
            case tree.Binder(marks.LIMIT, (tree.Binding(names),)):  # after `np = 1`, `p` varies
                stated = (f for f in facts if isinstance(f, tree.Chain))
                tied = [each for each in map(marks.free_names, stated) if names[0] in each]
                for name in marks.free_names(expr) & set().union(*tied):
                    declared = declared.varying(name, names)
            case tree.Filter(
                _, tree.Binary("..", low, high), tree.Chain((_, tree.Name(name) as index), ("!=",))
            ):
                bounds = {pair for fact in facts for pair in _ordered(fact) if index in pair}
                if bounds - {(low, index), (index, high)}:
                    declared = declared.with_word(name, MAYBE_OUTSIDE)
    return declared


def _ordered(fact: Expr) -> Iterator[tuple[Expr, Expr]]:
    """The pairs that a fact puts in order, the smaller first. An equation gives both orders."""
    match fact:
        case tree.Chain(operands, relations):
            for left, relation, right in zip(operands, relations, operands[1:], strict=False):
                yield from [(left, right)] * (relation[0] in "<=")
                yield from [(right, left)] * (relation[0] in ">=")
        case tree.Binary("in", member, tree.Binary("..", low, high)):
            yield from ((low, member), (member, high))
        case tree.Binary("and"):
            yield from (pair for each in parts(fact) for pair in _ordered(each))
