"""Which names an expectation averages over, when the author does not say."""

import re
from collections.abc import Iterator, Mapping, Sequence

from symbound.readers.tex.notation import marks
from symbound.readers.tex.notation.marks import family, head_of, parts, within, word_of
from symbound.readers.tex.notation.roles import iterates_beside
from symbound.readers.tex.notation.said_of_names import (
    MAYBE_FITTED,
    MAYBE_KNOWN,
    MAYBE_RANDOM,
    SIGMA_ALGEBRA,
    UNCLEAR,
    Declarations,
    varying_key,
)
from symbound.readers.tex.notation.subscripts import SAMPLE, sources
from symbound.support.errors import InputError
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.tree import Expr

# Only these letters are taken as constants because they also stand outside every expectation.
_USUAL_CONSTANTS = re.compile(
    r"[abcdkmnpqrstBCDGKLNT]|alpha|beta|gamma|eta|lambda|kappa|rho|mu|nu|tau|Delta"
    r"|(delta|(var)?epsilon)'?"
)
# So are these with their indices: step sizes, weights, and the means and gaps of arms.
_USUAL_SEQUENCES = re.compile(r"(eta|alpha|gamma) [ijkst]|[abcpw] [ij]|(mu|Delta) [aijk]")
_USUAL_FUNCTIONS = re.compile(r"(grad\w*_)?([fghFL]|ell|phi|psi|varphi|sigma)|[a-z]{3,}")
# The label of a mean that is plainly given some variables or the past. Any other may be given an
# event, or be under another law.
_TIME = r"(1:)?[a-z\d]([+-]1)?"
_FILTRATION = rf"\\math(cal|scr)[FH]_{_TIME}|F_t(-1)?"
_GIVEN = rf"({_FILTRATION}|([XYZpwxyz]|\\theta)(_{_TIME}|\^\(?[kt]\)?)?|\\[lc]?dots)"
_PAST = re.compile(rf"t(-1)?|\|{_GIVEN}(,{_GIVEN})*")
ADAPTED = {"x", "w", "theta", "bfx", "bfw", "bftheta"}  # the iterates, which the past may determine
_SUMMED = re.compile(
    r"\\(?:sum|min|max|inf|sup)(?:\^\{?\w\}?)?_\{(?:\\(?:math)?(?:bf|bm|boldsymbol)\{)?\\?([a-z]+?)\}?(?:=|in)"
)


def random_names(
    formulas: Sequence[Expr], declared: Declarations
) -> tuple[set[str], set[str], set[str]]:
    """The names that may be random; those that surely are; and those only presumed constant."""
    means = [e for e in within(*formulas) if word_of(e) == marks.MEAN]
    if not means:
        return set(), set(), set()
    bound = marks.bound_names(*formulas) | {"e", "pi"}
    atoms = [e for e in within(*formulas) if head_of(e)]
    indices = {n for e in atoms if isinstance(e, tree.Index) for n in marks.free_names(e.index)}
    indices &= marks.INDEX_LETTERS
    for span in within(*formulas):
        if tree.is_infix(span, "..") or word_of(span) == marks.ONWARDS:
            indices |= {n for n in marks.free_names(span) if n in marks.INDEX_LETTERS or n == "d"}
    inside = {head_of(e) for mean in means for e in within(parts(mean)[0])} - {""}
    outside = {head_of(e) for formula in formulas for e in outside_means(formula)}
    plain = {e.name for e in atoms if isinstance(e, tree.Name)}
    plain -= {head_of(e) for e in atoms if not isinstance(e, tree.Name)}
    functions = {head_of(e) for e in atoms if isinstance(e, tree.Apply) and not parts(e.function)}

    def says(name: str, word: str) -> bool:
        return declared.says(name.removesuffix("_up"), word)

    said = {
        n
        for n in inside | outside
        if says(n, "random") or any(n in g for g in declared.independent)
    }
    # A name that is bound in one place may be free, and random, in another.
    free = marks.free_names(*formulas, *iterates_beside(*formulas))
    doubtful = {n for n in inside - functions if says(n, MAYBE_RANDOM)}
    indices -= doubtful
    fixed = {n for n in inside if says(n, "fixed")} | indices | (bound - free)
    ranges = [b.range for e in within(*formulas) if isinstance(e, tree.Binder) for b in e.bindings]
    presumed = {head_of(e) for e in ranges if isinstance(e, tree.Name)}
    presumed |= {n for n in plain & (outside | _signed(declared)) if _USUAL_CONSTANTS.fullmatch(n)}
    presumed |= {n for n in functions if _USUAL_FUNCTIONS.fullmatch(n) and family(n) == n}
    presumed |= {n for n in plain if "star" in n}
    if not declared.is_strict:
        presumed |= {head_of(e) for e in ranges if e and _is_a_class(e, formulas)}
        usual = {n for n in outside - {*"XYZ"} if f"{n}hat" in inside}  # it is what is estimated
        usual |= outside & {"i", "j"}
        usual |= set() if inside.isdisjoint("XYZ") else {"b", "c", "lambda"}
        if all(isinstance(e, tree.Apply) and sources(marks.label_of(e)) == [SAMPLE] for e in means):
            chosen = outside & {"h", "f", "w", "theta", "P"}  # a hypothesis, or a prior
            usual |= {n for n in chosen if not says(n, MAYBE_FITTED)}
        presumed |= {n for n in plain & usual if not says(n, UNCLEAR)}
    presumed |= {n for n in _constant_sequences(formulas[0]) if not says(n, UNCLEAR)}
    presumed -= said | fixed | {n for n in doubtful if "star" not in n}
    shown: set[str] = set()
    for mean in means:  # nobody writes the expectation of a constant
        body = parts(mean)[0]
        held = {head_of(e) for e in within(body)} - {""} - marks.bound_names(body) - bound
        if held <= presumed | fixed:
            presumed -= (held & functions) or held
        usual = {n for n in held & plain if _USUAL_CONSTANTS.fullmatch(n)}
        shown |= (held - usual - fixed - presumed) or held
    possible = (inside - fixed - presumed) | said
    presumed |= {n for n in indices - said if not says(n, "fixed")} & marks.free_names(*formulas)
    alone = {body.name for mean in means if isinstance(body := parts(mean)[0], tree.Name)}
    return possible, (possible & shown) - (outside - alone) | said, presumed & inside


def _is_a_class(members: Expr, formulas: Sequence[Expr]) -> bool:
    """Whether it is a set such as `H_B`, and no batch `B_t`, that stands outside every mean."""
    is_labelled = isinstance(members, tree.Index) and marks.free_names(members).isdisjoint("SXZt")
    is_labelled &= head_of(members).removeprefix("cal") in (*"FGHW", "Theta")
    return is_labelled and members in outside_means(formulas[0])


def is_given_variables(mean: Expr, declared: Declarations) -> bool:
    """Whether it is a mean given some variables or a σ-algebra, and plainly no event."""
    if not (isinstance(mean, tree.Apply) and word_of(mean) == marks.MEAN):
        return False
    label, names = marks.label_of(mean), marks.free_names(*mean.arguments[1:])
    is_said = re.fullmatch(rf"\|\\math(cal|scr)[A-Z](_{_TIME})?", label) and any(
        declared.says(name, SIGMA_ALGEBRA) for name in names if name[:3] in ("cal", "scr")
    )
    is_event = any(declared.says(name, "event") for name in names)
    return bool(is_said or _PAST.fullmatch(label)) and not is_event


def unforeseen(formulas: Sequence[Expr], declared: Declarations, random: set[str]) -> set[str]:
    """The names that may stay random if the conditions tell nothing: no custom makes them known.

    Each is alone in some conditional mean, and its indices are later than all the conditions.
    """
    everything = list(within(*formulas))
    means = [e for e in everything if isinstance(e, tree.Apply) and is_given_variables(e, declared)]
    held = ({head_of(e) for e in within(mean.arguments[0])} & random for mean in means)
    known = marks.free_names(*(each for mean in means for each in mean.arguments[1:]))
    known |= {head_of(e) for e in outside_means(formulas[0])}
    known |= {head_of(parts(e)[0]) for e in everything if word_of(e) == marks.PROPERTY}
    labels = " ".join(map(marks.label_of, means))
    times = re.findall(r"(?:^| |_|\^\(?|:)([a-z\d])([-+]1)?", labels)
    bound = marks.bound_names(*formulas)
    for use in (e for e in everything if head_of(e) in random and parts(e)):
        base, offset = marks.offset_of(parts(use)[0])
        is_later = isinstance(base, tree.Name) and base.name not in bound and not parts(use)[1:]
        is_later &= all(tree.Name(t) == base and offset > int(shift or 0) for t, shift in times)
        letter = family(head_of(use))
        is_foreseen = letter in ("eta", "alpha", "gamma") or (
            offset < 1 and letter in {*ADAPTED, *"uvyz"}
        )
        if times and (is_foreseen or not is_later):
            known.add(head_of(use))
    alone = {name for names in held if len(names) == 1 for name in names}
    return {n for n in alone - known if not (declared.says(n, MAYBE_KNOWN) or declared.causes(n))}


def _constant_sequences(claim: Expr) -> set[str]:
    """The usual sequences of constants, all of whose entries in a mean also stand outside."""
    usual = {
        e
        for e in outside_means(claim)
        if isinstance(e, tree.Index)
        if _USUAL_SEQUENCES.fullmatch(" ".join([head_of(e), *map(head_of, parts(e))]))
    }
    others = (e for e in within(claim) if e not in usual and not _is_of_an_arm(e))
    return set(map(head_of, usual)) - set(map(head_of, others))


def _is_of_an_arm(expr: Expr) -> bool:
    """Whether it is the mean or the gap of the arm that is drawn, as `\\Delta_{A_t}` is."""
    is_drawn = isinstance(expr, tree.Index) and isinstance(expr.index, tree.Index)
    return is_drawn and head_of(expr) in ("mu", "Delta")


def equations(facts: Sequence[Expr]) -> Iterator[tuple[Expr, Expr]]:
    """Yield each name, with its indices and arguments, that a fact gives a value; and the value."""
    for fact in facts:
        if isinstance(fact, tree.Chain) and fact.relations[0] == "=":
            left, right = fact.operands[:2]
            if head_of(left):
                yield left, right
            if isinstance(right, tree.Name) or (head_of(right) and word_of(left) == marks.MEAN):
                yield right, left


def with_dependence(claim: Expr, facts: Sequence[Expr], declared: Declarations) -> Declarations:
    """Make random each name whose equation has a random name in it.

    Raises InputError if a name stands where something that its equation hides is bound.
    """
    hidden: dict[str, set[str]] = {}
    unaveraged: dict[str, set[str]] = {}
    for subject, value in equations(facts):
        if value == marks.mark(marks.MEAN, *parts(value)[:1]) and not declared.is_strict:
            declared = _with_constant(subject, value, declared)
        names = marks.free_names(value) - marks.free_names(subject)
        # The names of an unknown term include those that it sums or optimises over.
        summed = {n for e in within(value) for n in _SUMMED.findall(head_of(e))}
        names -= {font + n for n in summed for font in ("", "bf")} & _only_unknown(value)
        hidden.setdefault(head_of(subject), set()).update(names)
        outside = {head_of(e) for e in outside_means(value)}
        outside |= {
            n
            for e in within(value)
            if word_of(e) == marks.MEAN
            for n in marks.free_names(*parts(e)[1:])  # a conditional mean varies with its condition
        }
        unaveraged.setdefault(head_of(subject), set()).update(names & outside)
        if any(name.startswith("grad") or "hat" in name for name in names & outside):
            declared = declared.with_word(head_of(subject), MAYBE_RANDOM)
    applied = {head_of(e) for e in within(claim) if isinstance(e, tree.Apply)}
    for use in within(claim):
        if (
            isinstance(use, tree.Name | tree.Index)
            and head_of(use) not in applied
            and (causes := declared.causes(varying_key(use)))
        ):
            hidden.setdefault(head_of(use), set()).update(causes)
            unaveraged.setdefault(head_of(use), set()).update(causes)
    free = marks.free_names(claim) & set(hidden)
    for inner, bound in marks.under_binders(claim):
        name = head_of(inner)
        if name not in free - bound:
            continue
        if lost := _reached(name, hidden) & bound - marks.free_names(inner):
            raise InputError(
                f"the text makes `{name}` depend on `{min(lost)}`, which this does not show",
                inner.place,
            )
    random = random_names([claim], declared)[0]
    said = {name for name in declared.words if declared.says(name, "random")}
    for name in sorted(free - random) if random else ():
        if _reached(name, unaveraged) & (random | said) and not declared.says(name, "fixed"):
            declared = declared.with_word(name, "random")
    return declared


def _with_constant(name: Expr, mean: Expr, declared: Declarations) -> Declarations:
    """The `mu_i` of `mu_i = E[X_i]` is not random, unless the text has said that it may be."""
    is_said = any(declared.says(head_of(name), word) for word in ("random", MAYBE_RANDOM))
    is_usual = head_of(name) in ("mu", "m") and head_of(name) not in marks.free_names(mean)
    return declared.with_word(head_of(name), "fixed") if is_usual and not is_said else declared


def _only_unknown(expr: Expr) -> set[str]:
    """The names that stand nowhere but in unknown terms."""
    known = marks.rewritten(expr, lambda e: tree.Numeral("0") if word_of(e) == "?" else None)
    return marks.free_names(expr) - marks.free_names(known)


def _reached(name: str, mentions: Mapping[str, set[str]]) -> set[str]:
    """The names in the equation of this one, those in theirs, and so on."""
    found, pending = set[str](), [name]
    while pending:
        new = mentions.get(pending.pop(), set()) - found
        found |= new
        pending += new
    return found


def _signed(declared: Declarations) -> set[str]:
    return {name for name in declared.words if declared.says(name, "number")}


def outside_means(expr: Expr, *, only_given: bool = False) -> Iterator[Expr]:
    """With `only_given`, only the means that have a subscript or a condition count."""
    is_mean = isinstance(expr, tree.Apply) and word_of(expr) == marks.MEAN
    if not is_mean or (only_given and not parts(expr)[1:]):
        yield expr
        for part in parts(expr):
            yield from outside_means(part, only_given=only_given)
