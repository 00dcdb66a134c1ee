"""What a document holds, in which order, and what each of its items is called."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from symbound.syntax.hiding import Hiding
from symbound.syntax.modules import Entry, Module
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.blocks import Note
from symbound.syntax.parsing.proofs import parts_of

WORDS = (
    "Theorem", "Lemma", "Corollary", "Proposition", "Conjecture", "Axiom", "Definition", "Exercise"
)  # fmt: skip
_WORD_OF_KIND = {"define": "Definition", "derive": "Corollary", "cite": "Theorem"}
_NUMBER = r"[A-Z]?\.?[0-9]{1,4}(?:\.[0-9]{1,4}){0,3}[a-z]?"
_NUMBERED = re.compile(
    rf"({'|'.join(WORDS)})s? ({_NUMBER}(?: ?\([0-9a-z]{{1,3}}\))?)"
    r"(?:[,:.]? +(.*))?",
    re.DOTALL,
)


@dataclass(frozen=True)
class Label:
    """The parts of a heading such as "Lemma 2.3 (Massart)". Only a title gives a number."""

    word: str
    number: str
    remark: str


@dataclass(frozen=True)
class Chapter:
    title: str
    contents: Sequence[Entry | Note]


def label_of(entry: Entry) -> Label:
    title = (entry.title or "").strip()
    match = _NUMBERED.fullmatch(title)
    if match and (match[1] == "Definition") == (entry.kind == "define"):
        remark = re.sub(rf"^(?={_NUMBER}(,|$))", "also ", match[3] or "")
        return Label(match[1], match[2], re.sub(r"^\(([^()]*)\)$", r"\1", remark))
    return Label(_WORD_OF_KIND.get(entry.kind, entry.kind.capitalize()), "", title)


def chapters(targets: Sequence[tuple[Module, Sequence[Entry] | None]]) -> list[Chapter]:
    """Order the targets into chapters. A target whose entries are None is a whole file.

    Each file follows those that it imports. Single results come last, with their definitions.
    """
    files = {module: None for module, entries in targets if entries is None}
    # A file that gathers the others, as the library's does, has them in reading order.
    largest_first = sorted(files, key=lambda module: -len(module.closure()))
    gathering = [module for module in largest_first if not module.entries]
    ordered = dict.fromkeys(
        m for each in (*gathering, *files) for m in each.closure() if m in files
    )
    found = [Chapter(_title(module), _contents(module)) for module in ordered]
    singles: dict[Entry, None] = {}
    for _, entries in targets:
        for entry in entries or ():
            _add_with_definitions(entry, singles)
    found.append(Chapter("Results", [entry for entry in singles if entry.module not in files]))
    return [chapter for chapter in found if chapter.contents]


def with_hiding_definitions(
    outline: Sequence[Chapter], hidden: Mapping[Entry, Sequence[Hiding]]
) -> list[Chapter]:
    """Print each definition that hides a known name, and those that lead to it, before its use."""
    present = {each for chapter in outline for each in chapter.contents if isinstance(each, Entry)}

    def needed(each: Entry | Note) -> Iterator[Entry | Note]:
        wanted: dict[Entry, None] = {}
        for hiding in hidden.get(each, ()) if isinstance(each, Entry) else ():
            for definition in filter(None, (hiding.definition, *reversed(hiding.through))):
                wanted[definition] = None
        yield from (definition for definition in wanted if definition not in present)
        present.update(wanted)
        yield each

    return [Chapter(c.title, [x for each in c.contents for x in needed(each)]) for c in outline]


def _title(module: Module) -> str:
    words = re.sub(r"[_.]+", " ", module.name).strip("<> ")
    words = re.sub(r"(?<=[a-z])(?=[0-9])", " ", words)
    return words.upper() if len(words) <= 2 else words[:1].upper() + words[1:]


def _contents(module: Module) -> list[Entry | Note]:
    notes = [block for block in module.blocks_of("note") if isinstance(block, Note)]
    both: list[Entry | Note] = [*module.entries, *notes]
    return sorted(both, key=lambda each: (each.place.line, each.place.column))


def _add_with_definitions(entry: Entry, found: dict[Entry, None]) -> None:
    if entry not in found:
        for definition in _definitions_in(entry):
            _add_with_definitions(definition, found)
        found[entry] = None


def _definitions_in(entry: Entry) -> Iterator[Entry]:
    nodes = list(tree.walk(*(p for p in parts_of(entry.block) if isinstance(p, tree.Node))))
    bound = {name for n in nodes if isinstance(n, tree.Binding | tree.Draw) for name in n.names}
    bound |= set(entry.scope.locals)
    for node in nodes:
        if isinstance(node, tree.Name) and node.name not in bound:
            used = entry.module.find(node.name, before=entry.position)
            if used and used.kind == "define":
                yield used
