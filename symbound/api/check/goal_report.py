"""`check --goal`: where a proof stands at a line."""

import math
from dataclasses import asdict, dataclass
from typing import Any

from symbound.api.check.goal_view import GoalView, goals_at
from symbound.checker.driver import Checker
from symbound.support.errors import InputError, Place
from symbound.support.process import exclusive
from symbound.syntax.entries import Module
from symbound.syntax.modules import Loader


@dataclass(frozen=True)
class GoalReport:
    """After `cases` or `induction` there is a goal for each case."""

    name: str
    goals: list[GoalView]

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    def __str__(self) -> str:
        return "\n\n".join(map(str, self.goals))


@exclusive()
def goal_at(target: str, *, cache: bool) -> GoalReport:
    file, _, line = target.rpartition(":")
    if not (file and line.isdecimal() and len(line) < 10 and int(line)):
        raise InputError(f"--goal takes FILE:LINE, as in notes.sb:12, not `{target[:100]}`")
    checker = Checker(Loader(keeps_going=True), cache=cache)
    return goal_in(checker, checker.loader.load_path(file), Place(file, int(line)))


def goal_in(checker: Checker, module: Module, place: Place) -> GoalReport:
    """With no column, it is for the last step that starts on the line."""
    lines = module.text.split("\n")
    if place.line > len(lines):
        raise InputError("the file ends before this line", place)
    written = (n for n in range(place.line, 0, -1) if lines[n - 1].strip()[:1] not in ("", "#"))
    line = next(written, 0)  # a blank line or a comment belongs to the block above it
    for entry in reversed([*module.unchecked, *module.entries]):
        if entry.place.line <= line <= entry.place.line + entry.source.count("\n"):
            if entry in module.unchecked:
                raise module.unchecked[entry]
            if entry.kind in ("define", "derive"):
                raise InputError(f"a `{entry.kind}` block has no written proof", place)
            at = (place.line, place.column or math.inf)
            return GoalReport(entry.name, goals_at(checker, entry, at))
    errors = [error for error in module.errors if error.place]
    if errors:  # the line is probably in a block that could not be read
        raise min(errors, key=lambda error: abs((error.place or place).line - line))
    raise InputError("this line is in no result", place)
