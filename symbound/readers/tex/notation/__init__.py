"""The wider notation of real notes: functions, expectations, norms, matrices and suprema.

marks        how a formula is held before it is known what its names stand for
atoms, wide  tokens to such a formula, with `bound_variables` for sums and suprema, `measures` for
             integrals over any set, and `dots` for `a_1 + ... + a_n`
laws         named distributions, and conditional probabilities
norm_laws    what the norms obey that are not analysed
kinds        which names are numbers, vectors and matrices, from their use and `said_of_names`
randomness   which of them are random
translating  the formula in the `.sb` language
"""
