"""The names of a formula as sorted variables, with all that each may silently depend on."""

import re
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from itertools import product

from symbound.readers.tex.commands import LARGE_OPERATORS
from symbound.readers.tex.cursor import GREEK
from symbound.readers.tex.notation import laws, marks
from symbound.readers.tex.notation.kinds import MATRIX, NUMBER, ROW, VECTOR, Kind, Kinds
from symbound.readers.tex.notation.marks import family, head_of, parts, use_of, within, word_of
from symbound.readers.tex.notation.randomness import (
    is_given_variables,
    outside_means,
    random_names,
    unforeseen,
    with_dependence,
)
from symbound.readers.tex.notation.roles import iterates_beside, picks
from symbound.readers.tex.notation.said_of_names import UNCLEAR, UNCUSTOMARY
from symbound.readers.tex.notation.subscripts import (
    GHOST,
    SAMPLE,
    several_sources,
    source_of,
    varies_with_any_draw,
)
from symbound.readers.tex.notation.translating import matrix_algebra
from symbound.readers.tex.notation.translating.matrix_algebra import LinearAlgebra, Shaped
from symbound.support.errors import InputError
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.tree import Expr, SortExpr
from symbound.syntax.printer import show
from symbound.terms.constructors import BIG_WORDS, BUILT_IN_NAMES

REAL, INT, BOOL, VEC = map(SortExpr, ("real", "int", "bool", "vec"))
SORTS = {NUMBER: REAL, VECTOR: VEC, ROW: VEC, MATRIX: SortExpr("seq", (VEC,))}
_RESERVED = {
    *BUILT_IN_NAMES,
    *BIG_WORDS,
    *matrix_algebra.FUNCTIONS,
    matrix_algebra.IDENTITY.name,
    *laws.REMARKS,
    "infinity",
    "Pr",
    "outcome",
}
_RESERVED |= {"and", "or", "not", "in", "subset", "forall", "exists", "fun", "if", "then", "else"}
ZERO, ONE = tree.Numeral("0"), tree.Numeral("1")
_USUAL_SIZES = ("n", "N", "K")  # another letter may count only some of the entries
OUTCOME = "outcome"
_TOTALS = {big.name for big in LARGE_OPERATORS.values()}
USUALLY_STILL = ("n", "m", "T", "eta")


@dataclass(frozen=True)
class Variation:
    """A bound variable on which names may depend without showing it, as under `sup[theta]`."""

    word: str
    value: tuple[Expr, SortExpr]
    varied: frozenset[str]  # the names in its range, which vary even if they are counts


@dataclass(frozen=True)
class Enclosure:
    """The binders around an expression."""

    bound: Mapping[str, tuple[Expr, SortExpr]] = field(default_factory=dict)
    outcome: str = OUTCOME
    drawn: tuple[str, ...] = ()  # by expectations that name their variables
    taken: frozenset[str] = frozenset()
    known: Mapping[Expr, str] = field(default_factory=dict)  # given values, with their outcomes
    averaged: frozenset[str] = frozenset()  # bound names that stand for random variables here
    independent: frozenset[str] = frozenset()  # bound names that an inner mean draws afresh
    unseen: tuple["Variation", ...] = ()
    condition: tuple[object, Expr] | None = None  # that of the nearest mean, with its distribution
    samples: Mapping[str, Expr] = field(default_factory=dict)  # those drawn, by `subscripts`' names


class NameTranslator(ABC):
    """Holds the variables of one step. `special` takes as constant what may be constant."""

    def __init__(self, formulas: Sequence[Expr], kinds: Kinds, *, special: bool = False) -> None:
        self.kinds = kinds
        self.declared = with_dependence(formulas[0], formulas[1:], kinds.declared)
        self.sorts: dict[str, SortExpr] = {}
        self.conventions: dict[Expr, None] = {}  # conditions that the notation implies
        self.unknowns: dict[str, str] = {}  # what a witness must not rest on, with its LaTeX
        self.remarks: dict[str, None] = {}  # what was presumed of the notation, in words
        self._names: dict[tuple[str, SortExpr], str] = {}
        possible, sure, self._presumed = random_names(formulas, self.declared)
        self._special, self._may_presume = special, special or not self.declared.is_strict
        if not self._may_presume:
            described = {name for name in self._presumed if self.declared.says(name, UNCLEAR)}
            possible, self._presumed = possible | described, self._presumed - described
        self.random, self.is_special = sure if special else possible, sure == possible
        everything = list(within(*formulas))
        # A counterexample to a marked step has conditions that tell nothing.
        self._is_untold = special and self.declared.is_strict
        self._is_untold &= any(is_given_variables(e, self.declared) for e in everything)
        if self._is_untold:
            self.random = unforeseen(formulas, self.declared, self.random)
        self._is_euclidean = not (
            any(map(marks.is_dual_norm, everything)) or self.declared.says("norm", "general")
        )
        self._sources = set() if special or self.declared.is_strict else several_sources(everything)
        self._integers = self._find_integers(everything)
        self._picked = {use_of(e) for e, _ in picks(formulas[0]) if not self.declared.is_strict}
        self._spans = {} if self.declared.is_strict else _only_spans(formulas[0])
        self._applied = {head_of(e) for e in everything if isinstance(e, tree.Apply)}
        self._unconditioned = set(outside_means(formulas[0], only_given=True))
        self._nested = {  # each name that a mean draws, with one that the mean directly in it does
            pair
            for e in within(formulas[0])
            if isinstance(e, tree.Expectation) and isinstance(e.body, tree.Expectation)
            for pair in product(e.draws[0].names, e.body.draws[0].names)
        }
        self._iterates = iterates_beside(*formulas)
        self._atoms = {e for e in everything if head_of(e)}
        self._varied = marks.bound_names(*formulas)
        self._members = {
            head_of(members): name for name, members in _memberships(everything) if head_of(members)
        }
        self._ends = {tuple(parts(e)) for e in everything if word_of(e) == marks.BETWEEN}
        self._algebra = LinearAlgebra(self._dimension(everything), self.remarks, self._raised)

    def _raised(self, matrix: Expr, exponent: Expr) -> Expr:
        return self._unknown(
            "power", [Shaped(matrix, MATRIX), Shaped(exponent, NUMBER)], MATRIX
        ).expr

    def _presumes(self, remark: str) -> bool:
        """Whether what is usual may be taken for granted. Else no witness may count either."""
        if self._may_presume:
            self.remarks[remark] = None
        else:
            self.unknowns[remark] = f"whether {remark}"
        return self._may_presume

    def _find_integers(self, everything: Sequence[Expr]) -> set[str]:
        found = {name for name in self.declared.words if self.declared.says(name, "integer")}
        for expr in everything:
            if isinstance(expr, tree.Index | tree.Apply) and head_of(expr):
                inner = expr.function if isinstance(expr, tree.Apply) else expr
                names = {n for index in parts(inner) for n in marks.free_names(index)}
                found |= {n for n in names if n.removesuffix("star") in marks.INDEX_LETTERS}
            if tree.is_infix(expr, "..") or word_of(expr) in (
                "factorial",
                "binomial",
                marks.ONWARDS,
            ):
                terms = (t for end in parts(expr) for t in tree.operands_of("+", end))
                ends = (e for t in terms for e in (parts(t) if tree.is_infix(t, "-", "*") else [t]))
                found |= {e.name for e in ends if isinstance(e, tree.Name)}
        for name, members in _memberships(everything):
            is_whole = isinstance(members, tree.Apply) and marks.label_of(members)[:1] in ("N", "Z")
            if is_whole or tree.is_infix(members, "..") or word_of(members) == marks.ONWARDS:
                found.add(name)
        return found

    def _dimension(self, everything: Sequence[Expr]) -> Expr:
        """The dimension that the text gives to every vector, or else a name for any."""
        shaped = [name for (name, _, _), kind in self.kinds.shown.items() if kind is not NUMBER]
        sizes = {self.declared.dimensions.get(name) for name in shaped}
        size = sizes.pop() if len(sizes) == 1 else None
        spans = self._summed_entries(everything)
        ends = {parts(e)[1] for e in spans if tree.is_infix(e, "..") and parts(e)[0] == ONE}
        self._all_entries = {e for e in spans if head_of(e).startswith("range_") and not parts(e)}
        self._all_entries = self._all_entries if self._may_presume else set()
        self._integers |= {head_of(e).removeprefix("range_") for e in self._all_entries}
        ends = {end for end in ends if isinstance(end, tree.Name)}
        if size is None and not sizes - {None} and len(ends) == 1:
            end = ends.pop()
            # With `d` elsewhere, `n` may be the length of some of the vectors only.
            entries = {
                head_of(e) for e in everything if self._is_entry(e) or self._is_of_a_matrix(e)
            }
            is_of_all = head_of(end) in _USUAL_SIZES and entries.issuperset(shaped)
            is_usual = self._special or end == tree.Name("d") or is_of_all
            if is_usual and self._presumes(f"the vectors have {show(end)} entries"):
                size = end
            else:
                self.unknowns["dim"] = "the number of entries"
        self._size = size.name if isinstance(size, tree.Name) else "dim"
        self._integers.add(self._size)
        return self._variable(self._size, INT)

    def _summed_entries(self, everything: Sequence[Expr]) -> set[Expr]:
        """The ranges of the sums over the entries of a vector."""
        found: set[Expr] = set()
        for expr in everything:
            match expr:
                case tree.Binder(word, (tree.Binding((name,), span),)) if span and word in _TOTALS:
                    entries = (e for e in within(expr) if isinstance(e, tree.Index))
                    if any(
                        e.index == tree.Name(name)
                        and (self.kinds.of(e.sequence), self.kinds.of(e)) == (VECTOR, NUMBER)
                        for e in entries
                    ):
                        found.add(span)
        return found

    def _variable(self, name: str, sort: SortExpr) -> Expr:
        """The variable for a name at one sort. At another sort, the name is another variable."""
        if (name, sort) not in self._names:
            spelt = name + "_" * (name in _RESERVED and name != OUTCOME)
            if name[0] == "?":
                words = re.findall(
                    r"[A-Za-z]+", re.sub(r"\\(math\w+|text\w*|operatorname|begin)", "", name)
                )
                spelt = "unknown_" + (words[0] if words else "term")
            first = self.sorts.get(spelt, sort)
            is_entry = SortExpr("seq", (sort,)) == first or SortExpr("seq", (first,)) == sort
            is_entry |= {first, sort} == {REAL, VEC}
            while spelt in self.sorts:
                spelt += "_"
            if name[0] == "?" or not (first == sort or is_entry):
                self.unknowns[spelt] = name.lstrip("?")
            self._names[name, sort], self.sorts[spelt] = spelt, sort
        return tree.Name(self._names[name, sort])

    @abstractmethod
    def _value(self, expr: Expr, at: Enclosure) -> Shaped: ...

    @abstractmethod
    def _proposition(self, expr: Expr, at: Enclosure) -> Expr: ...

    def _number(self, expr: Expr, at: Enclosure) -> Expr:
        value = self._value(expr, at)
        if value.kind is not NUMBER:
            raise InputError(f"a {value.kind.value} stands where a number should", expr.place)
        return value.expr

    def _use_dimension(self) -> None:
        self.conventions[tree.comparison(self._algebra.dimension, ">=", ONE)] = None

    def _sort_of_name(self, name: str) -> SortExpr:
        kind = self.kinds.of(tree.Name(name)) or NUMBER
        return INT if name in self._integers and kind is NUMBER else SORTS[kind]

    def _enter(self, name: str, sort: SortExpr, at: Enclosure) -> tuple[Enclosure, str]:
        spelt = name
        while spelt in at.taken or spelt in _RESERVED:
            spelt += "'"
        bound = {**at.bound, name: (tree.Name(spelt), sort)}
        known = {e: outcome for e, outcome in at.known.items() if name not in marks.free_names(e)}
        inner = replace(at, bound=bound, taken=at.taken | {spelt}, known=known)
        inner = replace(inner, averaged=at.averaged - {name}, independent=at.independent - {name})
        return inner, spelt

    def _is_integer(self, expr: Expr, at: Enclosure) -> bool:
        match expr:
            case tree.Numeral(text):
                return text.isdigit()
            case tree.Name(name):
                return (at.bound[name][1] if name in at.bound else self._sort_of_name(name)) == INT
            case tree.Binary("+" | "-" | "*") | tree.Unary("-"):
                return all(self._is_integer(part, at) for part in parts(expr))
        return word_of(expr) in ("floor", "ceil") or use_of(expr) in self._picked

    def _symbol(self, expr: Expr, result: SortExpr, at: Enclosure) -> Expr:
        """A name with its indices and arguments, and with all that it may silently depend on."""
        name, depth, is_applied = use_of(expr)
        if not name:
            raise InputError("a name is expected here", expr.place)
        if isinstance(expr, tree.Name) and name in at.bound and name not in at.averaged:
            if at.bound[name][1] != result:
                raise InputError(f"`{name}` is used as two kinds of thing", expr.place)
            return at.bound[name][0]
        if (entry := self._entry_of_bound(expr, at)) and result == REAL:
            return entry
        if name in self.kinds.guesses:
            self.unknowns[name] = f"{name}(...), which may be a product"
        if re.match("Delta[a-z]", name) and family(name) != "Delta":
            self.unknowns[name] = f"{name}, which may be a product"
        if name in self.kinds.doubted:
            self.unknowns[name] = f"{name}, whose kind is a guess"
        if (
            is_applied
            and re.match("(?!grad|cal|bf|var|range_)[A-Za-z]{2}", family(name))
            and family(name) not in GREEK
        ):
            self.unknowns[name] = name.removeprefix("?")  # such as sin or tr, which mean something
        inputs: list[tuple[Expr, SortExpr]] = []
        is_of_bound = name in at.bound and expr not in self._iterates
        is_like_bound = self.kinds.of(expr) is self.kinds.of(tree.Name(name)) is VECTOR
        if isinstance(expr, tree.Name) and name in at.averaged:
            self.unknowns[f"{name}_at"] = f"the values of {name}"
            inputs, name = [at.bound[name], (self._outcome(at), REAL)], f"{name}_value"
        elif is_of_bound and (is_applied or not is_like_bound or name in at.drawn):
            self.unknowns[f"{name}_at"] = f"the values of {name}"
            inputs, name = [at.bound[name]], f"{name}_at"
        elif name in self._varied and is_applied:
            sort = self._sort_of_name(name)
            inputs, name = [(self._symbol(tree.Name(name), sort, at), sort)], f"{name}_at"
        elif name in self.random:
            inputs = [(self._outcome(at), REAL)]
        elif name in self._presumed:
            self.remarks[f"{name} is not random"] = None
        if head_of(expr) in self.random:
            own = source_of(expr, self._sources, self.declared)
            is_shown = own and tree.Name(own) in parts(expr)  # as in `L_S(h)`
            varying = [] if is_shown else [k for k in sorted(at.samples) if own in (k, None)]
            inputs += [(at.samples[k], REAL) for k in varying]
            if own == GHOST and varying and self._has_a_ghost:
                name = name.replace("'", "", 1)  # it is that datum of another draw
        if varies_with_any_draw(name, self.declared):
            inputs += [at.bound[drawn] for drawn in at.drawn if drawn != head_of(expr)]
        for variation in at.unseen if (own := head_of(expr)) not in at.bound else ():
            is_still = own in {*self._integers, *USUALLY_STILL} - variation.varied
            if is_still and self._may_presume:
                self.remarks[f"{own} does not vary with {variation.word}"] = None
            else:
                inputs, name = [*inputs, variation.value], f"{name}_by_{variation.word}"
        hidden = len(inputs)
        for position, part in enumerate(parts(expr)):
            if isinstance(part, tree.Chain) or tree.is_infix(part, "in", "and", "or"):
                inputs.append((self._proposition(part, at), BOOL))
            elif position < depth and self._is_integer(part, at):
                inputs.append((self._value(part, at).expr, INT))
            else:
                value = self._value(part, at)
                inputs.append((value.expr, SORTS[value.kind]))
        if result == REAL and self._is_of_a_matrix(expr) and inputs[-2][1] == inputs[-1][1] == INT:
            whole = self._value(tree.Name(head_of(expr)), at).expr
            return reduce(tree.Index, (index for index, _ in inputs[-2:]), whole)
        is_entry = result == REAL and inputs[1:] and inputs[-1][1] == INT and self._is_entry(expr)
        sort, leading = (VEC, inputs[:-1]) if is_entry else (result, inputs)
        for position, (_, wanted) in reversed(list(enumerate(leading))):
            is_index = wanted == INT and position >= hidden
            sort = SortExpr("seq", (sort,)) if is_index else SortExpr("->", (wanted, sort))
        if sort == SortExpr("seq", (REAL,)):
            is_component = self.kinds.shown.get(use_of(expr)) is NUMBER
            name += "_" * (self.kinds.of(tree.Name(name)) is VECTOR and not is_component)
            sort = VEC
        term = self._variable(name, sort)
        for position, (argument, wanted) in enumerate(inputs):
            if wanted == INT and position >= hidden:
                term = tree.Index(term, argument)
            elif isinstance(term, tree.Apply):
                term = tree.Apply(term.function, (*term.arguments, argument))
            else:
                term = tree.Apply(term, (argument,))
        return term

    def _is_entry(self, expr: Expr) -> bool:
        """Whether it is the `w_{t,i}` of a vector `w_t` that is there too."""
        if not (isinstance(expr, tree.Index) and expr.sequence in self._atoms):
            return False
        return (self.kinds.of(expr.sequence), self.kinds.of(expr)) == (VECTOR, NUMBER)

    def _is_of_a_matrix(self, expr: Expr) -> bool:
        """Whether it is the `A_{ij}` of a matrix `A` that is there too."""
        whole = tree.Name(head_of(expr))
        is_there = use_of(expr)[1:] == (2, False) and whole in self._atoms and whole.name != "I"
        return is_there and self.kinds.of(whole) is MATRIX and self.kinds.of(expr) in (None, NUMBER)

    def _entry_of_bound(self, expr: Expr, at: Enclosure) -> Expr | None:
        """The `x_i` of a vector `x` that a supremum or a mean runs over."""
        match expr:
            case tree.Index(tree.Name(name), tree.Name("i" | "j") as index) if (
                name in at.bound and at.bound[name][1] == VEC and name not in at.averaged
            ):
                if self._is_entry(expr) and self._is_integer(index, at):
                    return tree.Index(at.bound[name][0], self._value(index, at).expr)
        return None

    def _note_still(self, integrand: Expr, name: str, at: Enclosure) -> None:
        """Say which points are taken not to vary with the variable of an integral."""
        names = {e.name for e in within(integrand) if isinstance(e, tree.Name)}
        for point in sorted(
            names & set("uvwxyz") - {name, *at.bound, *marks.bound_names(integrand)}
        ):
            self.remarks[f"{point} does not vary with {name}"] = None

    @property
    def _has_a_ghost(self) -> bool:
        """Whether a second sample is taken to be a copy of the first."""
        return SAMPLE in self._sources and not self.declared.says(GHOST, UNCUSTOMARY)

    def _outcome(self, at: Enclosure) -> Expr:
        return self._variable(OUTCOME, REAL) if at.outcome == OUTCOME else tree.Name(at.outcome)

    def _unknown(self, text: str, arguments: Sequence[Shaped], kind: Kind = NUMBER) -> Shaped:
        sort = reduce(lambda b, a: SortExpr("->", (SORTS[a.kind], b)), arguments[::-1], SORTS[kind])
        function = self._variable(f"?{text}", sort)
        return Shaped(tree.Apply(function, tuple(each.expr for each in arguments)), kind)


def _only_spans(claim: Expr) -> dict[str, Expr]:
    """The one range of a name, for a maximum, a filtered sum or a quantifier that shows none.

    A plain sum with no range may well be over other indices.
    """
    spans = defaultdict[str, set[Expr]](set)
    for binder in (e for e in within(claim) if isinstance(e, tree.Binder)):
        for (name, *_), span in ((b.names, b.range) for b in binder.bindings if b.range):
            is_loose = binder.kind in ("sup", "inf", "exists", "forall") or isinstance(
                span, tree.Filter
            )
            span = span.range if isinstance(span, tree.Filter) else span
            spans[name] |= set() if is_loose and span == tree.Name(f"range_{name}") else {span}
    only = {name: found.pop() for name, found in spans.items() if len(found) == 1}
    extrema = (e for e in within(claim) if isinstance(e, tree.Binder) and e.kind in ("sup", "inf"))
    wider = {head_of(b.range) for e in extrema for b in e.bindings if b.range}  # as over all `h`
    return {
        name: span
        for name, span in only.items()
        if re.fullmatch(r"1\.\.[mnKNT]", show(span))
        # The `H` of `h` is all of them. Another set may be a net or a sample.
        or (show(span).removeprefix("cal").lower() == name and f"range_{name}" not in wider)
    }


def _memberships(everything: Sequence[Expr]) -> list[tuple[str, Expr]]:
    """Each name that is said to range over a set, with that set."""
    found = []
    for expr in everything:
        match expr:
            case tree.Binder(_, (tree.Binding((name,), members),)) | tree.Binary(
                "in", tree.Name(name), members
            ) if members:
                found.append((name, members.range if isinstance(members, tree.Filter) else members))
    return found
