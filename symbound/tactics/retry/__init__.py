"""What a step gets once the ordinary search has failed, so that no other step pays for it.

relevance   a few choices of the facts that bear on the goal
hinted      the search on each choice, with the lemmas tagged `[hint]`
"""
