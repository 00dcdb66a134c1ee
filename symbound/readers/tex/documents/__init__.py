"""Whole documents, as their authors typed them.

project       the files of a document, joined
rows          a display, as steps and remarks
stated_facts  a fact, with the conditions that it holds under
prose/        what the sentences say
stance        whether a sentence states a formula, supposes it, or only speaks of it
theorem_clauses  which part of a theorem supposes, and which claims
theorem_parts which conditions belong to one of its claims only
scopes        how long a fact lasts: sections, theorems and their proofs
cited_results what a lemma or a labelled display gives to a step that cites it
word_scopes   how long the words that describe a name last
suppositions  where a case, an example or a proof by contradiction ends
defining      which equations are definitions
display_facts what a display leaves for later ones, and under which conditions
step_claims   what a step claims, and what goes with it
narrative/    which facts are in force at each step, for `proofread`
marked        the same for `check` and `prove`, which take facts from assumptions only
evidence/     the facts that bear on one step
readings      a step with its facts, as kernel terms
"""
