"""Where in a document a fact is in force.

scopes           how long a fact lasts: sections, theorems and their proofs
word_scopes      how long the words that describe a name last
suppositions     where a case, an example or a proof by contradiction ends
theorem_clauses  which part of a theorem supposes, and which claims
theorem_parts    which conditions belong to one of its claims only
cited_results    what a lemma or a labelled display gives to a step that cites it
"""
