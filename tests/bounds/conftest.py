import math

import pytest


@pytest.fixture
def value_at():
    """A bound's SymPy expression, evaluated at named values."""
    return lambda bound, **values: float(bound.expr.subs(values))


@pytest.fixture
def vc_text():
    """The VC bound with the confidence term of Theorem 12.8."""
    return """
import learning
derive vc:
  fix X: type, m, d: nat, H: set (X -> real), D: dist (X * real), delta: real
  assume 1 <= d <= m, 0 < delta < 1, nonempty(H), vc_at_most(H, d)
  assume forall h in H, x: X: h(x) in {-1, 1}
  from uniform_deviation(G := losses(zero_one, H))
  over m, d, delta
  using Rad_le, vc_bound
"""


@pytest.fixture
def vc_value():
    return lambda m, d, delta: (
        2 * math.sqrt(2 * d * math.log(math.e * m / d) / m)
        + math.sqrt(math.log(1 / delta) / (2 * m))
    )


@pytest.fixture
def bounded_by():
    """The text of a theorem whose bound is the given formula in m, d, c and delta."""
    return lambda formula: (
        "lemma given:\n  fix m, d: nat, c, delta, gap: real\n"
        f"  assume 1 <= d <= m, c > 0, 0 < delta < 1, gap <= {formula}\n  show gap <= {formula}"
    )
