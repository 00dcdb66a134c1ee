"""`symbound prove` beside Z3 and SymPy, on the same claims, with the same time for each.

Each tool runs in a process of its own, which is killed if it overruns. Start-up is not timed.
All three on every claim take about fifteen minutes; use --limit or --tools for less.
"""

import argparse
import json
import multiprocessing
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from importlib import import_module
from multiprocessing.connection import Connection
from pathlib import Path

ROOT = Path(__file__).parents[1]
FILES = [ROOT / "tests/data/claims.jsonl", ROOT / "benchmarks/claims/fresh.jsonl"]
TOOLS = ("symbound", "z3", "sympy")
RIGHT = {"true": "proved", "false": "refuted", "undefined": "undefined"}
GRACE = 0.5  # seconds past the limit before a process is killed
WARM_UP = {"vars": {"x": "real"}, "given": ["x > 0"], "claim": "sqrt(x) <= sqrt(x) + exp(x)"}


def decider(tool: str) -> Callable[[dict, float], str]:
    import symbound
    from symbound.syntax.claims import read_claim
    from symbound.syntax.modules import Loader

    other = None if tool == "symbound" else import_module(f"claims.with_{tool}")

    def decide(case: dict, seconds: float) -> str:
        ints = [name for name, sort in case["vars"].items() if sort != "real"]
        given = [f"{name} >= 0" for name in ints if case["vars"][name] == "nat"] + case["given"]
        if other is None:
            return symbound.prove(case["claim"], given, ints=ints, timeout=seconds).status
        return other.decide(read_claim(case["claim"], given, ints, Loader())[0], seconds)

    return decide


def serve(tool: str, seconds: float, connection: Connection) -> None:
    decide = decider(tool)
    decide(WARM_UP, seconds)
    connection.send("ready")
    while True:
        connection.send(decide(connection.recv(), seconds))


def run(tool: str, cases: list[dict], seconds: float) -> Iterator[tuple[str, float]]:
    """The answer to each case, and the time that it took."""
    context, worker = multiprocessing.get_context("spawn"), None
    try:
        for case in cases:
            if worker is None:
                connection, far_end = context.Pipe()
                worker = context.Process(target=serve, args=(tool, seconds, far_end), daemon=True)
                worker.start()
                far_end.close()
                connection.recv()
            started = time.monotonic()
            connection.send(case)
            try:
                answer = connection.recv() if connection.poll(seconds + GRACE) else "killed"
            except EOFError:
                answer = "crashed"
            yield answer, time.monotonic() - started
            if answer in ("killed", "crashed"):
                worker.kill()
                worker = worker.join()
    finally:
        if worker is not None:
            worker.kill()


def group(case: dict) -> str:
    has_tier = case["truth"] == "true" and "tier" in case
    return f"true, tier {case['tier']}" if has_tier else case["truth"]


def is_wrong(case: dict, answer: str) -> bool:
    """A tool that knows nothing of domains is not blamed for its answer to an undefined claim."""
    definite = answer in (*RIGHT.values(), "vacuous")
    return definite and answer != RIGHT[case["truth"]] and case["truth"] != "undefined"


def print_table(cases: list[dict], results: dict[str, list[tuple[str, float]]]) -> None:
    def row(label: str, total: object, cell: Callable[[list], object]) -> None:
        cells = [cell(list(zip(cases, found, strict=True))) for found in results.values()]
        print("| " + " | ".join(map(str, [label, total, *cells])) + " |")

    print(f"| claims | number | {' | '.join(results)} |\n|---|{'---:|' * (len(results) + 1)}")
    for name in sorted({group(case) for case in cases}, key=lambda g: (g[:4] != "true", g)):
        row(
            f"{name}: {RIGHT[name.split(',')[0]].replace('undefined', 'named')}",
            sum(group(case) == name for case in cases),
            lambda rows, name=name: sum(
                group(c) == name and answer == RIGHT[c["truth"]] for c, (answer, _) in rows
            ),
        )
    row("wrong verdicts", "", lambda rows: sum(is_wrong(c, answer) for c, (answer, _) in rows))
    row(
        "undefined, but proved or refuted",
        "",
        lambda rows: sum(
            c["truth"] == "undefined" and a in ("proved", "refuted") for c, (a, _) in rows
        ),
    )
    row("killed or crashed", "", lambda rows: sum(a in ("killed", "crashed") for _, (a, _) in rows))
    row("median seconds", "", lambda rows: f"{statistics.median(t for _, (_, t) in rows):.2f}")
    row("longest seconds", "", lambda rows: f"{max(t for _, (_, t) in rows):.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, default=FILES, help="claims as JSON lines")
    parser.add_argument("--timeout", type=float, default=3.0, help="seconds for each claim")
    parser.add_argument("--limit", type=int, help="use this many of each file, evenly spread")
    parser.add_argument("--tools", nargs="+", choices=TOOLS, default=TOOLS)
    parser.add_argument(
        "--misses", action="store_true", help="list what a tool gets wrong or misses"
    )
    options = parser.parse_args()
    for path in options.files:
        cases = [json.loads(line) for line in path.read_text().splitlines()]
        count = min(options.limit or len(cases), len(cases))
        cases = [cases[k * len(cases) // count] for k in range(count)]
        results = {tool: list(run(tool, cases, options.timeout)) for tool in options.tools}
        print(f"{path.name}, {options.timeout:g} s a claim\n")
        print_table(cases, results)
        print(flush=True)
        for tool, found in results.items() if options.misses else ():
            for case, (answer, seconds) in zip(cases, found, strict=True):
                if answer != RIGHT[case["truth"]]:
                    print(f"{tool}: {case['id']}: {answer}, {seconds:.2f} s", file=sys.stderr)


if __name__ == "__main__":
    main()
