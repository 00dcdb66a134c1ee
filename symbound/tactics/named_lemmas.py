"""Every lemma that Python asks for by name, under the library file that has it.

Prefer a tag: lemmas.py says how. To ask for a name that is not listed here is an error, and a test
holds this list against `proofs/`. Those that the records in `terms/` name are listed there.
"""

from dataclasses import astuple

from symbound.terms.binders import BIG_OPERATORS, END_LAWS
from symbound.terms.functions import FUNCTIONS

_LISTS = {
    "axioms": """
        E_const E_linear E_scale E_swap abs_def d_mono exp_add factorial_def finite_support in_image
        ind_def int_induction integrable_const integrable_linear max_def min_def pow_real sqrt_def
        subset_def sup_values""",
    "sets": """
        filter_cong finite_induction forall_image image_cong image_image int_induction_from set_eq
        tabulate_cong""",
    "reals": """
        abs_le_scaled abs_sq binomial_zero exp_add_half_ln exp_add_ln exp_inv exp_mono exp_mul
        exp_pos exp_sign exp_sub_ln exp_zero factorial_pos ind_sq le_min_scaled ln_div ln_exp
        ln_mono ln_mul ln_one ln_order ln_pow ln_sqrt max_le_scaled pow_step pow_zero sqrt_inv
        sqrt_mono sqrt_nonneg sqrt_of_sq sqrt_sq""",
    "sums": """
        le_sum_abs neg_sum_abs_le sum_const sum_except sum_last sum_linear sum_nonneg sum_pos
        sum_swap""",
    "ranges": "prod_reindex sum_reindex sum_split",
    "suprema": "le_inf le_sup sup_affine sup_const sup_le sup_le_scaled",
    "expectation": """
        E_between E_mono E_nonneg_ae E_pos E_sum Pr_at_most_one Pr_both_certain Pr_certain Pr_true
        integrable_below integrable_bounded integrable_ind integrable_plus_abs integrable_root
        integrable_times sum_E""",
    "analysis": """
        binomial_above binomial_down binomial_factorial concave_ends d_anti d_falling d_rising
        deriv_const deriv_id exp_half_ln factorial_up mul_between pow_negative pow_pos
        series_empty sqrt_pos sqrt_unique""",
    "limits": """
        leading_term order_below order_const order_decay order_exp order_id order_inverse order_ln
        order_ln_rest order_mul order_power order_same order_sqrt order_sum order_zero""",
    "series": "series_by_differences summable_differences summable_order",
    "integrals": """
        E_uniform_real integrable_on_both integrable_on_bounded integral_const integral_from_parts
        integral_parts inverse_at_most ln_at_least""",
    "antiderivatives": """
        integrable_from_order integrable_on_order integrable_on_reflected integral_by_antiderivative
        integral_from_open_end integral_reflected integral_to_infinity""",
    "normal": "E_normal E_standard_normal",
    "proofreading": """
        convex_at_mean convex_at_sum convex_at_sum_of_vectors inf_attained inf_le_value
        sum_of_diagonal sum_of_others sup_attained telescoping_ratios value_le_sup""",
    "inversion": "le_least sum_one_term",
    "solving": """
        confidence_suffices exp_suffices log_ratio_suffices log_root_suffices power_suffices
        ratio_suffices root_suffices""",
}
BY_FILE = {file: frozenset(names.split()) for file, names in _LISTS.items()}
NAMED = frozenset().union(
    *BY_FILE.values(),
    (record.definition for record in FUNCTIONS.values() if record.definition),
    (record.congruence for record in BIG_OPERATORS.values() if record.congruence),
    (name for laws in END_LAWS.values() for name in astuple(laws) if name),
)

# The search for inequalities between real functions starts once all of these are proved.
REAL_SEARCH = BY_FILE["analysis"]
