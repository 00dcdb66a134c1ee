"""One step of a proof: a goal, and the facts cited for it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

from symbound.kernel import rules
from symbound.kernel import symbols as s
from symbound.kernel.rules import Theorem
from symbound.kernel.sorts import BOOL, REAL
from symbound.kernel.terms import Term
from symbound.tactics import ground, logic, monotone
from symbound.tactics.aggregates import probability
from symbound.tactics.aggregates.decompose import Decomposition
from symbound.tactics.brief import Attempts, BriefSearch, opens, same_claim
from symbound.tactics.citations import Citation, is_probabilistic
from symbound.tactics.clauses import Clause
from symbound.tactics.congruence import RANGED, between, between_ends, rewrite_parts, under_binder
from symbound.tactics.context import Context
from symbound.tactics.matching import Match
from symbound.tactics.normal.products import starting_at
from symbound.terms.binders import ACCUMULATIONS, END_LAWS
from symbound.terms.shapes import (
    AGGREGATES,
    TRUE,
    atoms,
    has_aggregate,
    is_comparison,
    is_ring,
    is_scalar,
)


@dataclass
class Trace:
    """What a failed search can tell the author, and what it need not try twice."""

    stuck: list[tuple[Context, Term]] = field(default_factory=list)  # innermost first
    missing: dict[str, Term] = field(default_factory=dict)  # a cited fact's unproved assumption
    applied: set[str] = field(default_factory=set)
    results: dict[tuple[Context, Term], tuple[Theorem | None, int]] = field(default_factory=dict)
    asked: dict[object, Theorem | None] = field(default_factory=dict)
    instances: dict[object, tuple[Theorem | None, int]] = field(default_factory=dict)


@dataclass(frozen=True)
class StepSearch(BriefSearch):
    citations: Sequence[Citation] = ()
    trace: Trace = field(default_factory=Trace)
    guesses: int = 2  # how many more choices that may be wrong lie on this branch
    rewrites: int = 2  # how many more times the cited facts may rewrite it
    depth: int = 60
    is_faithful: bool = True  # whether this goal is still made of the author's own subterms
    delves: bool = False  # whether the last resort gets subgoals too
    last_resort: Callable[[Context, Term], Theorem | None] | None = None

    def prove(self, context: Context, goal: Term) -> Theorem | None:
        found, guesses = self.trace.results.get((context, goal), (None, -1))
        if found or guesses >= self.guesses:
            return found
        self.trace.results[context, goal] = (None, self.guesses)
        found = replace(self, depth=self.depth - 1).attempt(context, goal) if self.depth else None
        self.trace.results[context, goal] = (found, self.guesses)
        if found is None and self.is_faithful and not opens(goal):
            self.trace.stuck.append((context, goal))
        return found

    def suppose(self, context: Context, claim: Term) -> Context:
        supposed = context.learn(rules.assume(claim), unnamed=True)
        return context.assume(claim) if supposed.rewrites is context.rewrites else supposed

    @property
    def _aside(self) -> "StepSearch":
        return replace(self, is_faithful=False)

    @property
    def _guessing(self) -> "StepSearch":
        return replace(self._aside, guesses=self.guesses - 1, last_resort=None)

    def with_premises(self, context: Context, clause: Clause, found: Match) -> Theorem | None:
        return BriefSearch.with_premises(self._aside, context, clause, found)

    def strategies(self, context: Context, goal: Term) -> Attempts:
        wanted = self.citations if goal.symbol is s.EXISTS else ()
        existentials = [(citation, c) for citation in wanted for c in citation.opened.existentials]
        for citation, clause in (*existentials, *self._cited()):
            for found in citation.exactly(context, clause, goal):
                yield same_claim(self._instance(context, clause, found), goal)
        yield from self.as_written(context, goal)
        if context.normal(goal) is TRUE:
            yield logic.backward(context.normalise(goal), logic.truth())
        is_forced = bool(self.citations) and _differs_in_one_place(goal)
        if is_forced:
            yield from self._descend(context, goal)
        if goal.symbol is s.EQ and not is_comparison(goal) and goal.args[0].sort is not BOOL:
            sides = rewrite_parts(context, goal, Context.normalise)
            plain = logic.right(sides) if sides else goal
            for proof in self._descend(context, plain):
                yield proof and logic.backward(sides, proof)
        informed = self.inform(context, goal)
        rewrite = informed.normalise(goal)
        normal = logic.right(rewrite) if rewrite else goal
        if is_comparison(normal) and has_aggregate(normal):
            proof = probability.by_union_bound(Decomposition(informed, normal, self.prove))
            yield proof and logic.backward(rewrite, proof)
        if normal.symbol is s.LE and informed is not context:
            proof = Decomposition(informed, normal, Context.side).by_multiple()
            yield proof and logic.backward(rewrite, proof)
        for proof in self._aside.in_normal_form(informed, normal, is_new=rewrite is not None):
            yield proof and logic.backward(rewrite, proof)
        if opens(normal) and rewrite:
            yield from self._by_rewriting(context, goal)
            return
        if not is_forced and not (is_scalar(goal) and is_comparison(goal)):
            yield from self._descend(context, goal)
        yield from self._by_rewriting(context, goal)
        for proof in self._decompose(informed, normal):
            yield proof and logic.backward(rewrite, proof)
        is_due = self.is_faithful != self.delves and (is_scalar(normal) or _is_analytic(normal))
        if self.last_resort and is_due:
            yield self.last_resort(informed, goal)

    def by_oracle(self, context: Context, goal: Term) -> Theorem | None:
        key = (context, goal, len(self.citations), self.guesses > 0)
        if key not in self.trace.asked:
            general = [c for citation in self.citations for c in citation.normal_clauses(context)]
            effort = ground.Effort.EXHAUSTIVE if self.guesses else ground.Effort.THOROUGH
            self.trace.asked[key] = ground.solve(context, goal, general, effort)
        return self.trace.asked[key]

    # Cited facts

    def _cited(self) -> Iterator[tuple[Citation, Clause]]:
        return ((citation, c) for citation in self.citations for c in citation.clauses)

    def _instance(self, context: Context, clause: Clause, found: Match) -> Theorem | None:
        """The conclusion of a cited clause, if its premises can be shown."""
        theorem = clause.instance(found)
        home = context.home(theorem.claim)
        key = (home, theorem.claim)
        known, guesses = self.trace.instances.get(key, (None, -1))
        if known or guesses >= self.guesses:
            return known
        self.trace.instances[key] = (None, self.guesses)
        others = [c for c in self.citations if c.opened.name != clause.name]
        prover = replace(self._guessing, citations=others)
        for _ in clause.premises:
            premise = theorem.claim.args[0]
            proof = home.side(premise) or (self.guesses > 0 and prover.prove(home, premise))
            if not proof:
                self.trace.missing.setdefault(clause.name, premise)
                return None
            theorem = logic.detach(theorem, proof)
        self.trace.applied.add(clause.name)
        self.trace.instances[key] = (theorem, self.guesses)
        return theorem

    def inform(self, context: Context, goal: Term) -> Context:
        """Add the instances of the cited facts that speak of the goal, or of one another."""
        found: dict[Term, tuple[Clause, Theorem]] = {}
        context = context.add(
            *(c.theorem for _, c in self._cited() if not c.variables and not c.premises)
        )
        shares = sum(is_probabilistic(clause) for _, clause in self._cited())

        def keep(clause: Clause, matches: Iterable[Match]) -> None:
            for match in matches:
                if theorem := self._instance(context, clause, match):
                    found.setdefault(theorem.claim, (clause, theorem))

        for citation, clause in self._cited():
            general = clause.variables
            keep(clause, citation.near(context, clause, [goal], shares) if general else [Match()])
        for citation, clause in self._cited():
            others = [claim for claim, (source, _) in found.items() if source is not clause]
            if (
                clause.variables
                and others
                and not (is_probabilistic(clause) or is_scalar(clause.conclusion))
            ):
                keep(clause, citation.near(context, clause, [goal, *others], shares))
        for citation in self.citations:  # its terms may show only in normal form, or in a fact
            if all(source.name != citation.opened.name for source, _ in found.values()):
                formulas = [context.normal(t) for t in (goal, *context.latest(2))]
                for clause in citation.normal_clauses(context):
                    keep(clause, citation.near(context, clause, formulas, shares))
        for citation, clause in self._cited():
            if all(source is not clause for source, _ in found.values()):
                keep(clause, citation.by_default(context, clause))
        # One whose premises could not be shown may still serve by cases, or by contraposition.
        guarded = [
            c.theorem for _, c in self._cited() if not c.variables and c.conclusion not in found
        ]
        return context.add(*guarded, *(theorem for _, theorem in found.values()))

    def _by_rewriting(self, context: Context, goal: Term) -> Attempts:
        """Use the cited facts at any depth: equations anywhere, inequalities where monotone."""
        if not self.citations or self.rewrites <= 0:
            return
        onward = replace(self._aside, rewrites=self.rewrites - 1)
        if rewrite := self._rewrite(context, goal):
            proof = onward.prove(context, logic.right(rewrite))
            yield proof and logic.backward(rewrite, proof)
        if goal.symbol not in (s.LE, s.LT) or goal.args[0].sort is not REAL:
            return
        for direction in (monotone.UP, monotone.DOWN):
            if moved := monotone.rewrite(context, goal.args[direction], direction, self._move):
                sides = list(goal.args)
                sides[direction] = monotone.far_side(moved, direction)
                rest = onward.prove(context, goal.head(*sides))
                yield rest and logic.follows(goal, moved, rest)

    def _rewrite(self, context: Context, term: Term) -> Theorem | None:
        inner = rewrite_parts(context, term, self._rewrite)
        after = self._equation_at(context, logic.right(inner) if inner else term)
        if inner and not after:
            return self._equation_at(context, term) or inner
        return logic.then(inner, after)

    def _equation_at(self, context: Context, term: Term) -> Theorem | None:
        for citation, clause in self._cited():
            if clause.conclusion.symbol is s.EQ:
                for found in citation.at(context, clause, clause.conclusion.args[0], term):
                    equation = self._instance(context, clause, found)
                    if equation := equation and starting_at(term, equation):
                        return equation
        return None

    def _move(self, context: Context, term: Term, direction: int) -> Theorem | None:
        for citation, clause in self._cited():
            if clause.conclusion.symbol is s.LE and not is_probabilistic(clause):
                for found in citation.at(context, clause, clause.conclusion.args[direction], term):
                    bound = self._instance(context, clause, found)
                    if bound := bound and monotone.restated(bound, term, direction):
                        return bound
        return None

    # Structure

    def _descend(self, context: Context, goal: Term) -> Attempts:
        """Where the two sides differ in one part only, compare those parts."""
        if goal.symbol not in (s.LE, s.EQ):
            return
        left, right = goal.args
        if left.head is not right.head or not left.args or left.sort is BOOL:
            return
        pairs = zip(left.args, right.args, strict=True)
        if is_ring(left) and sum(context.normal(a) is not context.normal(b) for a, b in pairs) > 1:
            return
        if (
            left.symbol in AGGREGATES
            and left.args[0] is not right.args[0]
            and not context.side(s.EQ(left.args[0], right.args[0]))
        ):
            return
        if goal.symbol is s.EQ or left.symbol is None or left.symbol.body is not None:
            equation = self._congruent(context, left, right)
            yield equation and (equation if goal.symbol is s.EQ else logic.follows(goal, equation))
            return
        for clause in context.lemmas.tagged("mono", left.symbol):
            for found in islice(clause.exact.matches(clause.conclusion, goal), 1):
                if clause.is_complete(found):
                    yield same_claim(BriefSearch.with_premises(self, context, clause, found), goal)

    def _congruent(self, context: Context, left: Term, right: Term) -> Theorem | None:
        if left.symbol in RANGED and left.args[0] is right.args[0]:
            inner, x = context.enter(left.args[1])
            bodies = s.EQ(left.args[1](x), right.args[1](x))
            equation = self.prove(inner.assume(s.IN(x, left.args[0])), bodies)
            return equation and under_binder(context, left, x, equation)
        if left.symbol in END_LAWS and left.args[:-1] == right.args[:-1]:
            inner, x = context.enter(left.args[-1])
            bodies = s.EQ(left.args[-1](x), right.args[-1](x))
            equation = self.prove(inner.assume(between(x, left.args[:-1])), bodies)
            return equation and between_ends(context, left, x, equation)
        parts: list[Theorem | Term] = []
        for first, second in zip(left.args, right.args, strict=True):
            part = first if first is second else self.prove(context, s.EQ(first, second))
            if part is None:
                return None
            parts.append(part)
        return rules.congruence(left.head, parts)

    def _decompose(self, context: Context, goal: Term) -> Attempts:
        if not is_comparison(goal) or is_scalar(goal):
            return
        problem = Decomposition(context, goal, self._aside.prove)
        guessing = replace(problem, prove=self._guessing.prove)
        if goal.symbol is s.EQ and has_aggregate(goal):
            there = problem.prove(context, s.LE(*goal.args))
            back = there and problem.prove(context, s.LE(*reversed(goal.args)))
            yield there and back and logic.follows(goal, there, back)
            return
        if goal.symbol is s.LE and (split := problem.split()):
            premise = problem.prove(context, split[1])
            yield premise and problem.conclude(logic.detach(split[0], premise))
        if goal.symbol is s.LE:
            cited = [clause for _, clause in self._cited()]
            yield problem.pointwise(lambda d: probability.supports(context, d, cited))
        if self.guesses > 0:
            if goal.symbol is s.LE:
                yield guessing.by_chaining()
            yield guessing.by_pairs()


def _is_analytic(goal: Term) -> bool:
    """Whether it may be an inequality between real functions, or about a series."""
    return is_comparison(goal) and any(
        atom.symbol in (s.EXP, s.LN, s.POW, *ACCUMULATIONS) for atom in atoms(goal)
    )


def _differs_in_one_place(goal: Term) -> bool:
    """As in `c * a <= c * b`, or `E[z ~ D] a <= E[z ~ D] b`."""
    if not is_comparison(goal):
        return False
    left, right = goal.args
    if left.head is not right.head or not (
        is_ring(left) or left.symbol in (*AGGREGATES, *END_LAWS)
    ):
        return False
    return sum(a is not b for a, b in zip(left.args, right.args, strict=True)) == 1
