"""Theorems, and the inference rules. A rule that does not apply raises KernelError.

In the docstrings, `A |- p` is a theorem with the hypotheses A. The connectives and `if` have no
rules here: the arithmetic oracle knows them.
"""

from collections.abc import Hashable, Mapping, Sequence

from symbound.kernel.sorts import BOOL, ChoiceError, KernelError, Sort
from symbound.kernel.symbols import CHOOSE, EQ, EXISTS, FORALL, IMPLIES
from symbound.kernel.terms import Const, Symbol, Term, Var, lam, substitute, substitute_sorts


class Theorem:
    """`claim` follows from `hypotheses`, given the statements postulated under `origins`."""

    __slots__ = ("claim", "hypotheses", "origins")
    claim: Term
    hypotheses: frozenset[Term]
    origins: frozenset[Hashable]

    def __init__(self) -> None:
        raise KernelError("only the kernel's rules make theorems")

    def __setattr__(self, name: str, value: object) -> None:
        raise KernelError("a theorem cannot be changed")

    def __repr__(self) -> str:
        return f"|- {self.claim!r}"


_NOTHING: frozenset[Term] = frozenset()


def _theorem(claim: Term, hypotheses: frozenset[Term], origins: frozenset[Hashable]) -> Theorem:
    if claim.sort is not BOOL or claim.loose:
        raise KernelError("only a whole proposition can be a theorem")
    # `choose` only names a witness. As a function it would be the axiom of choice, which gives
    # sets that cannot be measured, and those contradict Fubini's theorem.
    if claim.selects:
        raise ChoiceError("a witness cannot depend on a bound variable")
    theorem = object.__new__(Theorem)
    object.__setattr__(theorem, "claim", claim)
    object.__setattr__(theorem, "hypotheses", hypotheses)
    object.__setattr__(theorem, "origins", origins)
    return theorem


def _follows(claim: Term, premises: Sequence[Theorem] = ()) -> Theorem:
    hypotheses: frozenset[Term] = _NOTHING
    origins: frozenset[Hashable] = _NOTHING
    for premise in premises:
        if not premise.hypotheses <= hypotheses:
            hypotheses = hypotheses | premise.hypotheses if hypotheses else premise.hypotheses
        if not premise.origins <= origins:
            origins = origins | premise.origins if origins else premise.origins
    return _theorem(claim, hypotheses, origins)


def _parts(theorem: Theorem, symbol: Symbol) -> tuple[Term, ...]:
    if theorem.claim.symbol is not symbol:
        raise KernelError(f"this rule needs a theorem of the form `{symbol.name}`")
    return theorem.claim.args


def _require_arbitrary(variable: Var, theorem: Theorem) -> None:
    if any(variable in hypothesis.free for hypothesis in theorem.hypotheses):
        raise KernelError(f"{variable.name} is not arbitrary: a hypothesis speaks of it")


def postulate(claim: Term, origin: Hashable) -> Theorem:
    """`|- claim`, on trust. Whatever is derived from it carries `origin`.

    Axioms, citations and earlier results all enter this way, and a verdict is read off the
    origins. Fails if the claim has a free variable.
    """
    if claim.free:
        raise KernelError("a postulate must be closed")
    return _theorem(claim, _NOTHING, frozenset([origin]))


def assume(claim: Term) -> Theorem:
    """`claim |- claim`."""
    return _theorem(claim, frozenset([claim]), _NOTHING)


def discharge(premise: Term, theorem: Theorem) -> Theorem:
    """From `A, premise |- q`, get `A |- premise => q`."""
    claim = IMPLIES(premise, theorem.claim)
    return _theorem(claim, theorem.hypotheses - {premise}, theorem.origins)


def modus_ponens(implication: Theorem, premise: Theorem) -> Theorem:
    """From `p => q` and `p`, get `q`."""
    wanted, conclusion = _parts(implication, IMPLIES)
    if wanted is not premise.claim:
        raise KernelError("the premise is not the one that the implication needs")
    return _follows(conclusion, (implication, premise))


def reflexivity(term: Term) -> Theorem:
    """`|- t = t`."""
    return _follows(EQ(term, term))


def symmetry(equation: Theorem) -> Theorem:
    """From `s = t`, get `t = s`."""
    left, right = _parts(equation, EQ)
    return _follows(EQ(right, left), (equation,))


def transitivity(first: Theorem, second: Theorem) -> Theorem:
    """From `s = t` and `t = u`, get `s = u`."""
    (left, middle), (again, right) = _parts(first, EQ), _parts(second, EQ)
    if middle is not again:
        raise KernelError("the two equations do not meet")
    return _follows(EQ(left, right), (first, second))


def congruence(function: Term, arguments: Sequence[Theorem | Term]) -> Theorem:
    """From `s = t`, get `f(.., s, ..) = f(.., t, ..)`. An argument given as a term stays."""
    left = right = function
    for argument in arguments:
        old, new = _parts(argument, EQ) if isinstance(argument, Theorem) else (argument, argument)
        left, right = left(old), right(new)
    return _follows(EQ(left, right), [a for a in arguments if isinstance(a, Theorem)])


def abstraction(variable: Var, equation: Theorem) -> Theorem:
    """From `A |- s = t`, get `A |- (fun x => s) = (fun x => t)`. Fails if x is free in A."""
    left, right = _parts(equation, EQ)
    _require_arbitrary(variable, equation)
    return _follows(EQ(lam(variable, left), lam(variable, right)), (equation,))


def convert(equation: Theorem, theorem: Theorem) -> Theorem:
    """From `p = q` and `p`, get `q`."""
    left, right = _parts(equation, EQ)
    if left is not theorem.claim:
        raise KernelError("the equation is about another proposition")
    return _follows(right, (equation, theorem))


def generalise(variable: Var, theorem: Theorem) -> Theorem:
    """From `A |- p`, get `A |- forall x: p`. Fails if x is free in A."""
    _require_arbitrary(variable, theorem)
    return _follows(FORALL(lam(variable, theorem.claim)), (theorem,))


def specialise(theorem: Theorem, value: Term) -> Theorem:
    """From `forall x: p(x)`, get `p(value)`."""
    (predicate,) = _parts(theorem, FORALL)
    return _follows(predicate(value), (theorem,))


def exhibit(predicate: Term, value: Term, theorem: Theorem) -> Theorem:
    """From `p(value)`, get `exists x: p(x)`."""
    if predicate(value) is not theorem.claim:
        raise KernelError("the theorem is not about this witness")
    return _follows(EXISTS(predicate), (theorem,))


def choose(theorem: Theorem) -> Theorem:
    """From `exists x: p(x)`, get `p(choose(p))`."""
    (predicate,) = _parts(theorem, EXISTS)
    return _follows(predicate(CHOOSE(predicate)), (theorem,))


def instantiate(theorem: Theorem, values: Mapping[Var, Term]) -> Theorem:
    """Replace free variables. Fails if a hypothesis speaks of one of them."""
    for variable in values:
        _require_arbitrary(variable, theorem)
    return _follows(substitute(theorem.claim, values), (theorem,))


def instantiate_sorts(theorem: Theorem, sorts: Mapping[Sort, Sort]) -> Theorem:
    """Replace sort variables, in the claim and the hypotheses alike."""
    hypotheses = frozenset(substitute_sorts(h, sorts) for h in theorem.hypotheses)
    return _theorem(substitute_sorts(theorem.claim, sorts), hypotheses, theorem.origins)


def unfold(constant: Term, arguments: Sequence[Term] = ()) -> Theorem:
    """`|- c(arguments) = body(arguments)`. Fails unless c is a defined constant."""
    if not isinstance(constant, Const) or constant.symbol.body is None:
        raise KernelError("only a defined constant can be unfolded")
    body = constant.symbol.specialise(constant.symbol.body, constant)
    return _follows(EQ(constant(*arguments), body(*arguments)))
