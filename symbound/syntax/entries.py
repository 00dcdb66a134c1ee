"""A loaded file, and its named blocks. Everything costly is worked out when first asked for."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from hashlib import sha256
from pathlib import Path

from symbound.kernel.terms import Symbol, Var
from symbound.support.errors import InputError, Place
from symbound.syntax.elaboration import declarations
from symbound.syntax.elaboration.declarations import Declared, Derivation, Tag
from symbound.syntax.elaboration.scope import GlobalNames, Scope
from symbound.syntax.parsing.blocks import Block, Define, Derive, Fix, ResultBlock
from symbound.syntax.parsing.outline import Section
from symbound.syntax.parsing.proofs import Proof
from symbound.syntax.statements import Statement


class Entry:
    """A definition, a result or a `derive` block. `kind` is the word that opens it."""

    def __init__(self, module: Module, position: int, section: Section) -> None:
        self.module, self.position = module, position
        self.name, self.kind, self.place = section.name, section.word, section.place
        self._section = section

    def __repr__(self) -> str:
        return f"<{self.kind} {self.name}>"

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
        """With the block's variables and `let`s, or a definition's parameters."""
        return self._context.scope

    @property
    def params(self) -> tuple[Var, ...]:
        return self._context.variables

    @cached_property
    def symbol(self) -> Symbol:
        if self.kind != "define" or not isinstance(self.block, Define):
            raise InputError(f"`{self.name}` is not a definition", self.place)
        return declarations.read_definition(self.block, self._context)

    @cached_property
    def statement(self) -> Statement:
        return declarations.read_statement(self._result, self._context)

    @cached_property
    def derivation(self) -> Derivation:
        if self.kind != "derive" or not isinstance(self.block, Derive):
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
        clauses = [Fix(block.params, block.place)] if isinstance(block, Define) else block.clauses
        return declarations.read_context(clauses, Scope(GlobalNames(self.module, self.position)))


class Module:
    """One file. `digest` changes whenever its text, or that of anything it rests on, does."""

    def __init__(
        self,
        name: str,
        path: Path | None,
        text: str,
        sections: Sequence[Section],
        imports: Sequence[Module],
        *,
        is_shipped: bool,
    ) -> None:
        self.name, self.path, self.text, self.is_shipped = name, path, text, is_shipped
        self.imports = tuple(imports)
        digests = "".join(module.digest for module in imports)
        self.digest: str = sha256(f"{digests}\n{text}".encode(errors="surrogatepass")).hexdigest()
        self._sections = sections
        self._own: dict[str, Entry] = {}
        for section in sections:
            if section.word in ("import", "note", "notation"):
                continue
            if first := self._own.get(section.name):
                message = f"the name `{first.name}` is already used, on line {first.place.line}"
                raise InputError(message, section.place)
            self._own[section.name] = Entry(self, len(self._own), section)
        self.entries = tuple(self._own.values())
        self._closure: tuple[Module, ...] = (
            *dict.fromkeys(m for each in imports for m in each.closure()),
            self,
        )

    def __repr__(self) -> str:
        return f"<module {self.name}>"

    @property
    def blocks(self) -> tuple[Block, ...]:
        return tuple(section.block for section in self._sections)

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
        own = self._own.get(name)
        if own and (before is None or own.position < before):
            return own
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
        return [*imported, *self.entries[:before]]

    @cached_property
    def _imported(self) -> dict[str, list[Entry]]:
        by_name: dict[str, list[Entry]] = {}
        for entry in self.visible(before=0):
            by_name.setdefault(entry.name, []).append(entry)
        return by_name
