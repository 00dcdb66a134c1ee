"""Choosing, from all the facts in force, those that one step may follow from.

fitted_facts  the facts that bear on one step, fitted to it
wider_search  other choices of facts and of unfoldings, for a step that those do not prove
substitutions equations, put into a step
consequences  what a longer chain or a supremum says in passing
guards        whether the condition of a definition is met
independence  what an independent family says of a mean
conditioning  what a conditional mean says of a plain one
rounds        a fact that ties one round to the next, for every round
unsaid/       facts that an author takes for granted
"""
