"""How many mutants of the library `verify` refutes, and how fast it evaluates models.

python benchmarks/verify.py [--mutants 100] [--seconds 1] [--survivors]
"""

import argparse
import random
import sys
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from pathlib import Path

from symbound.kernel import symbols as s
from symbound.kernel.sorts import INT, REAL
from symbound.kernel.terms import num
from symbound.models.judge import Finding
from symbound.models.numbering import Trials
from symbound.models.refute import refute
from symbound.models.sampling.hints.tail_claims import is_probability
from symbound.models.sampling.probes import SamplingEvaluator
from symbound.models.sampling.search_space import Fixed, SearchSpace
from symbound.models.variants import constants, sites, without_each_assumption
from symbound.syntax.entries import Entry
from symbound.syntax.modules import Loader
from symbound.syntax.printer import show
from symbound.syntax.statements import Statement
from symbound.terms.shapes import is_call

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT / "tests" / "models"))
from plain_evaluator import evaluate, plain_value  # noqa: E402

# Sampled sets are finite, so dropping one of these changes nothing that a model can show.
FINITENESS = ("finite", "bounded", "bounded_class")
TIMED = (("scale_shift", 3), ("scale_shift", 10), ("hoeffding", 10), ("symmetrization", 5))


def mutants(statement: Statement) -> Iterator[tuple[str, str, Statement]]:
    """The kind of each mutant, what changed, and the mutant. Some are still true."""
    statement = replace(statement, examples=())
    for assumption, weaker in without_each_assumption(statement):
        if assumption.symbol is None or assumption.symbol.name not in FINITENESS:
            yield "an assumption dropped", show(assumption), weaker
    for value, site in constants(statement.claim):
        stronger = site.put(num(value / 4 if site.sign > 0 else value * 4))
        yield "a constant changed 4 times", site.context, replace(statement, claim=stronger)
    for site in sites(statement.claim):
        term, changes = site.term, []
        if is_call(term, s.LE) and not is_probability(term.args[1]):
            changes.append(("an inequality reversed", s.LE(*reversed(term.args))))
        if is_call(term, s.ADD) and term.sort is REAL and site.sign > 0:
            changes += [("a term of a sum dropped", part) for part in term.args]
            changes.append(("a plus made minus", s.SUB(*term.args)))
        if is_call(term, s.SQRT):
            changes.append(("a square root dropped", term.args[0]))
        for kind, changed in changes:
            yield kind, show(changed), replace(statement, claim=site.put(changed))


def kill_rates(entries: list[Entry], arguments: argparse.Namespace) -> None:
    every = [(entry.name, *mutant) for entry in entries for mutant in mutants(entry.statement)]
    chosen = random.Random(0).sample(every, min(arguments.mutants, len(every)))
    tried, killed = Counter[str](), Counter[str]()
    for name, kind, change, mutant in sorted(chosen, key=lambda each: each[:3]):
        found = refute(mutant, seconds=arguments.seconds)
        tried.update([kind, "all"])
        killed.update([kind, "all"] if found else [])
        if arguments.survivors and not found:
            print(f"survived: {name}, {kind}: {change}", file=sys.stderr)
    title = f"mutants ({len(chosen)} of {len(every)}; {arguments.seconds:g} s each; some are true)"
    print(f"| {title} | tried | refuted or undefined |")
    print("|---|---|---|")
    for kind in sorted(tried, key=lambda kind: (kind == "all", kind)):
        print(f"| {kind} | {tried[kind]} | {killed[kind]} ({killed[kind] / tried[kind]:.0%}) |")


def known_false() -> None:
    print("| false statements | refuted within 10 s | slowest, CPU s |\n|---|---|---|")
    for name in ("false.sb", "false_more.sb"):
        module = Loader().load_path(ROOT / "tests" / "data" / name)
        entries = [entry for entry in module.entries if entry.kind != "define"]
        refuted, slowest = 0, 0.0
        for entry in entries:
            start = time.process_time()
            found = refute(entry.statement, seconds=10)
            refuted += found is not None and found.status == "refuted"
            slowest = max(slowest, time.process_time() - start)
        print(f"| {name} | {refuted} of {len(entries)} | {slowest:.1f} |")


def speed(entry: Entry, length: int) -> str:
    """Both evaluate the claim on the same models, drawn beforehand."""
    statement = entry.statement
    problem = SearchSpace(statement, Fixed({statement.variables[0]: num(length, INT)}))
    trials, models = Trials(problem, seed=0), []
    for index in range(12):
        if (
            trials.look(index).result is Finding.HELD
            and max(trials.evaluator.sizes.values(), default=0) <= 2
        ):
            models.append(problem.current(trials.evaluator))
    evaluator = SamplingEvaluator()
    evaluator.searching = True

    def ours(model):
        evaluator.budget.work = 10**7
        problem.load(evaluator, model)
        evaluator.of(problem.claim)

    def plain(model):
        evaluator.budget.work = 10**7
        problem.load(evaluator, model)
        values = {x: plain_value(value) for x, value in evaluator.values.items()}
        evaluate(statement.claim, values, model.sizes)

    rates = []
    for run in (ours, plain):
        start = time.process_time()
        for rounds in count(1):
            for model in models:
                run(model)
            if (spent := time.process_time() - start) > 0.5:
                rates.append(rounds * len(models) / spent)
                break
    fast, slow = rates
    return f"| {entry.name}, m = {length} | {fast:,.0f} | {slow:,.1f} | {fast / slow:,.1f} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mutants", type=int, default=100)
    parser.add_argument("--seconds", type=float, default=1.0, help="for each mutant")
    parser.add_argument("--survivors", action="store_true", help="list them on stderr")
    parser.add_argument("--target", default="learning")
    arguments = parser.parse_args()
    entries = {e.name: e for _, own in Loader().resolve(arguments.target) for e in own}
    results = [e for e in entries.values() if e.kind not in ("define", "derive", "axiom")]
    kill_rates([entry for entry in results if entry.title], arguments)
    print("\n| models a second | verify | plain Python | ratio |\n|---|---|---|---|")
    for name, length in TIMED:
        print(speed(entries[name], length))
    print()
    known_false()


if __name__ == "__main__":
    main()
