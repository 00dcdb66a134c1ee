"""Choosing, from all the facts in force, those that one step may follow from.

fitted_facts  the facts that bear on one step, fitted to it
wider_search  other choices of facts and of unfoldings, for a step that those do not prove
consequences  what a longer chain or a supremum says in passing
guards        whether the condition of a definition is met
independence  what an independent family says of a mean
conditioning  what a conditional mean says of a plain one
integrated_slopes  the fundamental theorem of calculus
rounds        a fact that ties one round to the next, for every round
projections   what a projection does to distances
usual_ranges  where an estimate or a rate lies by custom
customs       what goes without saying: signs, memberships, and what convexity gives
"""
