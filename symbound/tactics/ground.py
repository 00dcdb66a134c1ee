"""A goal in normal form, given to the oracle with the facts and instances that bear on it.

The problem grows in stages, and the oracle is asked after each: facts that share an atom with
it, `[auto]` lemmas for the functions in it, instances of general facts, witnesses for its
quantifiers, and congruences. Products are opaque until the last stage.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import combinations, islice
from math import isfinite

from symbound.kernel import balls, rules
from symbound.kernel import symbols as s
from symbound.kernel.arithmetic import Method
from symbound.kernel.polynomials import TooLargeError
from symbound.kernel.rules import Theorem
from symbound.kernel.sorts import BOOL, INT, REAL
from symbound.kernel.terms import Num, Symbol, Term, num
from symbound.tactics import algebra, logic, triggers
from symbound.tactics.clauses import Clause, clauses
from symbound.tactics.context import Context
from symbound.tactics.matching import Match
from symbound.tactics.normal import products
from symbound.tactics.shapes import (
    BOTH,
    CONNECTIVES,
    NEGATIVE,
    POSITIVE,
    QUANTIFIERS,
    REAL_FUNCTIONS,
    TRUE,
    atoms,
    family,
    fresh_argument,
    has_aggregate,
    is_comparison,
    is_leaf,
    is_numeric,
    is_quantified,
    is_ring,
    is_scalar,
    order,
    visible_variables,
)

_RECENT_FACTS = 60
_DEEPEST_NESTING = 2  # of side conditions that arise while one is being tried
_MOST_FACTS = 400
_MOST_CONGRUENCES = 80


def solve(
    context: Context,
    goal: Term,
    general: Sequence[Clause] = (),
    *,
    thorough: bool = True,
    exhaustive: bool = True,
) -> Theorem | None:
    """Side conditions are not `thorough`. A step's first round is, but is not yet `exhaustive`."""
    session = context.session
    if not thorough and session.nesting > _DEEPEST_NESTING:
        return None
    session.nesting += not thorough
    try:
        return _solve(Problem(context, goal, general, thorough=thorough, exhaustive=exhaustive))
    finally:
        session.nesting -= not thorough


def _solve(problem: "Problem") -> Theorem | None:
    goal, thorough = problem.goal, problem.thorough
    if found := problem.linear():
        return found
    for _ in range(2):
        problem.instantiate(witnesses=thorough or goal.symbol is s.EXISTS)
        if found := problem.linear():
            return found
    problem.deepen(congruences=thorough)
    found = problem.linear() or problem.nonlinear(thorough=thorough)
    if found or not problem.exhaustive:
        return found
    problem.add_recent_facts()
    for _ in range(3):
        problem.instantiate(witnesses=True)
        problem.deepen(congruences=True)
        if found := problem.linear():
            return found
    return problem.nonlinear(thorough=True)


class Problem:
    def __init__(
        self,
        context: Context,
        goal: Term,
        general: Sequence[Clause] = (),
        *,
        thorough: bool = True,
        exhaustive: bool = True,
    ) -> None:
        self.exhaustive = thorough and exhaustive
        self.context, self.goal, self.thorough = context, goal, thorough
        knowledge = context.knowledge
        self.facts: dict[Term, Theorem] = {}
        self.atoms: dict[Term, int] = {}
        self.targets = triggers.Targets(member.claim for member in knowledge.members[-12:])
        self.general = [*general, *reversed(knowledge.general[-_RECENT_FACTS:])]
        self._unused = list(reversed(knowledge.ground))
        self._done: set[object] = set()
        self._asked = {"linear": -1, "nonlinear": -1}
        self._central = set(atoms(goal))  # the atoms that a side condition may instantiate on
        self._note(goal, NEGATIVE)
        for variable in sorted(visible_variables(goal), key=order):
            self.targets.add(variable)
        self._close()

    def add(self, theorem: Theorem) -> None:
        for part in logic.split(theorem):
            if part.claim not in self.facts and part.claim is not TRUE:
                self.facts[part.claim] = part
                self._note(part.claim, POSITIVE)

    def add_recent_facts(self) -> None:
        for theorem in self._unused[:_RECENT_FACTS]:
            self.add(theorem)
        self._close()

    def linear(self) -> Theorem | None:
        if not self._is_new("linear"):
            return None
        return self.context.decide(self.goal, self.facts.values())

    def nonlinear(self, *, thorough: bool) -> Theorem | None:
        if not self._is_new("nonlinear"):
            return None
        facts = self.essential_facts()
        decide, found = self.context.decide, None
        has_product = any(map(_has_product, [self.goal, *(fact.claim for fact in facts)]))
        if has_product:
            found = decide(self.goal, facts, Method.NONLINEAR, 60_000 if thorough else 15_000)
        counts = all(atom.sort is INT for atom in _oracle_atoms(self.goal))
        if not found and self.exhaustive and (has_product or counts) and len(facts) < _RECENT_FACTS:
            found = decide(self.goal, facts, Method.MIXED, 40_000)
        return found

    def essential_facts(self) -> list[Theorem]:
        """Less each fact that some atom of its own could make true whatever the others are."""
        facts = list(self.facts.values())
        while True:
            claims = [self.goal, *(fact.claim for fact in facts)]
            uses = Counter(atom for claim in claims for atom in _oracle_atoms(claim))
            kept = [f for f in facts if not any(uses[a] == 1 for a in _free_to_choose(f.claim))]
            if len(kept) == len(facts):
                return kept
            facts = kept

    def instantiate(self, *, witnesses: bool) -> None:
        """One round of general facts, and of the quantifiers inside the problem."""
        if witnesses:
            for atom, polarity in list(self.atoms.items()):
                if atom.symbol in QUANTIFIERS:
                    self._open_quantifier(atom, polarity)
        wanted = [c for c in self.general if self.thorough or self._speaks_of_goal(c)]
        found = [(c, m) for c in wanted if self._is_stale(c) for m in self._matches(c)]
        # A lemma about `exp` alone would go on matching its own instances.
        self.general = [c for c in self.general if not _matches_too_much(c)]
        for clause, match in found:
            if self.exhaustive or self._is_in_range(clause, match):
                self._use(clause, match, automatic=False)
        self._close()

    def deepen(self, *, congruences: bool) -> None:
        """Add what is dearer: lemmas on pairs of terms or with quantified premises, and more."""
        numbers = {atom for atom in atoms(self.goal) if is_leaf(atom) and atom.sort is REAL}
        for clause in self.general:
            is_relevant = not numbers.isdisjoint(_oracle_atoms(clause.conclusion))
            if is_relevant and self._first_time((clause, "sample")):
                match = triggers.sample(clause, self.targets)
                if match:
                    self._use(clause, match, automatic=False)
        for atom in list(self.atoms):
            if _is_formula(atom) and self._first_time((atom, "definition")):
                self.add(self.context.tidy(rules.unfold(atom.head, atom.args)))
        self._close()
        self._apply_lemmas(dear=True)
        for atom in list(self.atoms):
            if not atom.free and atom.sort is REAL and self._first_time(("enclosure", atom)):
                for bound in enclosure(atom):
                    self.add(bound)
        if congruences:
            for first, second in islice(self._similar_atoms(), _MOST_CONGRUENCES):
                self.add(self._normalised(_congruence(first, second), gently=True))
        self._close()

    def _note(self, term: Term, polarity: int) -> None:
        for atom, found in atoms(term, polarity).items():
            is_new = atom not in self.atoms
            self.atoms[atom] = self.atoms.get(atom, 0) | found
            if is_new:
                self.targets.add(atom)
                if atom.sort is BOOL and (known := self.context.knowledge.stated.get(atom)):
                    self.add(known)

    def _close(self) -> None:
        """Add related facts and cheap lemmas, until they bring no new atom."""
        for _ in range(6):
            before = len(self.atoms)
            waiting, self._unused = self._unused, []
            room = _RECENT_FACTS
            for theorem in waiting:
                if room and self._bears_on(theorem.claim):
                    room -= 1
                    self.add(theorem)
                else:
                    self._unused.append(theorem)
            self._apply_lemmas(dear=False)
            if len(self.atoms) == before or len(self.facts) > _MOST_FACTS:
                return

    def _bears_on(self, fact: Term) -> bool:
        """A shared variable is enough only for a simple fact: `m` is in nearly all of them."""
        shared = [atom for atom in atoms(fact) if atom in self.atoms]
        if not shared:
            return not atoms(fact)
        if _is_numerical(fact) or (self.thorough and is_scalar(fact)):
            return True
        if is_comparison(fact) and any(
            side.sort is REAL and side in self._central for side in fact.args
        ):
            return True
        return any(
            not is_leaf(a) and (a.symbol not in REAL_FUNCTIONS or not is_scalar(a)) for a in shared
        )

    def _is_in_range(self, clause: Clause, match: Match) -> bool:
        """Whether each `x in A` that the instance asks for has at least been mentioned."""
        guards = (p for p in clause.premises if p.symbol is s.IN and p.args[0] in clause.variables)
        return all(
            guard.args[1].symbol is s.INTERVAL
            or guard in self.atoms
            or guard in self.context.knowledge.stated
            or self.context.normal(guard) is not guard
            for guard in map(match.apply, guards)
        )

    def _speaks_of_goal(self, clause: Clause) -> bool:
        if clause.conclusion is self.goal:
            return True
        conclusion, unknowns = atoms(clause.conclusion), clause.exact.variables
        return self.context.session.nesting <= _DEEPEST_NESTING and any(
            target in self._central
            for pattern in triggers.patterns(clause)
            if pattern in conclusion
            for target in self.targets.like(pattern, unknowns)
        )

    def _apply_lemmas(self, *, dear: bool) -> None:
        heads = dict.fromkeys(atom.symbol for atom in self.atoms if atom.symbol)
        lemmas = dict.fromkeys(c for h in heads for c in self.context.lemmas.tagged("auto", h))
        for clause in lemmas:
            if _is_dear(clause) == dear and self._is_stale(clause):
                for match in self._matches(clause):
                    self._use(clause, match, automatic=True)

    def _is_stale(self, clause: Clause) -> bool:
        size = sum(
            len(self.targets.like(t, clause.exact.variables)) for t in triggers.patterns(clause)
        )
        return self._first_time((clause, size, len(self.targets.leaves) * (not clause.triggers)))

    def _matches(self, clause: Clause) -> list[Match]:
        if len(self.facts) > _MOST_FACTS:
            return []
        return [
            match
            for match in triggers.instances(clause, self.targets)
            if self._first_time((clause, frozenset(match.terms.items())))
            and (len(clause.triggers) != 2 or len(set(match.terms.values())) > 1)
        ]

    def _use(self, clause: Clause, match: Match, *, automatic: bool) -> None:
        def build() -> Theorem | None:
            theorem, guards = clause.instance(match), []
            for _ in clause.premises:
                premise = theorem.claim.args[0]
                proof = home.knowledge.stated.get(premise)
                is_worth_trying = (automatic or self.thorough) and premise not in self.atoms
                if (
                    proof is None
                    and is_worth_trying
                    and (is_quantified(premise) or has_aggregate(premise))
                ):
                    proof = home.side(premise)
                    if (
                        proof is None
                        and automatic
                        and _is_dear(clause)
                        and clause.conclusion.symbol is not s.EQ
                    ):
                        return None
                if proof is None:
                    guards.append(premise)
                theorem = logic.detach(theorem, proof or rules.assume(premise))
            return self._normalised(logic.discharge_all(guards, theorem), gently=automatic)

        home = self.context
        if theorem := home.cached(
            (clause, frozenset(match.terms.items()), automatic or self.thorough), build
        ):
            self.add(theorem)
            self._central.update(() if automatic else atoms(theorem.claim))

    def _normalised(self, theorem: Theorem, *, gently: bool) -> Theorem:
        """Gently, `sqrt(x) * sqrt(x) = x` keeps its product and does not become `true`."""
        if not gently:
            return self.context.tidy(theorem)
        try:
            return logic.forward(_normalise_atoms(self.context, theorem.claim), theorem)
        except TooLargeError:
            return theorem

    def _open_quantifier(self, atom: Term, polarity: int) -> None:
        (predicate,) = atom.args
        universal = POSITIVE if atom.symbol is s.FORALL else NEGATIVE
        if polarity & universal and self._first_time((atom, "instances")):
            if atom.symbol is s.FORALL:
                general = rules.discharge(atom, rules.assume(atom))
            else:
                x = fresh_argument(predicate)
                example = rules.exhibit(predicate, x, rules.assume(predicate(x)))
                general = rules.generalise(x, rules.discharge(predicate(x), example))
            if not (atom.symbol is s.FORALL and atom in self.context.knowledge.stated):
                opened = list(clauses(general, open_exists=atom.symbol is s.FORALL))
                self.general += opened
                if atom is self.goal:
                    self._add_facts_like([t for c in opened for t in triggers.patterns(c)])
        if polarity & (BOTH - universal) and self._first_time((atom, "witness")):
            if atom.symbol is s.FORALL:
                witness = logic.hardest_case(atom)
            else:
                witness = rules.discharge(atom, rules.choose(rules.assume(atom)))
            parts = [
                self.context.normalise(p) if p is not atom else None for p in witness.claim.args
            ]
            pairs = zip(parts, witness.claim.args, strict=True)
            rewrite = rules.congruence(witness.claim.head, [new or old for new, old in pairs])
            self.add(rules.convert(rewrite, witness))

    def _add_facts_like(self, patterns: Sequence[Term]) -> None:
        """Facts that may name a witness."""
        families = set(map(family, patterns))
        for theorem in self._unused[:_RECENT_FACTS]:
            if not families.isdisjoint(map(family, atoms(theorem.claim))):
                self.add(theorem)

    def _similar_atoms(self) -> Iterable[tuple[Term, Term]]:
        for members in list(self.targets.families.values()):
            present = [atom for atom in members if atom in self.atoms]
            for first, second in combinations(present[:16], 2):
                if _may_be_equal(first, second) and self._first_time((first, second)):
                    yield first, second

    def _first_time(self, key: object) -> bool:
        is_first = key not in self._done
        self._done.add(key)
        return is_first

    def _is_new(self, question: str) -> bool:
        is_new, self._asked[question] = self._asked[question] != len(self.facts), len(self.facts)
        return is_new


def _is_formula(atom: Term) -> bool:
    """Whether it is defined, as `hinge(t)` is, without a binder."""
    body = atom.symbol.body if atom.symbol else None
    return body is not None and atom.sort is REAL and is_scalar(body)


def _matches_too_much(clause: Clause) -> bool:
    found = triggers.patterns(clause)
    return bool(found) and all(pattern.symbol in REAL_FUNCTIONS for pattern in found)


@lru_cache(maxsize=1024)
def _is_dear(clause: Clause) -> bool:
    return len(clause.triggers) > 1 or any(map(is_quantified, clause.premises))


@lru_cache(maxsize=1 << 12)
def _is_numerical(fact: Term) -> bool:
    """Whether it is about numbers alone, and not about which of them are in some set."""
    return is_scalar(fact) and all(
        atom.sort is not BOOL or (atom.symbol is s.IN and atom.args[1].symbol is s.INTERVAL)
        for atom in atoms(fact)
    )


def _normalise_atoms(context: Context, formula: Term) -> Theorem | None:
    if is_numeric(formula) and formula.symbol is not s.IF:
        return products.multiply_out(context, formula)
    structural = formula.symbol in CONNECTIVES or formula.symbol is s.IF or is_comparison(formula)
    if not (structural or (formula.symbol is s.EQ and formula.args[0].sort is BOOL)):
        return context.normalise(formula)
    parts = [_normalise_atoms(context, arg) for arg in formula.args]
    if not any(parts):
        return None
    return rules.congruence(
        formula.head, [n or o for n, o in zip(parts, formula.args, strict=True)]
    )


_NO_CONGRUENCE: frozenset[Symbol] = QUANTIFIERS | {s.EQ, s.ABS, s.MIN, s.MAX, s.IND, s.DIV}
_NO_CONGRUENCE |= {s.EXP, s.LN, s.SQRT, s.INTERVAL, s.INDEP}


def _may_be_equal(first: Term, second: Term) -> bool:
    if first.head is not second.head or first.symbol in _NO_CONGRUENCE:
        return False
    if first.symbol is s.IN and first.args[1].symbol is s.INTERVAL:
        return False
    for a, b in zip(first.args, second.args, strict=True):
        if a is b:
            continue
        if a.sort.is_function and not (is_leaf(a) or is_leaf(b)):
            return False
        if is_numeric(a) and algebra.value(algebra.slack(s.LE(a, b))) is not None:
            return False
    return True


def _congruence(first: Term, second: Term) -> Theorem:
    pairs = list(zip(first.args, second.args, strict=True))
    equations = [s.EQ(a, b) for a, b in pairs if a is not b]
    parts = [a if a is b else rules.assume(s.EQ(a, b)) for a, b in pairs]
    return logic.discharge_all(equations, rules.congruence(first.head, parts))


@lru_cache(maxsize=1024)
def enclosure(number: Term) -> list[Theorem]:
    """Rational bounds on a closed number, nine digits apart."""
    value = balls.approximate(number)
    if not value or not isfinite(value):
        return []
    middle = Fraction(f"{value:.8e}")
    low, high = middle - abs(middle) / 10**7, middle + abs(middle) / 10**7
    bounds = [s.LE(num(Fraction(f"{float(low):.8e}")), number)]
    bounds.append(s.LE(number, num(Fraction(f"{float(high):.8e}"))))
    return list(filter(None, map(balls.compare, bounds)))


@lru_cache(maxsize=1 << 14)
def _has_product(term: Term) -> bool:
    if term.symbol in (s.DIV, s.POW) and is_ring(term):
        return True
    if term.symbol is s.MUL and not any(isinstance(arg, Num) for arg in term.args):
        return True
    return _is_interpreted(term) and any(map(_has_product, term.args))


def _is_interpreted(term: Term) -> bool:
    symbol = term.symbol
    return symbol in CONNECTIVES or symbol in (s.EQ, s.LE, s.LT, s.IF) or is_ring(term)


@lru_cache(maxsize=1 << 14)
def _oracle_atoms(term: Term) -> frozenset[Term]:
    if _is_interpreted(term):
        return frozenset().union(*map(_oracle_atoms, term.args))
    return frozenset() if isinstance(term, Num) else frozenset([term])


@lru_cache(maxsize=1 << 14)
def _free_to_choose(fact: Term) -> frozenset[Term]:
    """The atoms whose value alone can make the fact true."""
    if fact.symbol in (s.IMPLIES, s.OR, s.NOT):
        return frozenset().union(*map(_free_to_choose, fact.args))
    if is_comparison(fact):
        try:
            gap = algebra.slack(fact)
        except TooLargeError:
            return frozenset()
        lone = [atom for atom in algebra.atoms_of(gap) if atom.sort is REAL]
        parts = {atom: algebra.linear_in(gap, atom) for atom in lone if not _is_interpreted(atom)}
        inner = [_oracle_atoms(a) for a in algebra.atoms_of(gap) if _is_interpreted(a)]
        chosen = frozenset(a for a, p in parts.items() if p and algebra.value(p[0]))
        return chosen.difference(*inner)
    if fact.symbol is s.EQ and fact.args[0].sort is BOOL:
        return frozenset(arg for arg in fact.args if not _is_interpreted(arg))
    return frozenset() if _is_interpreted(fact) else frozenset([fact])
