"""From the tokens of a formula to its marks. Each reader extends the one before it.

respelling       loose spellings, made into the usual ones
atoms            names, their scripts and their arguments
bound_variables  sums, products and suprema, with `dots` for `a_1 + ... + a_n`
means            expectations, probabilities and events
wide             whole formulas, with `measures` for integrals over any set
"""
