"""Facts that an author takes for granted.

customs            signs, memberships, and what convexity gives
usual_ranges       where an estimate or a rate lies
usual_meanings     notation that is used by its name alone
masses             the masses of a distribution
projections        what a projection does to distances
norm_laws          what the norms obey that are not analysed
integrated_slopes  the fundamental theorem of calculus
symmetries         what random signs and a second sample leave as it is
"""
