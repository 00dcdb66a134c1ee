"""Compiling the constants that bind a variable: quantifiers, sums, suprema, sequences, sets."""

from symbound.models.evaluation.loops import (
    logical,
    sequence_builders,
    set_builders,
    sums_and_means,
    suprema,
)

RULES = (
    logical.RULES
    | sums_and_means.RULES
    | suprema.RULES
    | sequence_builders.RULES
    | set_builders.RULES
)
