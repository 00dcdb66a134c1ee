"""Checking results on demand, each once, and reading their verdicts off what they used.

A result is used by postulating its statement under its own entry. So a proof needs no earlier
proof in memory, and the origins of its theorem say exactly whose verdicts it inherits.
"""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import partial

from symbound.checker import examination as statements
from symbound.checker import parallel, verdicts
from symbound.checker.cache import Cache
from symbound.checker.examination import Examination, Surroundings
from symbound.checker.explain import explain
from symbound.checker.verdicts import Diagnostic, Verdict
from symbound.kernel import rules
from symbound.kernel import symbols as s
from symbound.kernel.sorts import KernelError
from symbound.kernel.terms import Symbol, sort_variables
from symbound.syntax.entries import Entry, Module
from symbound.syntax.modules import Loader
from symbound.syntax.parsing.proofs import Proof
from symbound.syntax.statements import Assumption, Statement
from symbound.tactics.clauses import Fact
from symbound.tactics.context import GaveUpError
from symbound.tactics.lemmas import Lemma, Lemmas, MissingLemmaError, Tags
from symbound.terms.shapes import FALSE, conjuncts, is_scalar, symbols_in

Progress = Callable[[str, float, float], None]

_SECONDS_TO_REFUTE = 1.5
_STEPS_SEARCHED = 5
_ANALYTIC = {s.EXP, s.LN, s.POW, s.COSH, s.SINH, s.TANH, s.PI, s.FACTORIAL, s.BINOMIAL}


class Checker:
    def __init__(
        self, loader: Loader | None = None, cache: bool = True, progress: Progress | None = None
    ) -> None:
        self.loader, self.cache = loader or Loader(), Cache(enabled=cache)
        self._progress = progress
        self._verdicts: dict[Entry, Verdict] = {}
        self._facts: dict[Entry, Fact] = {}
        self._lemmas: dict[Entry, Lemma] = {}
        self._derived: dict[Entry, tuple[Statement, Proof] | Diagnostic] = {}
        self._depth = 0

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

    def prepare(self, entries: Sequence[Entry]) -> None:
        """Check those that are not cached on all cores, ahead of being asked for their verdicts."""
        pending = [
            entry
            for entry in entries
            if entry.kind not in ("axiom", "conjecture", "cite", "derive")
            and self.cache.get(*self._slot(entry)) is None
        ]

        def task(index: int) -> list[int] | None:
            self._progress = None
            used = self._examine(pending[index], explains=False)
            return None if isinstance(used, Verdict) else used

        for index, used in parallel.share(task, len(pending)):
            entry = pending[index]
            self.cache.put(*self._slot(entry), used)
            if self._progress:
                self._progress(entry.name, index, len(pending))

    def statement(self, entry: Entry) -> Statement:
        """A result's statement. That of a `derive` block which found no bound claims `true`."""
        if entry.kind != "derive":
            return entry.statement
        derived = self.derivation(entry)
        if isinstance(derived, Diagnostic):
            return Statement((), (), (), s.TRUE(), entry.place)
        return derived[0]

    def derivation(self, entry: Entry) -> tuple[Statement, Proof] | Diagnostic:
        if entry not in self._derived:
            from symbound.checker.derivations import derive

            self._derived[entry] = derive(self, entry)
        return self._derived[entry]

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
            *module.entries[:before],
        ]

    def modules_under(self, module: Module) -> list[Module]:
        closure = module.closure()
        basics = self.loader.library("basics").closure()
        names = {each.name for each in closure}
        # A file of the basics themselves, or an edited copy of one, has only what it imports.
        is_basic = module.name in {each.name for each in basics} and "axioms" in names
        return list(dict.fromkeys(closure if is_basic else (*basics, *closure)))

    def surroundings(self, module: Module, before: int | None = None) -> Surroundings:
        entries = self.visible(module, before)
        lemmas = Lemmas(self._lemma(entry) for entry in entries if entry.kind != "define")
        definitions = [entry for entry in entries if entry.kind == "define"]

        def is_total(symbol: Symbol) -> bool:
            owners = (e for e in definitions if e.name == symbol.name and e.symbol is symbol)
            return any(self.verdict(owner).status == "proved" for owner in owners)

        def lent_by(entry: Entry) -> Fact | None:
            if entry.kind == "axiom":
                return None
            formula = statements.definedness(self.statement(entry), is_total)
            return replace(self.fact(entry), theorem=rules.postulate(formula, entry))

        def is_proved(origin: Hashable) -> bool:
            return isinstance(origin, Entry) and self.verdict(origin).status in ("proved", "axiom")

        return Surroundings(lemmas, self.fact, lent_by, is_total, is_proved, not module.is_shipped)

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
                entry.module.is_shipped or self.verdict(entry).status in verdicts.ESTABLISHED
            )
            tags = frozenset(entry.tag_names if is_usable else ())
            lemma = Lemma(entry.name, tags, partial(self._load, entry))
            if tags & {"auto", "rewrite", "rule", "mono", "bound"}:
                page, key = entry.module.digest, f"heads {entry.name}"
                if (heads := self.cache.get(page, key)) is None:
                    self.cache.put(page, key, heads := sorted(lemma.waits_for()))
                lemma.heads = frozenset(heads)
            self._lemmas[entry] = lemma
        return self._lemmas[entry]

    def _load(self, entry: Entry) -> tuple[Fact, Tags]:
        return self.fact(entry), [(tag.name, tag.terms) for tag in entry.tags]

    def _judge(self, entry: Entry) -> Verdict:
        if entry.kind in ("axiom", "conjecture"):
            return Verdict(entry.kind)
        if entry.kind == "cite":
            return Verdict("cited", cites=(entry.name,))
        page, key = self._slot(entry)
        used = self.cache.get(page, key)
        if used is None:
            if self._progress:
                self._progress(entry.name, entry.position, len(entry.module.entries))
            used = self._examine(entry)
            if isinstance(used, Verdict):
                return used
            self.cache.put(page, key, used)
        visible = self.visible(entry.module, entry.position)
        return verdicts.resting_on(entry, ((visible[k], self.verdict(visible[k])) for k in used))

    def _slot(self, entry: Entry) -> tuple[str, str]:
        """Where the cache keeps what an entry's proof used."""
        return self.digest(entry.module), f"uses {entry.name}"

    def _places(self, entry: Entry, origins: set[Hashable]) -> list[int]:
        visible = self.visible(entry.module, entry.position)
        places = [place for place, other in enumerate(visible) if other in origins]
        if len(places) < len(origins):
            raise KernelError("the proof used something that is not in its scope")
        return places

    def _examine(self, entry: Entry, *, explains: bool = True) -> Verdict | list[int]:
        """What an accepted proof used, as places among the visible entries; or what is wrong."""
        subject = self.derivation(entry) if entry.kind == "derive" else _subject(entry)
        if isinstance(subject, Diagnostic):
            return Verdict("failed", (subject,))
        statement, proof = subject
        surroundings = self.surroundings(entry.module, entry.position)
        try:
            examination = Examination(surroundings, statement, entry.scope)
            if entry.kind != "define":
                examination.run_proof(proof)
            examination.check_definedness()
            if entry.kind == "define":
                explains = False
            elif _is_vacuous(examination):
                problem = Diagnostic(entry.place, "the assumptions contradict each other")
                return Verdict("vacuous", (problem,))
            if not examination.gaps:
                return self._places(entry, examination.origins)
        except (KernelError, GaveUpError, MissingLemmaError, RecursionError) as error:
            return _refuted_or_failed(statement, [Diagnostic(entry.place, f"gave up: {error}")])
        if not explains:
            return Verdict("failed")
        gaps = list({(gap.place, gap.summary): gap for gap in reversed(examination.gaps)}.values())
        whole = _refuted_or_failed(statement, [])
        problems = [
            explain(
                gap,
                search=k < _STEPS_SEARCHED and not (whole.witness and gap.goal is statement.claim),
            )
            for k, gap in enumerate(reversed(gaps))
        ]
        return replace(whole, errors=(*problems, *whole.errors))


def _subject(entry: Entry) -> tuple[Statement, Proof]:
    if entry.kind != "define":
        return entry.statement, entry.proof
    symbol, params = entry.symbol, entry.params
    assert symbol.body is not None
    requires = conjuncts(symbol.domain(*params)) if symbol.domain else ()
    assumptions = tuple(Assumption(claim, entry.place) for claim in requires)
    body = symbol.body(*params)
    return Statement((), params, assumptions, s.EQ(body, body), entry.place), ()


def _is_vacuous(examination: Examination) -> bool:
    if examination.is_vacuous():
        return True
    statement = examination.statement
    terms = [assumption.term for assumption in statement.assumptions]
    if not any(is_scalar(t) and symbols_in(t) & _ANALYTIC for t in terms):
        return False
    from symbound.models.refute import refute

    has_model = refute(replace(statement, claim=FALSE), seconds=0.5, models=40)
    return not has_model and examination.is_vacuous(thorough=True)


def _refuted_or_failed(statement: Statement, problems: list[Diagnostic]) -> Verdict:
    from symbound.models.refute import refute

    found = refute(statement, seconds=_SECONDS_TO_REFUTE)
    if found is None:
        return Verdict("failed", tuple(problems))
    summary = (
        "the statement is false" if found.status == "refuted" else "the statement is undefined"
    )
    problem = Diagnostic(statement.place, f"{summary}: {found.message}")
    return Verdict(found.status, (*problems, problem), found.witness)
