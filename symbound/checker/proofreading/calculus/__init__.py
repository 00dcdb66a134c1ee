"""Derivatives of explicit formulas. Each is a fact that the step's proof assumes, and lists.

chain_rule    the derivative or the gradient of a formula of the wider notation
worked_steps  the derivatives in a step, and the step with their values in their place
"""
