"""Other ways to put a step, for one that does not follow from its nearest facts.

Equations are put into it so that its sides come to have the same unknowns. Facts are chosen from
all that the text offers, by whether they connect the unknowns that are left.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

from symbound.readers.tex.documents.evidence import consequences, fitted_facts, guards
from symbound.readers.tex.documents.evidence.conditioning import (
    conditioned_means,
    known_factors,
    unbiased_terms,
    under_conditions,
)
from symbound.readers.tex.documents.evidence.fitted_facts import unknowns_in
from symbound.readers.tex.documents.evidence.independence import independent_means, product_laws
from symbound.readers.tex.documents.evidence.rounds import (
    at_the_ends,
    in_every_round,
    in_other_rounds,
    steps_on,
)
from symbound.readers.tex.documents.evidence.substitutions import (
    Substitution,
    as_written,
    rules_in,
    unfoldings,
    unshared_in,
    with_all,
)
from symbound.readers.tex.documents.evidence.unsaid import customs
from symbound.readers.tex.documents.evidence.unsaid.integrated_slopes import integrated_slopes
from symbound.readers.tex.documents.evidence.unsaid.masses import total_masses, weighted_sums
from symbound.readers.tex.documents.evidence.unsaid.projections import (
    memberships,
    projection_laws,
)
from symbound.readers.tex.documents.evidence.unsaid.usual_meanings import (
    optimal_values,
    usual_meanings,
)
from symbound.readers.tex.documents.evidence.unsaid.usual_ranges import (
    best_fits,
    rivals,
    usual_ranges,
)
from symbound.readers.tex.documents.stated_facts import Premise
from symbound.readers.tex.notation import marks
from symbound.readers.tex.notation.kinds import Kinds
from symbound.readers.tex.notation.marks import free_names, head_of, parts, within, word_of
from symbound.support.errors import Place
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.tree import Expr

_MOST_OFFERED, _MOST_FACTS, _FEW_FACTS = 30, 8, 2


@dataclass(frozen=True)
class Restatement:
    """A step with some facts, after the equations in `unfolded` were put into it."""

    claim: Expr
    facts: Sequence[Premise]
    unfolded: Sequence[Premise] = ()
    rules: Sequence[Substitution] = field(default=(), compare=False)
    is_likely: bool = field(default=False, compare=False)  # its facts lead to the claim's very ends

    @property
    def size(self) -> int:
        """A guess at how long a search takes."""
        return sum(1 for _ in within(self.claim, *(f.expr for f in self.facts if not f.ranged)))

    def of(self, claim: Expr, kinds: Kinds) -> Expr:
        """Another claim, with the same equations put into it."""
        if self.rules:
            return with_all(self.rules, kinds.settled(claim))
        return fitted_facts.unfolded(claim, self.unfolded)[0]


def restatements(claim: Expr, facts: Sequence[Premise], kinds: Kinds) -> Iterator[Restatement]:
    """`facts` has the nearest first. `kinds` tells products from applications."""
    claim = kinds.settled(claim)
    nearest = _near(claim, [fact for fact in facts if fact.links or not fact.ranged])
    offered = [_settled(fact, kinds) for fact in nearest]
    offered += customs.round_gradients(claim, facts, kinds.declared)
    offered += (*usual_meanings(claim, facts, kinds), *best_fits(claim, facts, kinds.declared))
    offered += optimal_values(claim, facts, kinds.declared)
    offered += [_settled(fact, kinds) for fact in in_other_rounds(claim, offered, facts, kinds)]
    for said in (consequences.of_all_entries, consequences.kept_lengths):
        offered += [each for fact in offered for each in said(fact, claim, kinds)]
    offered[:0] = [span for fact in offered for span in consequences.spans(fact, claim, kinds)]
    for fact in offered:
        if fact.links and fitted_facts.is_restatement(fact.expr, claim):
            yield Restatement(claim, [_settled(link, kinds) for link in fact.links], is_likely=True)
            break
    recalled = (f for f in offered if f.is_cited or f.source or _was_defined(f, claim.place))
    if cited := [f for f in recalled if fitted_facts.is_restatement(f.expr, claim)]:
        yield Restatement(claim, cited[:1])
    offered += [each for fact in offered for each in consequences.termwise(fact)]
    offered = [fact for fact in offered if not fitted_facts.is_restatement(fact.expr, claim)]
    known = guards.known_limits(claim, facts)
    rules = [rule for fact in offered for rule in rules_in(fact, known)]
    present = set(within(claim))  # an arg min or a set says nothing, unless the claim has it too
    rules = [rule for rule in rules if word_of(rule.new) != "?" or rule.new in present]
    ways = [(claim, ()), *unfoldings(claim, rules, offered)]
    if towers := [as_written(law) for law in conditioned_means(claim, kinds)]:
        ways.append((with_all(towers, claim), tuple(towers)))
    for expr, used in ways:
        recursions = in_every_round(expr, offered, facts, kinds)
        for general in islice(recursions, _FEW_FACTS):
            # A name that the fact and the claim both have need not be written out.
            shared = {head_of(e) for e in unknowns_in(general[0].expr) & unknowns_in(expr)}
            others = [f for f in offered if not (steps_on(f.expr) or _subject(f) in shared - {""})]
            chosen = _connecting(expr, others, [], facts, general[0].expr)
            chosen += customs.averages(expr, offered, kinds.declared)
            signed = _with_signs(expr, [*general, *chosen], facts, kinds)
            has_an_end = not set(within(claim)).isdisjoint(at_the_ends(general[0].expr))
            yield Restatement(expr, signed, [r.fact for r in used], used, has_an_end and not used)
    for expr, used in sorted(ways, key=lambda way: bool(unshared_in(way[0]))):
        others = [
            replace(fact, expr=with_all(used, fact.expr)) if used else fact
            for fact in offered
            if all(fact is not rule.fact for rule in used)
        ]
        others = (
            [fact for fact in others if not fitted_facts.is_restatement(fact.expr, expr)]
            if not used
            else others
        )
        projected = list(projection_laws(expr, facts, kinds))
        asked = [parts(f.expr)[0] for f in projected if tree.is_infix(f.expr, "=>")]
        chosen = _connecting(expr, others, [] if used else rules, facts)
        chosen[:0] = [fact for fact in others if fact.expr in asked and fact not in chosen]
        averages = list(customs.averages(expr, offered, kinds.declared))
        averages += (
            fitted_facts.generalised(f, expr, facts) for f in unbiased_terms(expr, offered, kinds)
        )
        # One stale or knotty fact can spoil a proof that needs only the best of them.
        for count in sorted({0, min(_FEW_FACTS, len(chosen)), len(chosen)}):
            some = chosen[:count]
            some += [e for f in some for e in consequences.quadratic_forms(f, expr, kinds)]
            some = [next(under_conditions(fact, expr, kinds), fact) for fact in some]
            stated = [fact.expr for fact in some]
            laws = [*customs.laws(expr, stated, kinds), *projected]
            laws += (*integrated_slopes(expr, facts), *weighted_sums(expr, kinds.declared))
            laws += (*known_factors(expr, kinds), *total_masses(expr, facts))
            laws += independent_means(expr, stated, facts, kinds)
            laws = [fitted_facts.generalised(f, expr, [], frozenset(f.names)) for f in laws]
            signed = _with_signs(expr, [*some, *averages, *laws], facts, kinds)
            yield Restatement(expr, signed, [r.fact for r in used], used, is_likely=bool(projected))
    yield from _written_out(claim, offered, kinds)


def with_meanings(
    claim: Expr, fitted: Sequence[Premise], facts: Sequence[Premise], kinds: Kinds
) -> Iterator[Restatement]:
    """For `check`, which presumes nothing: with what its facts mean, and their cases."""
    claim = kinds.settled(claim)
    plain = [fact for fact in facts if not fact.variables]
    stated = [fact.expr for fact in plain]
    towers = customs.towers_with_facts(claim, stated, kinds.declared)
    if laws := [*towers, *product_laws(claim, kinds)]:
        yield Restatement(claim, [*laws, *(plain if plain == list(facts) else fitted)])
    general = (fact for fact in facts if fact.variables and not fact.source)
    cases = [case for f in general for case in fitted_facts.instances(f, [claim, *stated])]
    if cases:
        yield Restatement(claim, [*plain, *cases])
    offered = [_settled(fact, kinds) for fact in facts]
    ranges = [fact for fact in facts if fact.ranged]
    if any(f.variables for f in facts) and (chosen := _connecting(claim, offered, [], facts)):
        yield Restatement(claim, [*ranges, *(fact for fact in chosen if not fact.ranged)])
    limited = {head_of(e) for fact in facts for e in parts(fact.expr)}
    stepping = [f for f in offered if f.variables - limited and steps_on(f.expr)]
    for recursion, *_ in in_every_round(claim, stepping, facts, kinds):
        yield Restatement(claim, [recursion, *plain])


def _written_out(claim: Expr, facts: Sequence[Premise], kinds: Kinds) -> Iterator[Restatement]:
    """The step with all its names unfolded, if custom then has something to say of it."""
    expr, used, others = fitted_facts.unfolded(claim, facts)
    signed = _with_signs(expr, fitted_facts.relevant(others, expr), facts, kinds) if used else []
    if any(fact.source == customs.CUSTOMARY for fact in signed):
        yield Restatement(expr, signed, used)


def _was_defined(fact: Premise, place: Place) -> bool:
    """Whether an earlier display defines it, so that a step at this place may recall it."""
    is_earlier = fact.place.file != place.file or fact.place.line < place.line
    return fact.is_definition and fact.step is not None and is_earlier and not fact.guard


def _with_signs(
    claim: Expr, chosen: Sequence[Premise], facts: Sequence[Premise], kinds: Kinds
) -> list[Premise]:
    """The chosen facts, after the ranges that the text or custom gives to their names."""
    formulas = [claim, *(fact.expr for fact in chosen)]
    names = free_names(*formulas)
    signs = [fact for fact in facts if fact.ranged in names]
    stated = {fact.expr for fact in signs}
    signs += [f for f in customs.signs(formulas, facts, kinds.declared) if f.expr not in stated]
    radii = {f.ranged: f for fact in facts for f in consequences.radius(fact)}
    signs += [f for name, f in radii.items() if name in names - {each.ranged for each in signs}]
    usual = [
        *usual_ranges(claim, facts, kinds.declared),
        *customs.weights(formulas, facts, kinds.declared),
        *memberships(formulas[1:], facts, kinds.declared),
        *rivals(chosen, facts, kinds.declared),
    ]
    return [*signs, *chosen, *(fact for fact in usual if fact.expr not in formulas)]


def _near(claim: Expr, facts: Sequence[Premise]) -> list[Premise]:
    """The facts that share a name with the claim, or with an equation for one of its names."""
    names = free_names(claim)
    wider = names.union(*(f.names for f in facts if _subject(f) in names))
    wider -= marks.INDEX_LETTERS - names
    found: dict[tuple[Expr, frozenset[str]], Premise] = {}
    valued: set[Expr] = set()
    for fact in facts:
        subject = (parts(fact.expr) or [fact.expr])[0]
        spoken = fact.names.union(*(link.names for link in fact.links))
        if wider.isdisjoint(spoken) or (fact.is_definition and subject in valued):
            continue
        valued |= {subject} if fact.is_definition else set()
        found.setdefault((fact.expr, fact.variables), fact)
    best = sorted(found.values(), key=lambda f: _subject(f) not in names and not f.source)
    return best[:_MOST_OFFERED]


def _subject(fact: Premise) -> str:
    is_equation = isinstance(fact.expr, tree.Chain) and fact.expr.relations[0] == "="
    return head_of(parts(fact.expr)[0]) if is_equation else ""


def _settled(fact: Premise, kinds: Kinds) -> Premise:
    return replace(fact, expr=kinds.settled(fact.expr))


def _cancels(term: Expr, fact: Expr) -> bool:
    """Whether the fact both adds it and takes it away."""
    sums = [e for e in within(fact) if tree.is_infix(e, "+", "-") and parts(e)[1] == term]
    return any(tree.is_infix(e, "+") for e in sums) and any(tree.is_infix(e, "-") for e in sums)


def _gradients(terms: Sequence[Expr], facts: Sequence[Premise]) -> list[Expr]:
    """Each `grad f(x)` that a fact speaks of, beside `f(x)`; or beside `x` and another gradient."""
    values = {(f"grad_{head_of(e)}", *parts(e)) for e in terms if isinstance(e, tree.Apply)}
    slopes = {head_of(e) for e in terms if head_of(e).startswith("grad_")}
    values |= {(name, e) for name in slopes for e in terms if "star" in head_of(e)}
    spoken = (
        e
        for fact in facts
        if not fact.is_definition
        for e in within(fact.expr)
        if (head_of(e), *parts(e)) in values and fact.variables.isdisjoint(free_names(e))
    )
    return list(dict.fromkeys(spoken))


def _at_named_points(claim: Expr) -> list[Expr]:
    """The term of a supremum over `h`, at each `\\hat h` or `h^*` that the claim has."""
    extrema = (e for e in within(claim) if isinstance(e, tree.Binder) and e.kind in ("sup", "inf"))
    found = (
        marks.substituted(each.body, {name: tree.Name(point)})
        for each in extrema
        for name in each.bindings[0].names
        for point in sorted(free_names(claim) & {f"{name}hat", f"{name}star"})
    )
    return list(filter(None, found))


def _totals(claim: Expr, facts: Sequence[Premise]) -> Sequence[Expr]:
    """The nearest fact that compares one side of the claim with a sum, if the claim has none."""
    sides = [] if marks.bound_names(claim) else [unknowns_in(side) for side in parts(claim)]
    return [
        fact.expr
        for fact in facts
        if isinstance(fact.expr, tree.Chain) and not (fact.variables or fact.is_definition)
        if any(isinstance(e, tree.Binder) and e.kind == "sum" for e in within(fact.expr))
        if any(set() < unknowns_in(own) <= side for own in parts(fact.expr) for side in sides)
    ][:1]


def _joined(strange: dict[Expr, set[Expr]], terms: set[Expr]) -> dict[Expr, set[Expr]]:
    """Without the facts that speak of other unknowns, and share only a count with the claim."""
    heads, kept = set(map(head_of, terms)), {e for e in strange if not (strange[e] and terms)}
    while new := {e for e in strange.keys() - kept if not heads.isdisjoint(free_names(e))}:
        kept |= new
        heads |= {head_of(e) for fact in new for e in strange[fact]}
    return {fact: found for fact, found in strange.items() if fact in kept}


def _connecting(
    claim: Expr,
    facts: Sequence[Premise],
    rules: Sequence[Substitution],
    known_facts: Sequence[Premise],
    *given: Expr,
) -> list[Premise]:
    """The facts about the claim's unknowns, but for those with an unknown that leads nowhere.

    What is left of a `given` fact, once it is summed, counts among those unknowns.
    """
    cases: dict[Expr, Premise] = {}
    brought_in = defaultdict[Expr, frozenset[str]](frozenset)  # no range of theirs limits the case
    bound = marks.bound_names(claim)
    terms = [e for e in dict.fromkeys(within(claim)) if head_of(e)]
    for rule in (rule for rule in rules if rule.variables):
        for term in terms:
            if (value := rule.at(term)) and bound.isdisjoint(free_names(term)):
                equation = tree.comparison(term, "=", value)
                cases[equation] = replace(rule.fact, expr=equation, variables=frozenset(), guard=())
    targets = [claim, *cases]
    terms += at_the_ends(claim, *given)
    terms += (e for e in within(*_at_named_points(claim)) if head_of(e))
    terms += (e for e in within(*given) if head_of(e) and head_of(e) not in marks.INDEX_LETTERS)
    targets += [*at_the_ends(*given), *given] if given else _gradients(terms, facts)
    targets += _at_named_points(claim)
    totals = [] if given else _totals(claim, facts)
    targets += totals
    for fact in facts:
        if not (fitted_facts.gives_only_a_kind(fact.expr) or fact.guard):
            for case in fitted_facts.instances(fact, targets):
                cases.setdefault(case.expr, case)
                brought_in[case.expr] = frozenset(case.names - fact.names)
    known = {
        *terms,
        tree.Name("I"),
        *(tree.Name(fact.ranged) for fact in known_facts if fact.ranged),
    }
    known |= unknowns_in(
        *(c for e in within(*cases) if word_of(e) == marks.MEAN for c in parts(e)[1:])
    )
    heads = {head_of(term) for term in terms}
    strange: dict[Expr, set[Expr]] = {}
    for expr, case in cases.items():
        own = marks.bound_names(expr) | case.variables
        strange[expr] = {
            e
            for e in unknowns_in(parts(expr)[-1] if tree.is_infix(expr, "=>") else expr) - known
            if not (own & free_names(e) and head_of(e) in heads)
            if not (isinstance(e, tree.Name) and (e.name in own or case.source))
            if not (case.step is not None and _cancels(e, expr))
        }
        if tree.is_infix(expr, "in") and parts(expr)[0] in known:
            strange[expr] = set()
    while True:
        counts = Counter(e for listed in strange.values() for e in listed)
        kept = {expr: found for expr, found in strange.items() if all(counts[e] > 1 for e in found)}
        kept = {expr: found for expr, found in kept.items() if not (given and found)}
        if len(kept) == len(strange):
            break
        strange = kept
    strange = _joined(strange, {e for e in terms if head_of(e) not in marks.INDEX_LETTERS})
    wanted, letters = unshared_in(claim) or set(terms), free_names(claim) | bound
    spoken = {expr: {e for e in within(expr) if head_of(e)} for expr in strange}
    ranked = sorted(
        (e for e in strange if spoken[e] & set(terms) or strange[e] or marks.bound_names(e)),
        key=lambda expr: (
            len(strange[expr]),
            not (free_names(expr) - cases[expr].variables) <= letters,
            -len(spoken[expr] & wanted),
        ),
    )
    ranked = [e for e in ranked if not any(consequences.is_part(e, each) for each in ranked)]
    bound |= marks.bound_names(*totals)
    everything = [*facts, *(fact for fact in known_facts if not bound.isdisjoint(fact.names))]
    whole = tree.infix("and", claim, *(each for each in totals if each in ranked))
    return [
        fitted_facts.generalised(cases[e], whole, everything, brought_in[e])
        for e in ranked[:_MOST_FACTS]
    ]
