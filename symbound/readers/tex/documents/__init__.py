"""Whole documents, as their authors typed them.

project       the files of a document, joined
rows          a display, as steps and remarks
stated_facts  a fact, with the conditions that it holds under
prose/        what the sentences say
word_meanings a word's meaning, filled in
stance        whether a sentence states a formula, supposes it, or only speaks of it
extent/       where a fact is in force
defining      which equations are definitions
display_facts what a display leaves for later ones, and under which conditions
step_claims   what a step claims, and what goes with it
narrative/    which facts are in force at each step, for `proofread`
marked        the same for `check` and `prove`, which take facts from assumptions only
evidence/     the facts that bear on one step
readings      a step with its facts, as kernel terms
"""
