"""Which `notation` blocks are in force, and how a block's names are therefore printed."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cache

from symbound.render.formulas import names
from symbound.render.formulas.fragment import Fragment, Size
from symbound.render.formulas.templates import Template
from symbound.support.errors import InputError
from symbound.syntax.modules import Entry, Loader, Module, library_folder
from symbound.syntax.parsing import blocks, tree
from symbound.syntax.parsing.diagnosis import suggestion
from symbound.terms.constructors import BUILT_IN_NAMES


@dataclass(frozen=True)
class _Rule:
    template: Template
    is_shipped: bool


class NotationInForce:
    """The library's blocks, then those of `modules` and their imports; a later one wins.

    The blocks of the `styles` win over those that name no style.
    """

    def __init__(self, modules: Iterable[Module] = (), styles: Sequence[str] = ()) -> None:
        shipped = Loader().load_path(library_folder() / "notation.sb")
        sources = dict.fromkeys([shipped, *(m for each in modules for m in each.closure())])
        found = [
            (block, _Rule(Template(block), module.is_shipped))
            for module in sources
            for block in module.blocks_of("notation")
            if isinstance(block, blocks.Notation)
        ]
        self.styles = sorted({block.style for block, _ in found if block.style})
        own = [e for m in sources if not m.is_shipped for e in m.entries if e.kind == "define"]
        noted = {block.name for block, rule in found if rule.is_shipped}
        self.own_names = {e.name for e in own if not (e.name in noted and _is_library_copy(e))}
        self.rules: dict[str, list[_Rule]] = defaultdict(list)  # the strongest first
        order = [None, *styles]
        chosen = [(block, rule) for block, rule in found if block.style in order]
        chosen.sort(key=lambda pair: (not pair[1].is_shipped, order.index(pair[0].style)))
        for block, rule in chosen:
            self.rules[block.name].insert(0, rule)


def _is_for_a_definition(name: str, rule: _Rule) -> bool:
    """Whether a rule is meant for a definition, and so not for a variable of the same name."""
    return bool(rule.template.params) or Loader().library().find(name) is not None


def _is_library_copy(entry: Entry) -> bool:
    """Whether a user's definition repeats the library's, and so may keep its notation."""
    original = Loader().library().find(entry.name)
    match entry.block, original and original.block:
        case blocks.Define() as ours, blocks.Define() as theirs:
            return (ours.params, ours.body) == (theirs.params, theirs.body)
    return False


def check_styles(styles: Iterable[str], known: Collection[str]) -> None:
    for style in styles:
        if style not in known:
            advice = suggestion(style, known) or f"; there are {', '.join(sorted(known))}"
            raise InputError(f"`{style[:100]}` is neither a notation style nor a file{advice}")


@cache
def default_notation() -> NotationInForce:
    return NotationInForce()


class Symbols:
    """Chooses how the names of one block are printed. `nodes` are the block's expressions.

    Nothing may be lost in print: a template leaves out an argument only if the reader can tell
    which it is, and two names that would look alike are spelt out.
    """

    def __init__(
        self, notation: NotationInForce, nodes: Iterable[tree.Node], declared: Collection[str] = ()
    ) -> None:
        self._notation, self._declared = notation, declared
        every = list(tree.walk(*nodes))
        self.locals = {*declared, *(name for node in every for name in tree.bound_by(node))}
        self._passed: dict[tuple[str, int], list[tree.Expr]] = defaultdict(list)
        for node in every:
            if isinstance(node, tree.Apply) and isinstance(node.function, tree.Name):
                for position, argument in enumerate(node.arguments):
                    self._passed[node.function.name, position].append(argument)
        self._spelt_out: set[str] = set()
        self._spelt_out = self._lookalikes(every)

    def is_built_in(self, name: str) -> bool:
        return name in BUILT_IN_NAMES and not self.is_hidden(name)

    def is_hidden(self, name: str) -> bool:
        """Whether the user has given the name a meaning of their own."""
        return name in self.locals or name in self._notation.own_names

    def sort(self, written: tree.SortExpr) -> tree.SortExpr:
        """A sort with the built-in `mat` told apart from a type of that name."""
        if written.name == "mat" and not self.is_hidden("mat"):
            return names.MATRIX
        return tree.SortExpr(written.name, tuple(map(self.sort, written.args)))

    def name(self, name: str, *, is_applied: bool = False) -> Fragment:
        if name in self._spelt_out:
            return names.spelt_out(name)
        for template in self._templates(name):
            if not template.params:
                return template.fill(lambda position, size: Fragment(""), Size.INLINE)
        is_defined = (is_applied or name in self._notation.own_names) and name not in self.locals
        return names.symbol(name, "mathrm" if is_defined else "mathit")

    def template(self, name: str, arguments: Sequence[tree.Expr]) -> Template | None:
        """Find the strongest template that fits these arguments, or the first few of them."""
        for template in self._templates(name):
            if 0 < len(template.params) <= len(arguments) and all(
                arguments[position] == self._understood(name, position, template.params[position])
                for position in template.omitted
            ):
                return template
        return None

    def completed(self, name: str, arguments: Sequence[tree.Expr]) -> tree.Expr | None:
        """Write a call that lacks its last arguments as a `fun`, if a template then fits it."""
        given = list(tree.walk(*arguments))
        for template in self._templates(name):
            missing = template.params[len(arguments) :]
            whole = (*arguments, *map(tree.Name, missing))
            is_fresh = all(tree.Name(each) not in given for each in missing)
            if missing and is_fresh and self.template(name, whole):
                return tree.Binder("fun", (tree.Binding(missing),), tree.call(name, *whole))
        return None

    def has_notation(self, name: str) -> bool:
        return any(not template.params for template in self._templates(name))

    def _templates(self, name: str) -> list[Template]:
        return [
            rule.template
            for rule in self._notation.rules.get(name, ())
            if not (rule.is_shipped and name in self._notation.own_names)
            and not (rule.is_shipped and name in self.locals and _is_for_a_definition(name, rule))
        ]

    def _understood(self, name: str, position: int, parameter: str) -> tree.Name:
        """The argument that a template may leave out here.

        That is the block's one variable in this position, or else one named like the parameter.
        """
        first, *others = self._passed.get((name, position)) or [tree.Name(parameter)]
        is_variable = isinstance(first, tree.Name) and first.name in self._declared
        if isinstance(first, tree.Name) and is_variable and all(o == first for o in others):
            return first
        return tree.Name(parameter)

    def _lookalikes(self, every: Sequence[tree.Node]) -> set[str]:
        used = self.locals | {node.name for node in every if isinstance(node, tree.Name)}
        indexed = {
            self.name(node.sequence.name).tex
            for node in every
            if isinstance(node, tree.Index) and isinstance(node.sequence, tree.Name)
        }
        seen: set[str] = set()
        clashing = set()
        for name in sorted(used, key=lambda name: (len(name), name)):
            tex = self.name(name).tex
            if tex in seen or ("_{" in tex and tex.partition("_{")[0] in indexed):
                clashing.add(name)
            seen.add(tex)
        return clashing
