"""A formula whose names have their kinds, as an expression of the `.sb` language.

sorted_names    each name as a variable, with all that it may silently depend on
expectations    means and probabilities
matrix_algebra  products, inverses and roots of matrices
limit_rules     the limit of an explicit formula
propositions    relations and sets
translation     values and whole formulas, which builds on those five
"""
