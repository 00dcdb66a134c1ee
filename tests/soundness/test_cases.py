"""The known unsound proofs and false statements."""

import re
from pathlib import Path

import pytest

import symbound
from symbound.checker import driver
from symbound.checker.steps import Stepper
from symbound.support.errors import InputError

DATA = Path(__file__).parent.parent / "data"

# None where any verdict will do that establishes nothing; a text in brackets for bad input.
UNSOUND = {
    "cancelled_pole": "undefined",
    "chain_turns": "refuted",
    "circular": ["cannot be used in its own proof"],
    "contradiction": "vacuous",
    "integer_division": "refuted",
    "negative_nat": "refuted",
    "recursive_definition": ["a definition cannot use itself"],
    "sign_flip": None,
    "sup_of_sum": "refuted",
    "through_conjecture": "conjecture",
    "unbounded_sup": None,
    "unsplit_delta": "refuted",
}


@pytest.mark.parametrize("path", sorted((DATA / "unsound").glob("*.sb")), ids=lambda p: p.stem)
def test_an_unsound_proof_gets_its_verdict(path, verdicts, monkeypatch):
    expected = UNSOUND[path.stem]
    if isinstance(expected, list):
        with pytest.raises(InputError, match=expected[0]):
            verdicts(path)
    elif expected is None:
        assert verdicts(path)["goal"] in ("failed", "refuted", "undefined")
    else:
        monkeypatch.setattr(driver, "_SECONDS_TO_REFUTE", 60.0)  # it stops at the first witness
        assert verdicts(path)["goal"] == expected


# For each false statement, the true result that it was bent from.
NEAREST = {
    "scale_any_sign": "scale_shift",
    "shift_with_abs": "Rabs, scale_shift",
    "massart_without_2": "massart",
    "contraction_rho_squared": "contraction",
    "union_subadditive": "R_subset",
    "vc_corollary_as_printed": "vc_bound",
    "cosh_constant": "cosh_bound",
    "estimation_without_2": "estimation_error",
    "symmetrization_without_2": "symmetrization",
    "mcdiarmid_dependent": "mcdiarmid",
    "deviation_4m": "gap_bound",
    "deviation_fast_rate": "gap_bound",
    "deviation_without_complexity": "uniform_deviation",
    "generalization_without_complexity": "generalization",
    "logistic_in_nats": "surrogates",
}
PREAMBLE, *FALSE = re.split(r"^conjecture ", (DATA / "false.sb").read_text(), flags=re.MULTILINE)


@pytest.mark.parametrize("block", FALSE, ids=lambda block: block.partition(":")[0])
def test_a_false_statement_does_not_follow_from_its_true_neighbour(block, monkeypatch):
    # A search that fails uses all its fuel, and these would take minutes with the usual amount.
    monkeypatch.setitem(Stepper.attempt.__kwdefaults__, "fuel", 120)
    name = block.partition(":")[0]
    (result,) = symbound.check(f"{PREAMBLE}theorem {block}\n  by {NEAREST[name]}").results
    assert result.status in ("failed", "refuted")
    assert result.errors[0].message.startswith("could not show `")  # the step, not its definedness
