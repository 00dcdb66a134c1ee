"""What the text has said of its names, in words."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace

from symbound.readers.tex.notation.marks import Use, head_of, use_of
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.tree import Expr
from symbound.syntax.printer import show

CAPITALS = "any capital"  # is said to be a matrix, in a document that has matrices
SUPERSCRIPTS = "any superscript"  # is said to be a "power", in a marked display
UNCLEAR = "unclear"  # said of a name that is described in words that are not understood
MAYBE_SYMMETRIC = "may be symmetric"  # no proof rests on this, but a counterexample must allow it
INDEPENDENT_FAMILY = "independent family"  # said of `X`, if all the `X_i` are independent
ALIKE = "identically distributed"  # said of such an `X`
COPIES = "distributed as its bare letter"
NO_WEIGHT = "no weight"  # under a norm, it need be no positive semidefinite matrix
NO_MEASURE = "no measure"  # in a differential, it need be no positive measure
NO_PROJECTION = "no projection"  # said of a set or of `Pi`: it may bring no two points closer
NO_IDENTITY = "no identity"  # said of a matrix `I`
MAYBE_OUTSIDE = "may be outside"  # said of `i` or `hhat`, if the usual range need not hold it
SIGMA_ALGEBRA = "sigma-algebra"  # something is said to be measurable with respect to it
MAYBE_KNOWN = "may be known"  # a counterexample must allow that a condition determines it
MAYBE_RANDOM = "may be random"  # it is described in words that may make it depend on the data
MAYBE_FITTED = "may be fitted"  # a sentence about it speaks of training, or of a conditional law
MAYBE_INEXACT = "may be inexact"  # or of noise and estimates
MAYBE_TIED = "may be tied"  # or of something weaker than independence
NOT_CONVEX = "not convex"  # or of something weaker than convexity, or opposed to it
SINGLED_OUT = "singled out"  # an index that the text chooses, or keeps to some of its values
UNCUSTOMARY = "uncustomary"  # `x^*` or `S'`, of which the text says more than custom does
WEIGHTS = "weights"  # a sentence about it speaks of probabilities or the like
SUPERSCRIPTED = "superscripted"  # said of `x`, once an equation has given `x^{k+1}` a value
DISTRIBUTION = "a distribution"  # on points that the text need not list
MASSES = "masses"  # a distribution on the integers from 1 to its dimension
# What the text may give a meaning of its own. The last goes before a letter.
ROOTS, INVERSES, LAYERS = "matrix roots", "matrix inverses", "superscripts of "
# The text gives `\log` base 2; it has used `\ln`; all of one step's logarithms have base 2.
BITS, NATS, LOGARITHMS = "bits", "nats", "logarithms"
SIGNS, OTHER_NOISE = "random signs", "other noise"  # the text has spoken of these
UNIFORM_DRAWS = "uniform draws"  # and of these
BREGMAN, CONJUGATES = "Bregman divergences", "conjugate functions"  # and of these
FITS_BEST = "the minimiser of the empirical risk"
SIGNED_LABELS, MAXIMISED = "labels that are signs", "maximised"
PROBLEM = "the problem"  # is said to be "constrained", in a section that may minimise over a set
DATA = "the data"  # are said to be `MAYBE_INDEPENDENT`, in a section that has such a word
MAYBE_INDEPENDENT = "may be independent"
UNEVEN = "uneven"  # said of them too, in a section that draws some more often than others
PECULIAR = "peculiar"  # it has a law or a structure that is named in words, and is not read
VARIES = "varies with "  # before a name, this is a word that is said of another


@dataclass(frozen=True)
class Declarations:
    """What the text says of its names. A word is a kind, or "random", "fixed", "set", "function",
    "integer" or "iterate"."""

    words: Mapping[str, frozenset[str]] = field(default_factory=dict)
    dimensions: Mapping[str, Expr] = field(default_factory=dict)
    independent: tuple[frozenset[str], ...] = ()
    is_strict: bool = False  # a proof may presume nothing that is merely usual
    factors: frozenset[Use] = frozenset()  # what the section's displays have used in arithmetic
    applied: frozenset[str] = frozenset()  # and what they have plainly used as functions
    has_inner_dots: bool = False  # a product of two vectors is an inner one, as `u \cdot v` is
    forced: tuple[tuple[Use, str], ...] = ()  # the kinds without which the step makes no sense

    def says(self, name: str, word: str) -> bool:
        return word in self.words.get(name, ())

    def redefining(self, notation: str) -> "Declarations":
        return self.with_word(CAPITALS, notation)  # what is said of that lasts

    def redefines(self, notation: str) -> bool:
        return self.says(CAPITALS, notation)

    def varying(self, name: str, causes: Collection[str]) -> "Declarations":
        declared = self
        for cause in causes:
            declared = declared.with_word(name, VARIES + cause)
        return declared

    def unvarying(self, names: Collection[str]) -> "Declarations":
        own = {name: self.words[name] for name in names if self.causes(name)}
        kept = {n: frozenset(w for w in own[n] if not w.startswith(VARIES)) for n in own}
        return replace(self, words={**self.words, **kept}) if kept else self

    def causes(self, name: str) -> set[str]:
        """The names that this one is said to vary with."""
        return {w.removeprefix(VARIES) for w in self.words.get(name, ()) if w.startswith(VARIES)}

    def with_word(self, name: str, word: str) -> "Declarations":
        if not name:  # it was said of a compound, as in "the set A ∪ B"
            return self
        rivals = (
            {"number", "vector", "matrix", "set"},
            {"random", "fixed"},
            {"number", "function"},
            {"number", "matrix", "set", MASSES},
        )
        kept = self.words.get(name, frozenset()).difference(*(r for r in rivals if word in r))
        return replace(self, words={**self.words, name: kept | {word}})


def measurable(use: Expr, condition: str) -> str:
    """The word for "`X_t` is `F_t`-measurable", which says nothing of `X_{t+1}`."""
    return f"{show(use)} is {condition}-measurable"


def independent_among(*indices: Expr) -> str:
    """The word for a family that is independent from the first index to the last; or with only
    one index, throughout."""
    span = f"{show(indices[0])}..{show(indices[-1])}" if indices[1:] else "all"
    return f"{INDEPENDENT_FAMILY}, {span}"


def each_a_matrix(use: Expr) -> str:
    """The word for `A_i`, if that is a matrix, and no row or entry of one."""
    return f"a matrix at {use_of(use)[1]} indices"


def varying_key(use: Expr) -> str:
    """Whose words say what this varies with: `y_t` may hide a name that a plain `y` does not."""
    return head_of(use) + "[]" * isinstance(use, tree.Index)
