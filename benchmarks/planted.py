"""How many planted slips `proofread` catches: python benchmarks/planted.py FOLDER...

Each step of the notes that follows gets one seeded edit, in the LaTeX of a copy. An edit after
which the step still follows is not counted. Some of the others leave it true, and count as misses.
A slip is caught if it is reported at that step, or at the next one of its chain.

With `--sample N`, only a seeded N steps of each folder are judged. `--plant all` also plants in
those that need a fact, and `--plant none` only judges the untouched text. Its slips, and the
misprints of all its steps, are printed: read them, to find the false alarms.
"""

import argparse
import random
import re
import shutil
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from symbound.api.proofread import DEFAULT_STEP_TIMEOUT, Documents, read_documents
from symbound.checker.proofreading.faults.misprints import misprints
from symbound.checker.proofreading.proofreader import Proofreader
from symbound.readers.tex.documents.step_claims import DocumentStep
from symbound.support import budget
from symbound.support.errors import Place
from symbound.support.status import StepStatus

GREEK = r"\\(alpha|beta|gamma|eta|lambda|sigma|epsilon|delta|mu)(?![a-z_^])"
# For each kind of slip, what it finds at a symbol of the right side, and what it leaves there.
KINDS = {
    "constant": [(r"(?<![\d_^])(?<![_^]\{)(?<![a-z][+-])2(?!\d)", "4"), (r"(?<=c\{)1(?=\})", "2")],
    "sign": [(r"\+(?!1\})", "-"), (r"-(?!1\})", "+")],
    "square": [(r"\^(2|\{2\})", "")],
    "root": [(r"\\sqrt(?=\{)", "")],
    "factor": [(rf"(?<![_^{{(]){GREEK}(?= ?[\\a-z(])", ""), (r"\\frac\{1\}\{\w+\}(?= ?[\\(])", "")],
    "index": [(r"_([tks])", r"_{\1+1}"), (r"_\{([tks]) ?[+-] ?1\}", r"_\1")],
    "letter": [(r"(?<![_^{])x", "y"), (r"(?<![_^{])[yz]", "x"), (r"(?<![_^{])u", "v")],
}  # fmt: skip
DIRECTIONS = [(r"\\le(q?)(?![a-z])", r"\\ge\1"), (r"\\ge(q?)(?![a-z])", r"\\le\1")]
HOSTS = {
    "none": [],
    "follows": [StepStatus.FOLLOWS],
    "all": [StepStatus.FOLLOWS, StepStatus.NEEDS],
}


@dataclass(frozen=True)
class Planting:
    step: int
    kind: str
    place: Place
    line: str  # as it is afterwards


def planting(number: int, step: DocumentStep, texts: dict[str, str]) -> Planting | None:
    relation = step.written.relation.place
    lines, options = texts[relation.file].split("\n"), dict[str, list[Planting]]()
    for kind, rules in (KINDS | {"direction": DIRECTIONS}).items():
        places = [relation] if kind == "direction" else [t.place for t in step.written.right]
        for place in (place for place in places if place.file == relation.file):
            line = lines[place.line - 1]
            for pattern, new in rules:
                if found := re.compile(pattern).match(line, place.column - 1):
                    changed = line[: found.start()] + found.expand(new) + line[found.end() :]
                    options.setdefault(kind, []).append(Planting(number, kind, place, changed))
    pick = random.Random(f"{Path(relation.file).name} {relation.line} {relation.column}")
    return pick.choice(options[pick.choice(sorted(options))]) if options else None


def rounds(steps: Sequence[DocumentStep], plantings: list[Planting]) -> Iterator[list[Planting]]:
    """Share them out, so that no copy has two in a chain or on a line."""
    while plantings:
        taken: list[Planting] = []
        for each in plantings:
            between = steps[taken[-1].step + 1 : each.step + 1] if taken else steps[:1]
            is_apart = not taken or taken[-1].place.line != each.place.line
            taken += [each] * (is_apart and any(step.written.opens_chain for step in between))
        yield taken
        plantings = [each for each in plantings if each not in taken]


def planted_copies(
    folder: Path, following: Sequence[int]
) -> Iterator[tuple[list[Planting], Documents]]:
    """Yield each copy, after what was planted in it. It alters `folder`."""
    original = read_documents([folder])
    steps, texts = list(original.steps.values()), original.texts
    plantings = [each for k in following if (each := planting(k, steps[k], texts))]
    for taken in rounds(steps, plantings):
        lines = {file: text.split("\n") for file, text in texts.items()}
        for each in taken:
            lines[each.place.file][each.place.line - 1] = each.line
        for file in lines:
            Path(file).write_text("\n".join(lines[file]), encoding="utf-8")
        copy = read_documents([folder])
        assert len(copy.steps) == len(steps)
        yield taken, copy


def proofreader(documents: Documents) -> Proofreader:
    steps = list(documents.steps.values())
    mistyped = misprints(steps, documents.usage)
    return Proofreader(steps, documents.texts, DEFAULT_STEP_TIMEOUT, False, mistyped)


def untouched(folder: Path, size: int | None, seed: int) -> dict[int, StepStatus]:
    original = read_documents([folder])
    steps, statuses, decide = list(original.steps.values()), {}, proofreader(original)
    count = min(size or len(steps), len(steps))
    for k in sorted(random.Random(seed).sample(range(len(steps)), count)):
        finding = decide(k)[0]
        statuses[k] = finding.status
        if finding.status is StepStatus.SLIP:
            print(steps[k].written.relation.place, finding.message, finding.fix, flush=True)
    for k, misprint in misprints(steps, original.usage).items():
        if not misprint.is_faint:
            print("misprint:", steps[k].written.relation.place, misprint.reason)
    return statuses


def main(folders: list[str], size: int | None, seed: int, hosts: Sequence[StepStatus]) -> None:
    budget.monotonic = time.process_time  # so that a busy machine gives the same figures
    totals, caught = Counter[str](), Counter[str]()
    for source in folders:
        with TemporaryDirectory() as scratch:
            folder = Path(shutil.copytree(source, Path(scratch, "notes")))
            start, statuses = time.process_time(), untouched(folder, size, seed)
            counts = dict(Counter(map(str, statuses.values())))
            print(source, counts, f"{time.process_time() - start:.0f} CPU seconds", flush=True)
            chosen = [k for k, status in statuses.items() if status in hosts]
            for taken, copy in planted_copies(folder, chosen) if chosen else ():
                decide, steps = proofreader(copy), list(copy.steps.values())
                for each in taken:
                    found, after = [decide(each.step)[0].status], each.step + 1
                    if after < len(steps) and not steps[after].written.opens_chain:
                        found += [decide(after)[0].status] if found != [StepStatus.SLIP] else []
                    print(each.place, each.kind, *found, flush=True)
                    is_counted, group = found[0] is not StepStatus.FOLLOWS, statuses[each.step]
                    totals[f"{group}, {each.kind}"] += is_counted
                    caught[f"{group}, {each.kind}"] += is_counted and StepStatus.SLIP in found
    for kind in sorted(totals):
        print(f"{kind}: {caught[kind]} of {totals[kind]} caught")
    print(f"in all: {caught.total()} of {totals.total()}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("folders", nargs="+")
    parser.add_argument("--sample", type=int, metavar="N")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--plant", choices=HOSTS, default="follows")
    options = parser.parse_args()
    main(options.folders, options.sample, options.seed, HOSTS[options.plant])
