"""Inequalities between real functions."""

from symbound.kernel.rules import Theorem
from symbound.kernel.terms import Term
from symbound.tactics import ground
from symbound.tactics.context import Context


def prove(context: Context, goal: Term) -> Theorem | None:
    return ground.solve(context, goal)
