"""Delete the `by` of each library step that cites one result with no arguments, and find it again.

A step is restored if the kernel accepts it with the facts that are suggested, cited by name. Only
the results above the step's own can be suggested. Times are CPU seconds.
"""

import argparse
import random
import statistics
import time
from collections.abc import Iterator
from unittest.mock import patch

from symbound.checker.driver import Checker
from symbound.checker.examination import Examination
from symbound.checker.state import Cited, State
from symbound.checker.steps import Gap, Stepper
from symbound.checker.suggest import citable, suggest
from symbound.kernel.rules import Theorem
from symbound.kernel.terms import Term
from symbound.support.errors import Place
from symbound.syntax.entries import Entry
from symbound.syntax.parsing.proofs import Use, uses_in


def steps_of(checker: Checker, entry: Entry) -> Iterator[tuple[Entry, Stepper, Gap]]:
    """The steps of its proof that cite one result with no arguments. No step is proved."""

    def note(
        stepper: Stepper, state: State, goal: Term, cited: Cited, place: Place, *_: str
    ) -> Theorem:
        return stepper.skip(Gap(place, "", state, goal, cited))

    background = checker.background(entry.module, entry.position)
    examination = Examination(background, entry.statement, entry.scope)
    with patch.object(Stepper, "step", note):
        examination.run_proof(entry.proof)
    for gap in examination.gaps:
        uses = examination.stepper.written.get(gap.cited, ())
        if len(uses) == 1 and gap.cited.results and not uses[0].settings:
            yield entry, examination.stepper, gap


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sample", type=int, metavar="N", help="try only N steps, drawn at random")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    checker = Checker()
    entries = [e for e in checker.loader.library().visible() if any(uses_in(e.proof))]
    steps = [step for entry in entries for step in steps_of(checker, entry)]
    if arguments.sample:
        steps = random.Random(arguments.seed).sample(steps, min(arguments.sample, len(steps)))
    seconds, restored, needless = [], 0, 0
    for entry, stepper, gap in steps:
        if isinstance(stepper.attempt(gap.state, gap.goal, Cited()), Theorem):
            needless += 1
            continue
        began = time.process_time()
        found = suggest(
            stepper, gap.state, gap.goal, citable(checker, entry.module, entry.position)
        )
        seconds.append(time.process_time() - began)
        uses = [Use(fact.name, (), place=gap.place) for fact in found.facts] if found else []
        again = found and stepper.attempt(gap.state, gap.goal, stepper.cite(gap.state, uses))
        restored += isinstance(again, Theorem)
        names = ", ".join(use.name for use in uses) if isinstance(again, Theorem) else "nothing"
        print(f"{seconds[-1]:5.2f} s  {entry.name}: by {gap.cited.results[0].name} -> {names}")
    print(f"{needless} of {len(steps)} steps need no `by`, and are not counted")
    print(f"restored {restored} of {len(seconds)} ({restored / len(seconds):.0%})")
    print(f"median {statistics.median(seconds):.2f} s, longest {max(seconds):.2f} s")


if __name__ == "__main__":
    main()
