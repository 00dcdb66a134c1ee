"""A loaded file, its named blocks, and the names that each block can see.

Everything costly is worked out when first asked for.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from pathlib import Path

from symbound.kernel.terms import Symbol, Var
from symbound.support.errors import InputError, Place
from symbound.syntax.elaboration import declarations
from symbound.syntax.elaboration.declarations import Declared, Derivation, Tag
from symbound.syntax.elaboration.local_scope import LocalScope
from symbound.syntax.parsing.blocks import Block, Define, Derive, Fix, ResultBlock
from symbound.syntax.parsing.diagnosis import suggestion
from symbound.syntax.parsing.outline import Section, Unparsed
from symbound.syntax.parsing.proofs import Proof
from symbound.syntax.statements import Statement
from symbound.terms.constructors import BIG_WORDS, BUILT_IN_NAMES

_NOTATION = {
    "E": "E[z ~ D] f(z)",
    "Pr": "Pr[z ~ D](p)",
    "integral": "integral[x in a..b] f(x)",
    "whp": "whp(1 - delta)[z ~ D] p",
} | {word: f"{word}[i in A] f(i)" for word in BIG_WORDS}


class BrokenDependencyError(InputError):
    """A block cannot be read because of an error in another, which is reported in its own place."""

    def __init__(self, subject: str, cause: Place, place: Place | None) -> None:
        is_here = place is not None and place.file == cause.file
        where = f"on line {cause.line}" if is_here else f"at {cause.file}:{cause.line}"
        super().__init__(f"not checked: {subject}, {where}, could not be read", place)


class Entry:
    """A definition, a result or a `derive` block. `kind` is the word that opens it."""

    def __init__(self, module: Module, position: int, section: Section) -> None:
        self.module, self.position = module, position
        self.name, self.kind, self.place = section.name, section.word, section.place
        self._section = section

    def __repr__(self) -> str:
        return f"<{self.kind} {self.name}>"

    @property
    def is_finite_axiom(self) -> bool:
        """Whether it is the one axiom that holds only for finitely supported distributions."""
        return self.kind == "axiom" and self.name == "finite_support"

    @property
    def title(self) -> str | None:
        return self._section.heading[0]

    @property
    def tag_names(self) -> tuple[str, ...]:
        return self._section.heading[1]

    @property
    def source(self) -> str:
        return self._section.source

    @property
    def block(self) -> Define | ResultBlock | Derive:
        block = self._section.block
        assert isinstance(block, Define | ResultBlock | Derive)
        return block

    @property
    def citation(self) -> str | None:
        return self._result.citation if self.kind == "cite" else None

    @property
    def proof(self) -> Proof:
        return self.block.proof if isinstance(self.block, ResultBlock) else ()

    @property
    def scope(self) -> Scope:
        """The scope of its claim: with its variables and `let`s, or a definition's parameters."""
        assert isinstance(self._context.scope, Scope)
        return self._context.scope

    @property
    def params(self) -> tuple[Var, ...]:
        return self._context.variables

    @cached_property
    def symbol(self) -> Symbol:
        if not isinstance(self.block, Define):
            raise InputError(f"`{self.name}` is not a definition", self.place)
        return declarations.read_definition(self.block, self._context)

    @cached_property
    def statement(self) -> Statement:
        return declarations.read_statement(self._result, self._context)

    @cached_property
    def derivation(self) -> Derivation:
        if not isinstance(self.block, Derive):
            raise InputError(f"`{self.name}` is not a `derive` block", self.place)
        return declarations.read_derivation(self.block, self._context)

    @cached_property
    def tags(self) -> tuple[Tag, ...]:
        block = self._section.without_proof
        lines = block.tags if isinstance(block, ResultBlock | Derive) else ()
        return tuple(Tag(line.name, tuple(map(self.scope.term, line.terms))) for line in lines)

    def elaborate(self) -> None:
        """Raise now any error that lies outside the proof."""
        getattr(self, {"define": "symbol", "derive": "derivation"}.get(self.kind, "statement"))
        _ = self.tags

    @property
    def _result(self) -> ResultBlock:
        block = self._section.without_proof
        if not isinstance(block, ResultBlock):
            raise InputError(f"`{self.name}` is a `{self.kind}` block, not a theorem", self.place)
        return block

    @cached_property
    def _context(self) -> Declared:
        block = self._section.without_proof
        assert isinstance(block, Define | ResultBlock | Derive)
        clauses = (
            [Fix(block.params, place=block.place)] if isinstance(block, Define) else block.clauses
        )
        return declarations.read_context(clauses, Scope(GlobalNames(self.module, self.position)))


class Module:
    """One file. `digest` changes whenever its text, or that of anything it rests on, does.

    A block that cannot be read is left out of `entries`, and its error is kept in `errors`. Its
    name stays taken, so that no later block is read with an older meaning of that name.
    """

    def __init__(
        self,
        name: str,
        path: Path | None,
        text: str,
        sections: Sequence[Section | Unparsed],
        imports: Sequence[Module],
        *,
        is_shipped: bool,
    ) -> None:
        self.name, self.path, self.text, self.is_shipped = name, path, text, is_shipped
        self.imports = tuple(imports)
        digests = "".join(module.digest for module in imports)
        self.digest: str = sha256(f"{digests}\n{text}".encode(errors="surrogatepass")).hexdigest()
        self._sections = [each for each in sections if isinstance(each, Section)]
        self._own: dict[str, Entry] = {}
        self.errors: list[InputError] = []
        self.unchecked: dict[Entry, InputError] = {}  # those that depend on a broken block
        self._broken: dict[str, tuple[int, Place]] = {}  # from which position each name is lost
        self._lost_import: Place | None = next(
            filter(None, (m._lost_import for m in imports)), None
        )
        for section in sections:
            if isinstance(section, Unparsed):
                self._lose(section.names, len(self._own), section.place, section.error)
                if section.may_import:
                    self._lost_import = section.error.place or section.place
            elif section.is_entry and (first := self._own.get(section.name)):
                message = f"the name `{first.name}` is already used, on line {first.place.line}"
                error = InputError(message, section.place)
                self._lose([first.name], len(self._own), section.place, error)
            elif section.is_entry:
                self._own[section.name] = Entry(self, len(self._own), section)
        self.entries = tuple(self._own.values())
        self._closure: tuple[Module, ...] = (
            *dict.fromkeys(m for each in imports for m in each.closure()),
            self,
        )

    def __repr__(self) -> str:
        return f"<module {self.name}>"

    def elaborate(self) -> None:
        """Find every error outside the proofs, and set aside the blocks that it spoils."""
        sound = []
        for entry in self.entries:
            try:
                if self._lost_import:  # it may have given any name, even `sqrt`, another meaning
                    raise BrokenDependencyError("an import", self._lost_import, entry.place)
                entry.elaborate()
                sound.append(entry)
            except InputError as error:
                self._lose([entry.name], entry.position + 1, entry.place, error)
                if isinstance(error, BrokenDependencyError):
                    self.unchecked[entry] = error
        self.entries = tuple(sound)

    def _lose(self, names: Iterable[str], position: int, place: Place, error: InputError) -> None:
        if not isinstance(error, BrokenDependencyError):
            self.errors.append(error)
        for name in names:
            if name not in self._broken or position < self._broken[name][0]:
                self._broken[name] = position, place

    def lost_names(self, before: int | None = None) -> list[str]:
        """Those of its own blocks that could not be read, up to its entry number `before`."""
        return sorted(n for n, (at, _) in self._broken.items() if before is None or at <= before)

    def blocks_of(self, word: str) -> tuple[Block, ...]:
        """The blocks that `word` opens, such as "notation", without parsing the others."""
        return tuple(section.block for section in self._sections if section.word == word)

    def closure(self) -> tuple[Module, ...]:
        """Every module that this one rests on, dependencies first, and then itself."""
        return self._closure

    def find(
        self, name: str, *, before: int | None = None, place: Place | None = None
    ) -> Entry | None:
        """What `name` means at the end of this file, or at its entry number `before`."""
        if (lost := self._broken.get(name)) and (before is None or lost[0] <= before):
            raise BrokenDependencyError(f"`{name}`", lost[1], place)
        own = self._own.get(name)
        if own and (before is None or own.position < before):
            return own
        for module in self._closure[:-1]:
            if lost := module._broken.get(name):
                raise BrokenDependencyError(f"`{name}`", lost[1], place)
        found = self._imported.get(name)
        if found is None:
            return None
        candidates = [entry for entry in found if not entry.module.is_shipped] or found[-1:]
        nearest = candidates[-1]
        for other in candidates[:-1]:
            if other.module not in nearest.module.closure():
                where = f"{other.place.file} and {nearest.place.file}"
                raise InputError(f"`{name}` is ambiguous: both {where} declare it", place)
        return nearest

    def visible(self, *, before: int | None = None) -> list[Entry]:
        """The imported entries, hidden or not, and then this file's own."""
        imported = [entry for module in self._closure[:-1] for entry in module.entries]
        return [*imported, *self.above(before)]

    def above(self, before: int | None) -> list[Entry]:
        """This file's own entries, up to the one whose position is `before`."""
        return [entry for entry in self.entries if before is None or entry.position < before]

    @cached_property
    def _imported(self) -> dict[str, list[Entry]]:
        by_name: dict[str, list[Entry]] = {}
        for entry in self.visible(before=0):
            by_name.setdefault(entry.name, []).append(entry)
        return by_name


@dataclass(frozen=True)
class GlobalNames:
    """The entries that one block sees: those before `position` in its module, then the imports."""

    module: Module | None = None
    position: int = 0

    def find(self, name: str, place: Place | None = None) -> Entry | None:
        return self.module.find(name, before=self.position, place=place) if self.module else None

    def definition(self, name: str, place: Place | None = None) -> Symbol | None:
        entry = self.find(name, place)
        return entry.symbol if entry and entry.kind == "define" else None

    def lookup(self, name: str, place: Place) -> Entry:
        if entry := self.find(name, place):
            return entry
        raise self._unknown(name, (other.name for other in self._visible()), place)

    def not_a_term(self, name: str, local_names: Iterable[str], place: Place) -> InputError:
        if self.find(name, place):
            return InputError(f"`{name}` is a result, so it cannot be part of a term", place)
        if name in _NOTATION:
            return InputError(f"`{name}` is written like this: `{_NOTATION[name]}`", place)
        return self._unknown(name, [*local_names, *self.definitions(), *BUILT_IN_NAMES], place)

    def definitions(self) -> list[str]:
        return [entry.name for entry in self._visible() if entry.kind == "define"]

    def _visible(self) -> list[Entry]:
        return self.module.visible(before=self.position) if self.module else []

    def _unknown(self, name: str, known: Iterable[str], place: Place) -> InputError:
        later = self.module._own.get(name) if self.module else None
        if later is None:
            message = f"unknown name `{name}`{suggestion(name, known)}"
        elif later.position > self.position:
            message = f"`{name}` comes later, on line {later.place.line}; move it above this block"
        elif later.kind == "define":
            message = f"a definition cannot use itself, and `{name}` does"
        else:
            message = f"`{name}` cannot be used in its own proof"
        return InputError(message, place)


@dataclass(frozen=True, eq=False)
class Scope(LocalScope):
    """All the names that one place in a file can use: its locals, and the entries above it."""

    names: GlobalNames = GlobalNames()

    def lookup(self, name: str, place: Place) -> Entry:
        return self.names.lookup(name, place)
