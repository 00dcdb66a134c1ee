"""Where the cache keeps what was found out about a result. A stale answer is never in that slot.

The library's results are filed under the text of their file and of all that it imports. A user's
is filed under three things:

- its own syntax tree;
- its context: the library under it, and every block that it can see, without their proofs;
- the verdicts that its check asked for, as they stand now. Those of tagged lemmas always count.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any, TypeVar

from symbound.checker.cache import RECORDED, RESULT, Cache, code_digest
from symbound.checker.ledger import Ledger
from symbound.checker.recall.fingerprints import Fingerprint, fingerprint, hashed
from symbound.checker.verdicts import Diagnostic, Verdict
from symbound.support.budget import Budget
from symbound.support.errors import InputError
from symbound.support.status import Status
from symbound.syntax.entries import Entry, Module
from symbound.syntax.modules import Loader
from symbound.tactics.clauses import Fact

Outcome = TypeVar("Outcome")


class RecallingLedger(Ledger):
    def __init__(self, loader: Loader, cache: Cache) -> None:
        super().__init__(loader, cache)
        self.given: set[Entry] = set()  # for these, the shipped record is not believed
        self._under: dict[Module, list[Module]] = {}
        self._digests: dict[Module, str] = {}
        self._contexts: dict[Module, list[str]] = {}  # before each entry, as far as is known
        self._fingerprints: dict[Entry, Fingerprint] = {}
        self._asked: dict[Entry, bool] = {}  # by the running check; False if only for its mark
        self._misread: dict[Entry, None] = {}  # bad input is reported afresh, and never kept

    def start_again(self, loader: Loader) -> None:
        """Forget the user's files, and keep all that was worked out about the library."""
        self.loader = loader
        for table in (each for each in vars(self).values() if isinstance(each, dict)):
            for key in list(table):
                module = key.module if isinstance(key, Entry) else key
                if isinstance(module, Module) and not module.is_shipped:
                    del table[key]

    def verdict(self, entry: Entry) -> Verdict:
        self._asked[entry] = True
        with self._asking():
            return super().verdict(entry)

    def is_marked(self, entry: Entry) -> bool:
        self._asked.setdefault(entry, False)
        with self._asking():
            return super().is_marked(entry)

    def fact(self, entry: Entry) -> Fact:
        self._note_statement(entry)
        return super().fact(entry)

    def _note_statement(self, entry: Entry) -> None:
        """What a `derive` block states is not in its text, so reading that counts as asking."""
        if entry.kind == "derive" and not entry.module.is_shipped:
            self._asked[entry] = True

    def modules_under(self, module: Module) -> list[Module]:
        if module not in self._under:
            self._under[module] = super().modules_under(module)
        return self._under[module]

    def digest(self, module: Module) -> str:
        if module not in self._digests:
            self._digests[module] = super().digest(module)
        return self._digests[module]

    def slot(self, entry: Entry, what: str) -> tuple[str, str]:
        if what == "uses" and entry.kind == "derive":  # its proof is of the bound that was found
            what += f" {hashed(self._bound_found(entry))[:16]}"
        if entry.module.is_shipped:
            page, key = super().slot(entry, what)
            is_recorded = (
                entry not in self.given and self.cache.get(RECORDED + page, key) is not None
            )
            return RECORDED + page if is_recorded else page, key
        page, key = self._questions_slot(entry, what.split()[0])
        places = self.cache.get(page, key) or []
        visible = self.visible(entry.module, entry.position) if places else []
        return page, hashed(
            key, what, places, [self._standing(visible[k], whole) for k, whole in places]
        )

    def searched(
        self, entry: Entry, search: Callable[[], Outcome | Diagnostic]
    ) -> Outcome | Diagnostic:
        """The search of a `derive` block, unless it is known to fail."""

        def work() -> Outcome | Verdict:
            found = search()
            return Verdict(Status.FAILED, (found,)) if isinstance(found, Diagnostic) else found

        outcome = self._find_out(entry, "derived", work)
        return outcome.errors[0] if isinstance(outcome, Verdict) else outcome

    def manner(self) -> object:
        """Whatever else the messages of a failure depend on, as plain data."""
        return self.loader.library().digest

    def _find_out(
        self, entry: Entry, what: str, work: Callable[[], Outcome | Verdict]
    ) -> Outcome | Verdict:
        """Do the work, unless it is known to fail. The verdicts that it asks for join its slot."""
        if entry.module.is_shipped:
            return work()
        if failure := self._recalled_failure(entry, what):
            return failure
        with self._asking() as asked, (job := Budget()).running():
            outcome = work()
        is_unlucky = job.may_have_been_unlucky()
        visible = self.visible(entry.module, entry.position)
        places = [[k, asked[other]] for k, other in enumerate(visible) if other in asked]
        if places != (self.cache.get(*(slot := self._questions_slot(entry, what))) or []):
            self.cache.put(*slot, places)
        if isinstance(outcome, Verdict) and not (is_unlucky or entry in self._misread):
            self._keep_failure(entry, what, outcome)
        return outcome

    def _recalled_failure(self, entry: Entry, what: str) -> Verdict | None:
        if entry.module.is_shipped or not (
            kept := self.cache.get(*self._failure_slot(entry, what))
        ):
            return None
        places = self._fingerprint(entry).places
        errors = tuple(Diagnostic(places[k], *rest) for k, *rest in kept["errors"])
        return Verdict(Status(kept["status"]), errors, kept["witness"])

    def _keep_failure(self, entry: Entry, what: str, verdict: Verdict) -> None:
        numbers = {place: k for k, place in enumerate(self._fingerprint(entry).places)}
        if all(each.place in numbers for each in verdict.errors):
            errors = [[numbers[e.place], e.message, e.suggestion] for e in verdict.errors]
            kept = {"status": verdict.status, "errors": errors, "witness": verdict.witness}
            self.cache.put(*self._failure_slot(entry, what), kept)

    def _failure_slot(self, entry: Entry, what: str) -> tuple[str, str]:
        """Unlike an accepted proof, a failure depends on the limits in `support` too."""
        page, key = self.slot(entry, what)
        return page, hashed(key, self.manner(), code_digest("support"))

    @contextmanager
    def _asking(self) -> Iterator[dict[Entry, bool]]:
        outer, self._asked = self._asked, {}
        try:
            yield self._asked
        finally:
            self._asked = outer

    def _standing(self, entry: Entry, whole: bool = True) -> Any:
        """All that another result's check can learn of this one, beyond its text."""
        with self._asking(), suppress(InputError):  # whoever asks for its verdict will meet that
            if not whole:
                return self.is_marked(entry)
            verdict = replace(self.verdict(entry), errors=(), witness=None, uses=())
            return repr(verdict), entry.kind == "derive" and self._bound_found(entry)
        return None

    def _bound_found(self, entry: Entry) -> Any:
        return self.cache.get(*self.slot(entry, "derived"))

    def _questions_slot(self, entry: Entry, what: str) -> tuple[str, str]:
        context = self._context(entry.module, entry.position)
        return RESULT + self._fingerprint(entry).whole, f"{what} {context}"

    def _context(self, module: Module, before: int | None = None) -> str:
        if module.is_shipped:
            return module.digest
        if module not in self._contexts:
            under = self.modules_under(module)[:-1]
            imports = [under.index(each) for each in module.imports]
            self._contexts[module] = [hashed([self._context(each) for each in under], imports)]
        contexts, above = self._contexts[module], module.above(before)
        for k in range(len(contexts) - 1, len(above)):
            standing = above[k].tag_names and self._standing(above[k])
            outside = self._fingerprint(above[k]).outside
            contexts[k + 1 : k + 2] = [hashed(contexts[k], outside, standing)]
        return hashed(contexts[len(above)], module.lost_names(before))

    def _fingerprint(self, entry: Entry) -> Fingerprint:
        if entry not in self._fingerprints:
            self._fingerprints[entry] = fingerprint(entry)
        return self._fingerprints[entry]
