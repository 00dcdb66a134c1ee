"""What an edit and a first run cost, and how soon the editor's server answers.

A unit is the time to start Python and import SymPy. Commands are timed by the processor, workers
included, and the server on the wall clock.
"""

import asyncio
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from lsprotocol import types as lsp
from pygls.lsp.client import LanguageClient

ROOT = Path(__file__).resolve().parent.parent
EXERCISES = (ROOT / "tests/data/exercises.sb").read_text().split("\nexercise ")
WRONG = (
    "\nlemma wrong:\n  fix m: nat, a: vec\n  show sum[i in 1..m] a[i] <= sum[i in 1..m] a[i]^2\n"
)
EDITED = """
lemma edited:
  fix Z: type, m: nat, D: dist Z, g: Z -> real, delta: real
  assume m >= 1, 0 < delta < 1, forall z: Z: 0 <= g(z) <= 1
  show whp(1 - delta)[S ~ D^m] Lhat(m, S, g) <= L(D, g) + 99 * sqrt(ln(1/delta) / m)
  have tail: whp(1 - delta)[S ~ D^m] Lhat(m, S, g) - L(D, g) <= sqrt(ln(1/delta) / (2*m))
    by hoeffding
  have sqrt(ln(1/delta) / (2*m)) <= {factor} * sqrt(ln(1/delta) / m)
  by tail
"""


def notes(factor: object = 1, comment: str = "") -> str:
    """Fifty lemmas. One is wrong, and the one that is edited is in the middle."""
    first, second = ("\nexercise ".join(part) for part in (EXERCISES[:25], ["", *EXERCISES[25:49]]))
    return f"# {comment}\n{first}{WRONG}{EDITED.format(factor=factor)}{second}"


def seconds(*arguments: str, cache: Path) -> float:
    environment = os.environ | {"SYMBOUND_CACHE": str(cache)}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    before = os.times()
    done = subprocess.run([sys.executable, *arguments], env=environment, capture_output=True)
    if done.returncode > 1 or done.stderr:
        raise SystemExit(done.stderr.decode())
    return sum(os.times()[2:4]) - sum(before[2:4])


async def answer_times(file: Path, cache: Path) -> dict[str, float]:
    """The median seconds from an edit to the first diagnostics that reflect it."""
    client, heard = LanguageClient("benchmark", "1"), asyncio.Queue()

    @client.feature(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
    def hear(params: lsp.PublishDiagnosticsParams) -> None:
        heard.put_nowait(params)

    async def until(version: int, problems: int) -> None:
        while True:
            found = await heard.get()
            lines = {each.range.start.line for each in found.diagnostics}
            if (found.version, len(lines)) == (version, problems):
                return

    environment = os.environ | {"SYMBOUND_CACHE": str(cache)}
    await client.start_io(sys.executable, "-m", "symbound", "lsp", env=environment)
    await client.initialize_async(lsp.InitializeParams(lsp.ClientCapabilities()))
    item = lsp.TextDocumentItem(file.as_uri(), "symbound", 0, notes())
    client.text_document_did_open(lsp.DidOpenTextDocumentParams(item))
    await until(0, 1)
    times: dict[str, list[float]] = {"a step made false": [], "a step put right": []}
    for version in range(1, 17):
        is_false, began = version % 2, time.perf_counter()
        text = notes(f"1/{version + 2}" if is_false else version + 20)
        client.text_document_did_change(
            lsp.DidChangeTextDocumentParams(
                lsp.VersionedTextDocumentIdentifier(version, item.uri),
                [lsp.TextDocumentContentChangeWholeDocument(text)],
            )
        )
        await until(version, 1 + is_false)
        times[list(times)[1 - is_false]].append(time.perf_counter() - began)
        await asyncio.sleep(1)
    await client.shutdown_async(None)
    client.exit(None)
    await client.stop()
    return {edit: statistics.median(each[1:]) for edit, each in times.items()}


def main(folder: Path) -> None:
    cache, file = folder / "cache", folder / "notes.sb"

    def symbound(*arguments: str, cache: Path = cache) -> float:
        return seconds("-m", "symbound", *arguments, cache=cache)

    def check(text: str) -> float:
        file.write_text(text)
        return symbound("check", str(file))

    def first_run(*arguments: str) -> float:
        return min(symbound(*arguments, cache=Path(tempfile.mkdtemp(dir=folder))) for _ in range(3))

    unit = statistics.median(seconds("-c", "import sympy", cache=cache) for _ in range(7))
    print(f"One unit is {unit:.2f} s.\n\n| task | units |\n|---|---:|")
    tasks = {
        "empty cache: `derive svm`": lambda: first_run("derive", "svm"),
        "empty cache: `latex erm_excess`": lambda: first_run("latex", "erm_excess"),
        "empty cache: `check examples/erm.sb`": lambda: first_run(
            "check", f"{ROOT}/examples/erm.sb"
        ),
        "50 lemmas, one of them wrong: the first check": lambda: check(notes()),
        "after a changed comment": lambda: min(check(notes(comment="x" * k)) for k in (1, 2, 3)),
        "after an edit to one proof, with that proof": lambda: min(
            map(check, map(notes, (2, 3, 4)))
        ),
    }
    for label, task in tasks.items():
        print(f"| {label} | {task() / unit:.1f} |", flush=True)
    print("\n| edit in that file | seconds until the server answers |\n|---|---:|")
    for edit, taken in asyncio.run(answer_times(file, cache)).items():
        print(f"| {edit} | {taken:.2f} |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
