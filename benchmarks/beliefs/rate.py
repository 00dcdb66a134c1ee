"""How many false statements `verify` refutes, given so many seconds of processor time for each.

python benchmarks/beliefs/rate.py [FILE] [NAME ...] [--seconds 10] [--seed 0] [--total]
"""

import argparse
import time
from pathlib import Path

from symbound.models.sampling.search_space import Fixed
from symbound.models.survey import Survey, SurveyLength
from symbound.support import budget
from symbound.support.process import exclusive, with_room_to_recurse
from symbound.support.status import Status
from symbound.syntax.modules import Loader


@exclusive()  # these are the settings that the command runs with
@with_room_to_recurse
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?", default=Path(__file__).with_name("studied.sb"))
    parser.add_argument("names", nargs="*")
    parser.add_argument("--seconds", type=float, default=10.0)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--total", action="store_true", help="do not say which were missed")
    arguments = parser.parse_intermixed_args()
    budget.monotonic = time.process_time  # so that other work on the machine does not count
    entries = [e for e in Loader().load_path(Path(arguments.file)).entries if e.kind != "define"]
    entries = [e for e in entries if e.name in arguments.names or not arguments.names]
    refuted = 0
    for entry in entries:
        start = time.process_time()
        survey = Survey(entry.statement, Fixed(), arguments.seed)
        totals = survey.run(SurveyLength(arguments.seconds))
        refuted += totals.status is Status.REFUTED
        if not arguments.total:
            spent = time.process_time() - start
            print(f"{totals.status.value:10}{entry.name:40}{spent:5.1f} s{totals.models:7} models")
    print(f"{refuted} of {len(entries)} refuted within {arguments.seconds:g} s each")


if __name__ == "__main__":
    main()
