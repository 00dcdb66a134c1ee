"""The ledger: the one place that says `proved`. A verdict is read off what a proof used.

A result is used by postulating its statement under its own entry. So a proof needs no earlier
proof in memory, and the origins of its theorem say exactly whose verdicts it inherits.
"""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable
from dataclasses import replace
from functools import partial

from symbound.checker import examination as statements
from symbound.checker.cache import Cache
from symbound.checker.examination import Background, Examination
from symbound.checker.verdicts import Diagnostic, Verdict
from symbound.kernel import rules
from symbound.kernel.sorts import KernelError
from symbound.kernel.terms import Symbol, sort_variables
from symbound.support.errors import Place
from symbound.support.status import ESTABLISHED, Status
from symbound.syntax.entries import Entry, Module
from symbound.syntax.modules import Loader
from symbound.syntax.statements import Statement
from symbound.tactics.clauses import Fact
from symbound.tactics.lemmas import Lemma, Lemmas, Tags

_TAKEN_ON_TRUST = ("axiom", "conjecture", "cite")


class Ledger(ABC):
    """The verdicts on the results of some files, each worked out once, when first asked for."""

    def __init__(self, loader: Loader, cache: Cache) -> None:
        self.loader, self.cache = loader, cache
        self._verdicts: dict[Entry, Verdict] = {}
        self._facts: dict[Entry, Fact] = {}
        self._lemmas: dict[Entry, Lemma] = {}
        self._depth = 0

    @abstractmethod
    def statement(self, entry: Entry) -> Statement: ...

    @abstractmethod
    def examine(self, entry: Entry) -> Examination | Verdict:
        """Run its proof. The examination, if that was accepted; else what is wrong."""

    def verdict(self, entry: Entry) -> Verdict:
        """For a definition, `proved` says that its `requires` make its body defined."""
        if entry not in self._verdicts:
            self._depth += 1
            try:
                self._verdicts[entry] = self._judge(entry)
            finally:
                self._depth -= 1
                if not self._depth:
                    self.cache.save()
        return self._verdicts[entry]

    def verdict_on(self, examination: Examination) -> Verdict:
        """For an accepted statement that stands in no file, such as a claim given to `prove`."""
        return self._resting_on(examination.statement.place, examination.used())

    def is_proved(self, origin: Hashable) -> bool:
        """Whether it rests on the axioms alone."""
        proved = (Status.PROVED, Status.AXIOM)
        return isinstance(origin, Entry) and self.verdict(origin).status in proved

    def needs_proof(self, entry: Entry) -> bool:
        return entry.kind not in _TAKEN_ON_TRUST and self.cache.get(*self._slot(entry)) is None

    def places(self, entry: Entry, examination: Examination) -> list[int]:
        """What its accepted proof used, as places among the entries that it can see."""
        used, visible = set(examination.used()), self.visible(entry.module, entry.position)
        if not used.issubset(visible):
            raise KernelError("the proof used something that is not in its scope")
        return [place for place, other in enumerate(visible) if other in used]

    def record(self, entry: Entry, places: list[int]) -> None:
        self.cache.put(*self._slot(entry), places)

    def fact(self, entry: Entry) -> Fact:
        if entry not in self._facts:
            statement = self.statement(entry)
            theorem = rules.postulate(statement.formula, entry)
            sorts = tuple(sorted(sort_variables(theorem.claim), key=repr))
            self._facts[entry] = Fact(entry.name, theorem, statement.variables, sorts)
        return self._facts[entry]

    def visible(self, module: Module, before: int | None = None) -> list[Entry]:
        """What tactics may use at a place in a file: the basics too, imported or not."""
        modules = self.modules_under(module)
        return [
            *(entry for each in modules[:-1] for entry in each.entries),
            *module.above(before),
        ]

    def modules_under(self, module: Module) -> list[Module]:
        closure = module.closure()
        basics = self.loader.library("basics").closure()
        names = {each.name for each in closure}
        # A file of the basics themselves, or an edited copy of one, has only what it imports.
        is_basic = module.name in {each.name for each in basics} and "axioms" in names
        return list(dict.fromkeys(closure if is_basic else (*basics, *closure)))

    def background(self, module: Module, before: int | None = None) -> Background:
        entries = self.visible(module, before)
        lemmas = Lemmas(self._lemma(entry) for entry in entries if entry.kind != "define")
        definitions = [entry for entry in entries if entry.kind == "define"]

        def is_total(symbol: Symbol) -> bool:
            owners = (e for e in definitions if e.name == symbol.name and e.symbol is symbol)
            return any(self.verdict(owner).status is Status.PROVED for owner in owners)

        def definedness_of(entry: Entry) -> Fact | None:
            if entry.kind == "axiom":
                return None
            formula = statements.definedness(self.statement(entry), is_total)
            return replace(self.fact(entry), theorem=rules.postulate(formula, entry))

        return Background(
            lemmas, self.fact, definedness_of, is_total, self.is_proved, not module.is_shipped
        )

    def digest(self, module: Module) -> str:
        return "".join(each.digest for each in self.modules_under(module))

    def foundations(self, entry: Entry) -> list[Entry]:
        """Every result and axiom that `entry` rests on."""
        found: set[Entry] = set()
        pending = list(self.verdict(entry).uses)
        while pending:
            below = pending.pop()
            if below not in found:
                found.add(below)
                pending += self.verdict(below).uses
        return [other for other in self.visible(entry.module) if other in found]

    def _lemma(self, entry: Entry) -> Lemma:
        if entry not in self._lemmas:
            # The library's lemmas are judged when a proof has used them, and a user's at once:
            # a false one, applied unasked, would spoil proofs that never needed it.
            is_usable = entry.tag_names and (
                entry.module.is_shipped or self.verdict(entry).status in ESTABLISHED
            )
            tags = frozenset(entry.tag_names if is_usable else ())
            lemma = Lemma(entry.name, tags, partial(self._load, entry))
            if tags & {"auto", "rewrite", "rule", "mono", "bound", "hint"}:
                page, key = entry.module.digest, f"heads {entry.name}"
                if (heads := self.cache.get(page, key)) is None:
                    self.cache.put(page, key, heads := sorted(lemma.waits_for()))
                lemma.heads = frozenset(heads)
            self._lemmas[entry] = lemma
        return self._lemmas[entry]

    def _load(self, entry: Entry) -> tuple[Fact, Tags]:
        return self.fact(entry), [(tag.name, tag.terms) for tag in entry.tags]

    def _judge(self, entry: Entry) -> Verdict:
        if entry.kind == "cite":
            return Verdict(Status.CITED, cites=(entry.name,))
        if entry.kind in _TAKEN_ON_TRUST:
            return Verdict(Status(entry.kind))
        if self.needs_proof(entry):
            outcome = self.examine(entry)
            if isinstance(outcome, Verdict):
                return outcome
            self.record(entry, self.places(entry, outcome))
        visible = self.visible(entry.module, entry.position)
        return self._resting_on(
            entry.place, [visible[k] for k in self.cache.get(*self._slot(entry))]
        )

    def _resting_on(self, place: Place, used: Iterable[Entry]) -> Verdict:
        """The verdict on a result whose own proof was accepted: the worst of what it used."""
        below = {other: self.verdict(other) for other in used}
        cites = tuple(sorted({name for verdict in below.values() for name in verdict.cites}))
        broken = tuple(
            Diagnostic(place, f"this rests on `{other.name}`, whose verdict is {verdict.status}")
            for other, verdict in below.items()
            if verdict.status not in (*ESTABLISHED, Status.CONJECTURE)
        )
        statuses = {verdict.status for verdict in below.values()}
        worst = next((x for x in (Status.CONJECTURE, Status.CITED) if x in statuses), Status.PROVED)
        return Verdict(Status.FAILED if broken else worst, broken, cites=cites, uses=tuple(below))

    def _slot(self, entry: Entry) -> tuple[str, str]:
        """Where the cache keeps what an entry's proof used."""
        return self.digest(entry.module), f"uses {entry.name}"
