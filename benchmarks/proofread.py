"""How much of real notes is read and proved: python benchmarks/proofread.py FOLDER...

It prints a line for each folder, and then every slip. Read each one, to find the false alarms.
With `--sample N`, the steps of all the folders are shuffled, and N of them are judged on one core,
each with all that its document offers. No slips are sought, and the limits are in processor time,
so a busy machine gives the same figures. Samples with one seed are disjoint if `--skip` parts them.
"""

import argparse
import gc
import random
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from unittest.mock import patch

import symbound
from symbound.api.proofread import DEFAULT_STEP_TIMEOUT, read_documents
from symbound.checker.proofreading.faults.slips import SlipSearch
from symbound.checker.proofreading.proofreader import Proofreader
from symbound.support.process import exclusive


def figures(counts: Mapping[str, int]) -> str:
    total = sum(counts.values())
    shares = {name: counts[name] for name in ("follows", "definition", "slip") if name in counts}
    shares = {"read": total - counts["unread"], **shares}
    listed = ", ".join(f"{name} {count / max(1, total):.1%}" for name, count in shares.items())
    return f"{total} steps; {listed}"


def whole(folder: str) -> None:
    start = time.monotonic()
    report = symbound.proofread(folder, cache=False)
    print(f"{folder}: {figures(report.counts)}; {time.monotonic() - start:.0f} s")
    print(*report.slips, sep="\n")


@exclusive()  # for the collector's settings, as in a real run
def sample(folders: Sequence[str], size: int, skip: int, seed: int, timeout: float) -> None:
    documents = read_documents(sorted(folders))
    steps = list(documents.steps.values())
    order = list(range(len(steps)))
    random.Random(seed).shuffle(order)
    decide, counts = Proofreader(steps, documents.texts, timeout, False), Counter[str]()
    gc.freeze()  # the collector would go through every document again and again
    start = time.process_time()
    for index in order[skip : skip + size]:
        with (
            patch("symbound.support.budget.monotonic", time.process_time),
            patch.object(SlipSearch, "finding", return_value=None),
        ):
            finding, place = decide(index)[0], steps[index].written.relation.place
        counts[finding.status.value] += 1
        print(f"{place.file}:{place.line}: {finding.status}: {finding.reading or finding.message}")
        print(*(f"    assuming {fact}\n" for fact in finding.assuming), sep="", end="", flush=True)
    print(f"of {len(steps)}: {figures(counts)}; {time.process_time() - start:.0f} CPU seconds")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+")
    parser.add_argument("--sample", type=int, metavar="N")
    parser.add_argument("--skip", type=int, default=0)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--timeout", type=float, default=DEFAULT_STEP_TIMEOUT)
    options = parser.parse_args()
    if options.sample:
        sample(options.folders, options.sample, options.skip, options.seed, options.timeout)
    else:
        for each in options.folders:
            whole(each)
