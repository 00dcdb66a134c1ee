"""Every verdict that a command can give. Each is a `str`, so users compare it with plain text."""

from enum import StrEnum, auto


class Status(StrEnum):
    PROVED = auto()
    AXIOM = auto()
    CITED = auto()  # it is a citation, or rests on one
    CONJECTURE = auto()  # likewise
    FAILED = auto()  # a written proof was not accepted; the statement may still be true
    UNKNOWN = auto()  # neither a proof nor a counterexample was found
    VACUOUS = auto()  # the assumptions contradict each other
    REFUTED = auto()
    UNDEFINED = auto()
    HELD = auto()  # on every model that was tried
    SUSPECT = auto()  # it seemed to fail on a model, but that could not be confirmed
    UNTESTED = auto()
    ERROR = auto()  # a line of a batch could not be read
    MISSING = auto()  # a submission has no answer to an exercise
    CHANGED = auto()  # or its answer states something else

    __repr__ = str.__repr__


ESTABLISHED = (Status.PROVED, Status.AXIOM, Status.CITED)


class StepStatus(StrEnum):
    """What `proofread` says of a step."""

    FOLLOWS = "follows"
    SLIP = "slip"
    NEEDS = "needs"
    DEFINITION = "definition"
    UNREAD = "unread"
