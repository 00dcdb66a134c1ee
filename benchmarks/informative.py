"""The results that `verify` does not hold on enough informative models, at its default effort.

python benchmarks/informative.py [TARGET ...]
"""

import sys
import time

from symbound.api.verify.remote import survey_of
from symbound.api.verify.targets import select
from symbound.models.survey import ENOUGH
from symbound.support import budget

SECONDS, MOST_MODELS = 6, 3000


def main() -> None:
    budget.monotonic = time.process_time  # so that other work on the machine does not count
    entries, short = select(sys.argv[1:] or ["learning"]), 0
    for entry in entries:
        survey = survey_of(entry, {}, 0)
        if isinstance(survey, str):
            print(f"{entry.name}: {survey}")
            continue
        totals = survey.totals
        clock = budget.Budget(seconds=SECONDS)
        for trial in survey.trials(range(survey.size or MOST_MODELS), clock):
            totals.add(trial)
            if totals.informative >= ENOUGH and totals.models >= 30:  # one of them was steered
                break
        if totals.status != "held" or totals.is_weak or totals.doubt:
            short += 1
            why = totals.why_untested if totals.status == "untested" else totals.doubt
            why = totals.counterexample.message if totals.counterexample else why
            print(f"{totals.status} {entry.name}, {totals.informative} of {totals.models}: {why}")
    print(f"{len(entries) - short} of {len(entries)} held on {ENOUGH} models, or on their only one")


if __name__ == "__main__":
    main()
