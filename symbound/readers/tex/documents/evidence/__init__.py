"""Choosing, from all the facts in force, those that one step may follow from.

fitted_facts  the facts that bear on one step, fitted to it
wider_search  other choices of facts and of unfoldings, for a step that those do not prove
customs       what goes without saying: signs, memberships, and what convexity gives
"""
