"""What a lemma or a labelled display gives to a step that cites it, and on which conditions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from symbound.readers.tex.documents.defining import signature
from symbound.readers.tex.documents.evidence.fitted_facts import gives_only_a_kind, parameters
from symbound.readers.tex.documents.stated_facts import Premise
from symbound.readers.tex.notation.marks import family, head_of, parts, within
from symbound.readers.tex.notation.said_of_names import UNCLEAR, Declarations
from symbound.syntax.parsing import tree

_ASSUMED_WORDS = {"independent", "symmetric", "fixed", "integer"}


@dataclass(eq=False)
class StatedResult:
    """A theorem, a lemma or the like. `steps` has the numbers of the steps that it claims."""

    hypotheses: list[Premise] = field(default_factory=list)
    general: list[Premise] = field(
        default_factory=list
    )  # its displayed hypotheses with a "for all"
    declared: Declarations = field(default_factory=Declarations)
    outdated: set[int] = field(default_factory=set)
    conclusions: list[Premise] = field(default_factory=list)
    steps: list[int] = field(default_factory=list)
    last_shown: list[Premise] = field(default_factory=list)  # by its proof, the latest first
    narrowed: set[str] = field(default_factory=set)  # the names that its proof's prose limits
    reused: set[str] = field(default_factory=set)  # the names that were described anew after it
    has_cases: bool = False  # its proof supposes something
    is_understood: bool = True  # no hypothesis had to be left out
    is_plain: bool = True  # it has no word that may single out a point, or tie a name to one
    is_begun: bool = False  # its proof has started
    cited_at: int | None = None  # how many facts had been learnt when it was first used
    is_proved: bool = False  # its proof has ended

    def as_cited(self) -> "Citable":
        return Citable(self.conclusions, self.hypotheses, self.declared, self)


@dataclass(frozen=True)
class Citable:
    """What a label names, and what was taken for granted there."""

    facts: Sequence[Premise]
    context: Sequence[Premise]
    declared: Declarations
    claimed_by: StatedResult | None

    def cases(
        self, fact: Premise, known: Sequence[Premise], here: Declarations
    ) -> Iterator[Premise]:
        """Yield the fact under what was supposed there and is not here, if that can be written.

        If a lemma has it for any point, yield it for other points too.
        """
        if self._lacks_a_word(fact, here):
            return
        given = {each.expr for each in (*known, fact)}
        conditions = [
            each
            for each in self.context
            if not gives_only_a_kind(each.expr)
            if not (fact.is_definition and each.names.isdisjoint(fact.chosen))
            if not (each.is_definition and _only_names(each, fact, known))
        ]
        points = self._points(fact, known)
        for variables in dict.fromkeys((fact.variables, fact.variables | points)):
            missing = [
                c for c in conditions if c.expr not in given or c.names & variables - c.variables
            ]
            if any(each.variables for each in missing):
                return
            own = parts(fact.expr)[0] if tree.is_infix(fact.expr, "=>") else None
            stated = tree.operands_of("and", own) if own else []
            guards = [e for e in dict.fromkeys(each.expr for each in missing) if e not in stated]
            case = (
                replace(fact, variables=variables, links=())
                if variables != fact.variables
                else fact
            )
            if guards:
                expr = tree.infix("=>", tree.infix("and", *guards), fact.expr)
                case = replace(case, expr=expr, links=(), is_definition=False)
            yield case

    def _lacks_a_word(self, fact: Premise, here: Declarations) -> bool:
        """Whether a name was described there in words that may not apply to it here."""
        reused = self.claimed_by.reused & fact.names if self.claimed_by else ()
        return any(self.declared.says(name, UNCLEAR) for name in reused) or (
            not fact.is_definition
            and any(
                not here.says(name, word)
                for name in fact.names
                for word in _ASSUMED_WORDS.intersection(self.declared.words.get(name, ()))
            )
        )

    def _points(self, fact: Premise, known: Sequence[Premise]) -> frozenset[str]:
        """The letters that a lemma brings in by `x \\in S`, if no other name may vary with them."""
        words = (self.declared.words.get(name, frozenset()) for name in fact.names)
        is_special = any(said & {UNCLEAR, "random", "integer"} for said in words)
        if is_special or not (self.claimed_by and self.claimed_by.is_plain):
            return frozenset()
        hypotheses = self.claimed_by.hypotheses
        members = (parts(each.expr)[0] for each in hypotheses if tree.is_infix(each.expr, "in"))
        names = {e.name for e in members if isinstance(e, tree.Name) and family(e.name) == e.name}
        names -= {head_of(e) for e in within(fact.expr) if parts(e)}
        letters = (e.name for e in within(fact.expr) if isinstance(e, tree.Name))
        names -= {cause for name in letters for cause in self.declared.causes(name)}
        reached = set(fact.names)
        for each in reversed((*known, *hypotheses)):
            names -= each.chosen
            if isinstance(each.expr, tree.Chain) and each.expr.relations[0] == "=":
                subject, value = each.expr.operands[:2]
                if head_of(subject) in reached:
                    reached |= each.names
                    names -= each.names - parameters(subject, value)
        return frozenset(names & fact.names)


def _only_names(definition: Premise, fact: Premise, known: Sequence[Premise]) -> bool:
    """Whether it names a side of the fact, and nothing here gives that name another value."""
    subject = parts(definition.expr)[0]
    defined = (signature(parts(each.expr)[0]) for each in known if each.is_definition)
    return head_of(subject) in map(head_of, parts(fact.expr)) and signature(subject) not in defined
