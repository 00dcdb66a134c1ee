"""The results that `verify` does not hold on enough informative models, at its default effort.

python benchmarks/informative.py [--part K/N] [--all] [TARGET ...]

Each search stops at its 20th informative model. So a false alarm that would come later is not
seen here: `symbound verify` goes on for the whole effort.
"""

import argparse
import time
from collections import Counter
from contextlib import suppress
from functools import partial

from symbound.api.verify import DEFAULT_EFFORT
from symbound.api.verify.remote import survey_of
from symbound.api.verify.targets import select
from symbound.models.survey import ENOUGH, SurveyTotals
from symbound.support import budget
from symbound.syntax.entries import Entry

GOOD = f"held on {ENOUGH} informative models, with none left open"
FEW = "held, and has only one model or a few"
WEAK = "held on too few, or with some left open"


class Enough(Exception):
    pass


def stop_early(totals: SurveyTotals, _share: float) -> None:
    if totals.informative >= ENOUGH:
        raise Enough


def outcome(entry: Entry) -> tuple[str, str]:
    """The row of the table in which a result is counted, and what there is to say of it."""
    survey = survey_of(entry, {}, 0)
    if isinstance(survey, str):
        return "untested", survey
    totals = survey.totals
    with suppress(Enough):
        survey.run(DEFAULT_EFFORT, partial(stop_early, totals))
    counts = f"{totals.informative} of {totals.models}"
    if totals.counterexample:
        return totals.status, totals.counterexample.message
    if totals.status == "untested":
        return totals.status, f"{counts}; {totals.why_untested}"
    if totals.is_weak or totals.doubt:
        return WEAK, f"{counts}; {totals.doubt}"
    return GOOD if totals.informative >= ENOUGH else FEW, counts


def part(text: str) -> slice:
    k, n = map(int, text.split("/"))
    if not 1 <= k <= n:
        raise ValueError(text)
    return slice(k - 1, None, n)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", default=["learning"])
    parser.add_argument("--part", type=part, default="1/1", help="every N-th result, from the K-th")
    parser.add_argument("--all", action="store_true", help="list the good ones too")
    options = parser.parse_args()
    budget.monotonic = time.process_time  # so that other work on the machine does not count
    rows: Counter[str] = Counter()
    for entry in select(options.targets)[options.part]:
        began = time.process_time()
        row, details = outcome(entry)
        rows[row] += 1
        if options.all or row != GOOD:
            word = {GOOD: "good", FEW: "few", WEAK: "weak"}.get(row, row)
            print(f"{word} {entry.name} {time.process_time() - began:.1f} s: {details}", flush=True)
    print("\n| verdict | results |\n|---|---|")
    for row, count in rows.most_common():
        print(f"| {row} | {count} |")
    print(f"\n{rows.total()} results, in {time.process_time():.0f} s of processor time")


if __name__ == "__main__":
    main()
