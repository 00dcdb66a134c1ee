"""Runs the search for inequalities on every true claim of tests/reals/claims, and reports.

The tests try only every third claim, to stay short. The search ends by its counted limit and not
by the clock, so which claims are proved does not depend on the machine.
"""

import argparse
import statistics
import time
from collections.abc import Iterator
from pathlib import Path

from symbound.checker.claims.attempts import ClaimProver
from symbound.checker.driver import Checker
from symbound.syntax.claims import read_claim

FILES = sorted((Path(__file__).parents[1] / "tests/reals/claims").glob("*.txt"))


def claims(paths: list[Path]) -> Iterator[tuple[str, str, list[str], list[str]]]:
    """The name of each claim, its text, its assumptions and its integer variables."""
    for line in (line for path in paths for line in path.read_text().splitlines()):
        if not line.startswith("#"):
            _, name, integers, given, claim = (part.strip() for part in line.split("|"))
            yield name, claim, [part for part in given.split(";") if part.strip()], integers.split()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, default=FILES, help="claims, one a line")
    parser.add_argument("--timeout", type=float, default=120.0, help="seconds for each claim")
    parser.add_argument("--each", action="store_true", help="print a line for every claim")
    options = parser.parse_args()
    checker = Checker()
    prover = ClaimProver(checker)
    missed, seconds = [], []
    for name, claim, given, integers in claims(options.files):
        statement, _ = read_claim(claim, given, integers, checker.loader)
        started = time.process_time()
        status = prover.attempt(statement, options.timeout).status
        seconds.append(time.process_time() - started)
        if status != "proved":
            missed.append(name)
        if options.each:
            print(f"{name}: {status}, {seconds[-1]:.2f} s", flush=True)
    print(f"proved: {len(seconds) - len(missed)} of {len(seconds)}")
    print(f"not proved: {', '.join(missed) or 'none'}")
    print(f"CPU seconds: {sum(seconds):.1f} in all, median {statistics.median(seconds):.3f}")


if __name__ == "__main__":
    main()
