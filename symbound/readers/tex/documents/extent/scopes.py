"""How long a fact lasts: to the end of its section, of its theorem, or of that theorem's proof."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace

from symbound.readers.tex.documents.defining import (
    defined_name,
    described_as,
    is_function,
    signature,
)
from symbound.readers.tex.documents.extent.cited_results import Citable, StatedResult
from symbound.readers.tex.documents.stated_facts import Premise
from symbound.readers.tex.notation.marks import family, free_names, head_of, parts, within
from symbound.readers.tex.notation.said_of_names import Declarations
from symbound.support.errors import Place
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.tree import Expr

_MOST_RECENT = 40  # facts, apart from definitions and the ranges of names
_LAST_SHOWN = 3  # the chains at the end of a proof from which its theorem may follow


@dataclass
class _Scope:
    """The text outside every theorem, or else the statement or the proof of one."""

    result: StatedResult | None = None
    is_statement: bool = False
    has_end: bool = True  # a proof that only starts with the word lasts until the next theorem
    facts: list[Premise] = field(default_factory=list)
    distant: list[Premise] = field(default_factory=list)
    outdated: set[int] = field(default_factory=set)  # the ids of facts about names now used afresh


class FactScopes:
    def __init__(self) -> None:
        self.results: list[StatedResult] = []
        self._scopes = [_Scope()]
        self._awaiting_proof: StatedResult | None = None
        self._named: dict[str, StatedResult] = {}
        self._labelled: dict[str, Citable] = {}
        self._learnt: list[Premise] = []  # every fact so far, in order
        self._withdrawn: set[int] = set()  # the ids of those that were only supposed
        self._lasting: list[Premise] = []  # the definitions of earlier sections
        self._described_at: dict[str, int] = {}  # how many facts there were when a name last was
        self._first_result = 0  # how many results there were before this section

    @property
    def statement(self) -> StatedResult | None:
        """The result that is being stated."""
        return self._scopes[-1].result if self._scopes[-1].is_statement else None

    @property
    def in_proof(self) -> bool:
        return len(self._scopes) > 1 and not self._scopes[-1].is_statement

    @property
    def count(self) -> int:
        return len(self._learnt)

    def learn(self, facts: Sequence[Premise]) -> None:
        # A function that is now given by a formula need not be what it was once called.
        given = (parts(fact.expr)[0] for fact in facts if is_function(fact.expr))
        self._described_at |= dict.fromkeys(map(head_of, given), self.count)
        self._scopes[-1].facts += facts
        self._learnt += facts

    def withdraw(self, since: int, is_supposed: Callable[[Premise], bool] = lambda _: True) -> None:
        """Take back facts that were learnt when there were `since` or more."""
        self._withdrawn.update(id(fact) for fact in self._learnt[since:] if is_supposed(fact))

    def _standing(self, facts: Iterable[Premise]) -> list[Premise]:
        gone = [self._withdrawn, *(scope.outdated for scope in self._scopes)]
        return [fact for fact in facts if not any(id(fact) in ids for ids in gone)]

    def _stated(self) -> list[Premise]:
        return self._standing(fact for scope in self._scopes for fact in scope.facts)

    def definition_of(self, subject: Expr) -> Premise | None:
        name, wanted = head_of(subject), signature(subject)
        facts = (*self._lasting, *(fact for scope in self._scopes for fact in scope.facts))
        own = self._standing(f for f in facts if f.is_definition and name in f.names)
        return next((f for f in own[::-1] if signature(parts(f.expr)[0]) == wanted), None)

    def _last_value_of(self, subject: Expr) -> Premise | None:
        """The equation by which a letter was last solved for."""
        solved = (f for f in self._stated()[::-1] if defined_name(f.expr) == subject)
        return next(solved, None) if isinstance(subject, tree.Name) else None

    def is_from_afar(self, definition: Premise) -> bool:
        return any(fact is definition for fact in self._lasting)

    def redefine(self, facts: Sequence[Premise]) -> None:
        """Before these are learnt: what was said under another definition of a name is outdated."""
        for fact in (fact for fact in facts if fact.is_definition):
            subject = parts(fact.expr)[0]
            old = self.definition_of(subject) or self._last_value_of(subject)
            if old and old.expr != fact.expr:
                since = next((k for k in range(self.count) if self._learnt[k] is old), 0)
                since *= old.is_definition  # what it was solved from came earlier
                name, is_letter = head_of(subject), isinstance(subject, tree.Name)
                self._scopes[-1].outdated.update(
                    id(each)
                    for each in self._learnt[since:]
                    if name in each.names - each.variables
                    # The rules of an algorithm speak of each other, in whichever order they come.
                    if each is old or is_letter or not each.is_definition
                    if not (is_letter and self._is_of_entries(each, subject))
                )

    def _is_of_entries(self, fact: Premise, letter: Expr) -> bool:
        """Whether this theorem has said it of `mu_i`, which a new `mu` then leaves as it is."""
        is_own = self.statement is not None and any(fact is f for f in self._scopes[-1].facts)
        return is_own and letter not in within(fact.expr)

    def introduce(self, names: Collection[str]) -> None:
        """After "let x be a point", only the definitions of other names still speak of x."""
        self._described_at |= dict.fromkeys(names, self.count)
        facts = (*self._lasting, *(f for s in self._scopes for f in (*s.facts, *s.distant)))
        self._scopes[-1].outdated.update(
            id(fact)
            for fact in (facts if names else ())
            if not (fact.names - fact.variables).isdisjoint(names)
            if not (fact.is_definition or fact.is_optimality) or _named_by(fact) in names
        )

    def describe(self, afresh: Collection[str], again: Collection[str]) -> None:
        """End the definitions of the first names, and what earlier sections called the second."""
        self._described_at |= dict.fromkeys((*afresh, *again), self.count)
        if not (afresh or again):
            return
        for result in self.results:
            if all(result is not scope.result for scope in self._scopes):
                result.reused.update(afresh, again)
        own = (f for f in self._stated() if f.is_definition or f.is_optimality)
        for facts, names in ((own, afresh), (self._lasting, {*afresh, *again})):
            self._scopes[-1].outdated.update(
                id(f) for f in facts if described_as(f, _named_by(f)) in names
            )

    def drop(self, source: str) -> None:
        """End the meanings of such words, as "convex" after "we turn to nonconvex functions"."""
        said = (fact for fact in self._stated() if re.fullmatch(source, fact.source))
        self._scopes[-1].outdated.update(map(id, said))

    def change_method(self) -> None:
        """After "we use ... instead", a letter of an earlier section may be another thing."""
        self._lasting = [f for f in self._lasting if not isinstance(parts(f.expr)[0], tree.Name)]

    def learn_distant(self, facts: Sequence[Premise]) -> None:
        self._scopes[-1].distant += facts
        self._learnt += facts

    def claim(self, facts: Sequence[Premise]) -> None:
        """Note what the result that is being stated concludes."""
        if self.statement:
            self.statement.conclusions += facts
            self._learnt += facts

    def conclude(self, chains: Sequence[Premise]) -> None:
        """Note what the latest display of a proof has shown."""
        if (result := self._scopes[-1].result) and not self.statement:
            result.last_shown = [*chains[::-1], *result.last_shown][:_LAST_SHOWN]

    def shown_for(self, result: StatedResult, claim: Expr) -> list[Premise]:
        """The last lines of its proof, unless they may hold in some of the claim's cases only."""
        if result.has_cases or not result.narrowed.isdisjoint(free_names(claim)):
            return []
        return [fact for fact in result.last_shown if id(fact) not in self._withdrawn]

    def narrow_proof(self, facts: Sequence[Premise], *, has_cases: bool) -> None:
        """Note what the prose of a proof says: its last lines may hold only under that."""
        if (result := self._scopes[-1].result) and not self.statement:
            result.has_cases |= has_cases
            given = {fact.expr for fact in result.hypotheses}
            for fact in (fact for fact in facts if fact.expr not in given):
                named = {_named_by(fact)} if fact.is_definition else fact.names - fact.variables
                result.narrowed |= named

    def start_section(self, command: str) -> None:
        del self._scopes[1:]
        self._first_result = len(self.results)
        facts, self._lasting = self._stated(), self._standing(self._lasting)
        named = [fact for fact in facts if fact.is_definition or fact.is_optimality]
        self._lasting = [fact for fact in (*self._lasting, *named) if _outlasts(fact, command)]
        ranges = [fact for fact in facts if fact.ranged and command == r"\subsection"]
        self._scopes, self._awaiting_proof = [_Scope(facts=ranges)], None

    def open_statement(self) -> bool:
        """The answer is whether this ends a proof."""
        has_ended = not self._scopes[-1].has_end or self._scopes[-1].is_statement
        del self._scopes[len(self._scopes) - has_ended :]
        self.results.append(StatedResult())
        self._scopes.append(_Scope(self.results[-1], is_statement=True))
        return has_ended

    def open_proof(self, label: str | None, *, is_environment: bool) -> StatedResult | None:
        """Give the result to be proved: the one with this label, or with None the latest."""
        result = self._awaiting_proof if label is None else self._named.get(label)
        self._awaiting_proof, last = None, self._scopes[-1]
        if not (result or is_environment) and label is None:
            return None
        is_open = len(self._scopes) > 1 and not last.is_statement
        if is_open and (not last.has_end or not is_environment):  # as in \begin{proof}[Proof of
            is_environment |= self._scopes.pop().has_end
            if last.has_end and last.result:
                last.result.is_begun = False
        if result:
            result.is_begun = True
        facts = list(result.hypotheses) if result else []
        general = list(result.general) if result else []
        self._scopes.append(_Scope(result, has_end=is_environment, facts=facts, distant=general))
        self._scopes[-1].outdated.update(result.outdated if result else ())
        # What was drawn from a result ahead of its proof may not go into a proof.
        early = (r.cited_at for r in self.results if r.cited_at is not None and not r.is_proved)
        outer = {id(f) for f in (*self._scopes[0].facts, *self._scopes[0].distant)}
        drawn = self._learnt[min(early, default=self.count) :]
        self._scopes[-1].outdated.update(
            id(f) for f in drawn if f.step is not None and not f.is_definition and id(f) in outer
        )
        return result

    def close(self, declared: Declarations) -> bool:
        """End a statement or a proof. The answer is whether one was open."""
        if not self._scopes[-1].has_end:
            self._scopes.pop()
        if len(self._scopes) == 1:
            return False
        scope = self._scopes.pop()
        self._awaiting_proof = scope.result if scope.is_statement else None
        if scope.result and not scope.is_statement:
            scope.result.is_proved = True
        if self._awaiting_proof:
            self._awaiting_proof.hypotheses = scope.facts
            self._awaiting_proof.general = scope.distant
            self._awaiting_proof.outdated = scope.outdated
            self._awaiting_proof.declared = declared
            self._lasting += filter(_is_notation, self._standing(scope.facts))
        return True

    def name_result(self, label: str) -> None:
        if self.statement:
            self._named[label] = self.statement

    def name_display(
        self, label: str, facts: Sequence[Premise], declared: Declarations, *, is_known: bool
    ) -> None:
        """A label outlasts the text around it, so it keeps what that text says of its names."""
        names = {name for fact in facts for name in fact.names}
        given = [f for s in self._scopes if s.result for f in s.result.hypotheses]
        said = [f for f in self._stated() if f.is_definition or f.step is None]
        context = [*given, *(f for f in said if self.statement or names & f.names)]
        self._labelled[label] = Citable(
            facts, context, declared, None if is_known else self.statement
        )
        self._learnt += facts

    def hypotheses_of(self, labels: Sequence[str]) -> list[Premise]:
        """Fresh copies of what these results suppose, for one that says it supposes the same."""
        results = (self._named[label] for label in labels if label in self._named)
        return [
            replace(fact)
            for result in results
            for fact in result.hypotheses
            if id(fact) not in self._withdrawn and id(fact) not in result.outdated
        ]

    def _may_be_cited(self, result: StatedResult) -> bool:
        """A proof may use only what is proved by then, or two results could prove each other."""
        is_open = result in (self._awaiting_proof, *(scope.result for scope in self._scopes))
        is_pending = result.is_begun or len(self._scopes) > 1
        return result.is_understood and not is_open and (result.is_proved or not is_pending)

    def cited(
        self, labels: Sequence[str], declared: Declarations, *, whole_results: bool = False
    ) -> list[Premise]:
        """What these labels name, unless it is yet to be proved; under the conditions it had."""
        named = [self._labelled[label] for label in labels if label in self._labelled]
        if whole_results:
            results = (self._named[label] for label in labels if label in self._named)
            named += [result.as_cited() for result in results]
        for used in (each.claimed_by for each in named):
            if used and used.cited_at is None:
                used.cited_at = self.count
        return [
            replace(guarded, is_cited=True)
            for each in named
            if each.claimed_by is None or self._may_be_cited(each.claimed_by)
            for guarded in self._applied(each, declared)
        ]

    def just_proved(self, declared: Declarations, *, are_several: bool) -> list[Premise]:
        """The conclusions of the last few results of this section, for "by the lemma above"."""
        first = len(self.results) - (_LAST_SHOWN if are_several else 1 + self.in_proof)
        return [
            guarded
            for result in self.results[max(self._first_result, first) :]
            if result.is_proved and self._may_be_cited(result)
            for guarded in self._applied(result.as_cited(), declared)
        ]

    def last_said(self, word: str, names: Collection[str]) -> list[Premise]:
        """What it meant when these were last called convex, say, if not described since."""
        found, places = [], dict[str, Place]()
        for position, fact in reversed(list(enumerate(self._learnt))):
            name, _, said = fact.source.partition(" is ")
            is_meant = name in names and said.endswith(word) and id(fact) not in self._withdrawn
            is_meant &= position >= self._described_at.get(name, 0)
            if is_meant and places.setdefault(name, fact.place) == fact.place:
                found.append(fact)
        return found

    def _applied(self, cited: Citable, here: Declarations) -> list[Premise]:
        known = [*self._stated(), *self._standing(self._lasting)]
        return [
            case for fact in self._standing(cited.facts) for case in cited.cases(fact, known, here)
        ]

    def in_force(self, local: Sequence[Premise]) -> tuple[Premise, ...]:
        """The facts, the nearest first. A name has only the range that it was last given."""
        facts = self._stated()
        nearby = {fact.ranged for fact in local}
        ranges = {fact.ranged: fact for fact in facts if fact.ranged and fact.ranged not in nearby}
        recent = (
            fact
            for age, fact in enumerate(facts[::-1])
            if not fact.ranged and (age < _MOST_RECENT or fact.is_definition or fact.source)
        )
        return (*local[::-1], *ranges.values(), *recent)

    def distant(self, names: Collection[str]) -> list[Premise]:
        """General facts; the last definition in an earlier section of each of these names; and
        those of the names in these definitions."""
        found = self._standing(f for s in self._scopes for f in s.distant)[::-1][:_MOST_RECENT]
        nearby = [fact for fact in self._stated() if fact.is_definition]
        redefined = {_named_by(fact) for fact in nearby}
        lines: dict[str, int] = {}
        latest = [
            fact
            for fact in reversed(self._standing(self._lasting))
            if lines.setdefault(name := _named_by(fact), fact.place.line) == fact.place.line
            if name not in redefined
        ]
        wanted = set(names).union(*(f.names for f in (*nearby, *latest) if _named_by(f) in names))
        return [*found, *(fact for fact in latest if _named_by(fact) in wanted)]


def _named_by(fact: Premise) -> str:
    return fact.source.split()[0] if fact.is_optimality else head_of(parts(fact.expr)[0])


def _is_notation(fact: Premise) -> bool:
    """Whether it defines a name such as `\\bar X`, which is still used after its theorem."""
    is_accented = fact.is_definition and _named_by(fact).endswith(("bar", "hat"))
    return is_accented and _outlasts(fact, r"\chapter")


def _outlasts(fact: Premise, command: str) -> bool:
    """Whether what it names is likely to be meant again. A bare letter is soon used afresh."""
    name, subject = _named_by(fact), parts(fact.expr)[0]
    if fact.is_definition and fact.chosen - {name} and not fact.guard:  # its limits end here
        return False
    if command == r"\subsection" or family(name) != name:
        return True
    return fact.is_definition and command != r"\chapter" and not isinstance(subject, tree.Name)
