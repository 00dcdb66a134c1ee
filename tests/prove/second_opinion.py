"""Claims evaluated with mpmath, straight from their syntax: no term, no Arb and no kernel."""

import json
import operator
from fractions import Fraction
from pathlib import Path

import mpmath

from symbound.syntax.parsing import tree
from symbound.syntax.parsing.parser import parse_expression

ROOT = Path(__file__).parents[2]
mp = mpmath.mp.clone()
mp.dps = 120
NOISE = mp.mpf(10) ** -100
RELATIONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "!=": operator.ne,
}


class Hole(Exception):
    pass


def cases(path, *truths):
    found = [json.loads(line) for line in (ROOT / path).read_text().splitlines()]
    return [case for case in found if case["truth"] in truths]


def outcome(claim, given, values):
    """ "outside" the assumptions, or else "true", "false" or "undefined"."""
    point = {name: number(Fraction(value)) for name, value in values.items()}
    try:
        if not all(evaluate(parse_expression(each), point) for each in given):
            return "outside"
        return "true" if evaluate(parse_expression(claim), point) else "false"
    except Hole:
        return "undefined"


def number(value):
    return mp.mpf(value.numerator) / value.denominator


def minus(a, b):
    """The difference, which is 0 if the two agree to a hundred digits."""
    return a - b if abs(a - b) > NOISE * (abs(a) + abs(b)) else mp.zero


def within(condition, compute):
    if not condition:
        raise Hole
    return compute()


def power(x, y):
    whole = y == mp.floor(y)
    return within(x > 0 or (whole and (y >= 0 or x != 0)) or (x == 0 and y > 0), lambda: x**y)


def floor(x):
    return mp.nint(x) if minus(x, mp.nint(x)) == 0 else mp.floor(x)


OPERATIONS = {
    "+": lambda a, b: minus(a, -b),
    "-": minus,
    "*": operator.mul,
    "/": lambda a, b: within(b != 0, lambda: a / b),
    "^": power,
    "sqrt": lambda x: within(x >= 0, lambda: mp.sqrt(x)),
    "ln": lambda x: within(x > 0, lambda: mp.log(x) if minus(x, 1) else mp.zero),
    "factorial": lambda n: within(n >= 0, lambda: mp.factorial(n)),
    "binomial": lambda n, k: within(min(n, k) >= 0, lambda: mp.binomial(n, k) * (k <= n)),
    "floor": floor,
    "ceil": lambda x: -floor(-x),
    "abs": abs,
    "min": min,
    "max": max,
} | {name: getattr(mp, name) for name in ("exp", "cosh", "sinh", "tanh")}


def evaluate(node, point):
    match node:
        case tree.Numeral():
            return number(node.value)
        case tree.Name(name):
            return point[name] if name in point else +getattr(mp, name)
        case tree.Unary("-", operand):
            return -evaluate(operand, point)
        case tree.Binary("and", left, right):
            return evaluate(left, point) and evaluate(right, point)
        case tree.Binary(name, left, right):
            return OPERATIONS[name](evaluate(left, point), evaluate(right, point))
        case tree.Apply(tree.Name(name), arguments):
            return OPERATIONS[name](*(evaluate(each, point) for each in arguments))
        case tree.Chain(operands, relations):
            values = [evaluate(each, point) for each in operands]
            links = zip(relations, values, values[1:], strict=False)
            return all(RELATIONS[relation](minus(a, b), 0) for relation, a, b in links)
    raise NotImplementedError(node)


def random_point(random, sorts):
    """Small and large values, of both signs, and often in (0, 1)."""

    def value(sort):
        if sort == "int":
            return random.choice([random.randint(-2, 6), int(10 ** random.uniform(0, 6))])
        size = Fraction(f"{10 ** random.uniform(-3, 3):.3g}")
        unit, small = Fraction(random.randint(0, 1000), 1000), Fraction(random.randint(-4, 4), 2)
        return random.choice([size, size, -size, unit, unit, small])

    return {name: value(sort) for name, sort in sorts.items()}
