"""`derive` blocks. The search proposes theorems as text; they are then checked like any other."""

from dataclasses import asdict, replace
from typing import TYPE_CHECKING

from symbound.bounds.inequality import read_inequality
from symbound.bounds.rewriting.proposed_proof import Proposal
from symbound.checker.examination import Examination
from symbound.checker.explain import explain
from symbound.checker.ledger import Ledger
from symbound.checker.recall.slots import RecallingLedger
from symbound.checker.verdicts import Diagnostic
from symbound.kernel import symbols as s
from symbound.kernel.sorts import KernelError
from symbound.support.budget import GaveUpError
from symbound.support.errors import InputError
from symbound.support.status import ESTABLISHED, Status
from symbound.syntax.elaboration import declarations
from symbound.syntax.entries import Entry, Scope
from symbound.syntax.parsing.blocks import ResultBlock
from symbound.syntax.parsing.lexer import tokenize
from symbound.syntax.parsing.parser import parse_blocks
from symbound.syntax.parsing.proofs import Proof
from symbound.syntax.statements import Statement
from symbound.tactics.lemmas import MissingLemmaError
from symbound.terms.algebra import as_real

if TYPE_CHECKING:
    from symbound.bounds.rewriting.theory import Theory


def derive(checker: RecallingLedger, entry: Entry) -> tuple[Statement, Proof] | Diagnostic:
    """The block's theorem: the best that was proposed."""
    found = proposals(checker, entry)
    if isinstance(found, Diagnostic):
        return found
    try:
        return _read(entry, found[0])
    except InputError as error:
        return _unwritable(entry, error)


def proposals(checker: RecallingLedger, entry: Entry) -> list[Proposal] | Diagnostic:
    if (cached := checker.cache.get(*checker.slot(entry, "derived"))) is None:
        found = checker.searched(entry, lambda: _search(checker, entry))
        if isinstance(found, Diagnostic):
            return found
        checker.cache.put(*checker.slot(entry, "derived"), cached := list(map(asdict, found)))
    return [Proposal(**fields) for fields in cached]


def theory_at(checker: Ledger, entry: Entry) -> "Theory":
    from symbound.bounds.rewriting.theory import Theory

    basics = checker.loader.library("basics").closure()
    return Theory(
        entry.scope,
        checker.background(entry.module, entry.position).lemmas,
        [other for other in entry.module.visible(before=entry.position) if other.kind != "define"],
        checker.fact,
        checker.statement,
        # The library's results are judged once a proof has used them; a user's false one must
        # not lead the search astray.
        is_usable=lambda other: (
            other.module.is_shipped
            or checker.verdict(other).status in (*ESTABLISHED, Status.CONJECTURE)
        ),
        is_proved=checker.is_proved,
        is_basic=lambda other: other.module in basics,
    )


def _search(checker: Ledger, entry: Entry) -> list[Proposal] | Diagnostic:
    from symbound.bounds.rewriting.proposals import Deriver
    from symbound.bounds.rewriting.stuck import NoBoundError

    place = entry.derivation.place
    try:
        found = Deriver(theory_at(checker, entry), entry.derivation).proposals()
        best = _expected(checker, entry, found[0])
        return best if isinstance(best, Diagnostic) else [best, *found[1:]]
    except NoBoundError as stuck:
        return Diagnostic(place, str(stuck))
    except (GaveUpError, KernelError, MissingLemmaError, RecursionError) as error:
        return Diagnostic(place, f"gave up: {error}; name the rules to apply with `using`")


def _expected(checker: Ledger, entry: Entry, proposal: Proposal) -> Proposal | Diagnostic:
    """`expect` is no part of the theorem, so it is examined as a statement of its own. The
    theorem's verdict could not show a citation under it, so there must be none.
    A mark is passed on."""
    block = entry.derivation
    if block.expect is None:
        return proposal
    try:
        statement, proof = _read(entry, replace(proposal, proof=proposal.groundwork))
    except InputError as error:
        return _unwritable(entry, error)
    inequality = read_inequality(statement.claim, entry.scope.locals)
    assert inequality is not None
    within = replace(statement, claim=s.LE(inequality.right, block.expect))
    examination = Examination(checker.background(entry.module, entry.position), within, entry.scope)
    examination.run_proof(proof)
    examination.check_definedness()
    if examination.gaps:
        return Diagnostic(
            block.place, f"`expect`: {explain(examination.gaps[0], search=False).message}"
        )
    for used in examination.used():
        if not checker.is_proved(used):
            return Diagnostic(block.place, f"`expect` rests on `{used.name}`, which is not proved")
    verdict = checker.verdict_on(examination)
    return verdict.errors[0] if verdict.errors else replace(proposal, mark=verdict.mark)


def _unwritable(entry: Entry, error: InputError) -> Diagnostic:
    message = f"a bound was found, but it cannot be written down here: {error.message}"
    return Diagnostic(entry.derivation.place, message)


def _read(entry: Entry, proposal: Proposal) -> tuple[Statement, Proof]:
    """Whatever goes wrong in it is reported at the block's goal, the only place that it has."""
    block, text = entry.derivation, f"theorem found:\n{proposal.statement}{proposal.proof}"
    tokens = [token._replace(place=block.place) for token in tokenize(text, block.place.file)]
    (theorem,) = parse_blocks(tokens, block.place.file)
    assert isinstance(theorem, ResultBlock)
    context = declarations.read_context(theorem.clauses, Scope(entry.scope.names))
    statement = declarations.read_statement(theorem, context)
    if not block.minimize:
        # The author's own terms, so that nothing hangs on how they were printed.
        picked = statement.assumptions[len(statement.assumptions) - len(proposal.picked_up) :]
        claim = statement.claim
        claim = s.LE(block.bound, as_real(claim.args[1])) if block.bound else claim
        statement = replace(
            statement,
            assumptions=(*block.assumptions, *picked),
            claim=claim,
            abbreviations=block.abbreviations,
        )
    return statement, theorem.proof
