"""Compiling the constants that bind a variable: quantifiers, sums, suprema, sequences, sets."""

from symbound.models.evaluation.loops import (
    forall_exists,
    sequence_builders,
    set_builders,
    sums_and_means,
    suprema,
)

RULES = (
    forall_exists.RULES
    | sums_and_means.RULES
    | suprema.RULES
    | sequence_builders.RULES
    | set_builders.RULES
)
