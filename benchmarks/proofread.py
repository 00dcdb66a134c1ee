"""How much of real notes is read and proved: python benchmarks/proofread.py FOLDER...

It prints a line for each folder, and then every slip. Read each one, to find the false alarms.
"""

import sys
import time

import symbound


def main(folders: list[str]) -> None:
    for folder in folders:
        start = time.monotonic()
        report = symbound.proofread(folder, cache=False)
        counts, total = report.counts, max(1, len(report.steps))
        shares = {
            "read": total - counts["unread"],
            "follows": counts["follows"],
            "definition": counts["definition"],
            "slip": counts["slip"],
        }
        figures = ", ".join(f"{name} {count / total:.1%}" for name, count in shares.items())
        print(f"{folder}: {total} steps in {time.monotonic() - start:.0f} s; {figures}")
        print(*report.slips, sep="\n")


if __name__ == "__main__":
    main(sys.argv[1:])
