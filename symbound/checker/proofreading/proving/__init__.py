"""The search for the proof of one step. A mistake here costs a proof, and never the truth.

loose_ends   the facts that can play no part, and the steps that no search could prove
changed_part the part in which the sides differ
averaging    an inequality at each outcome, as one between means
chords       an unknown function at an average
flat_points  an extremum of a formula, against its values
recursions   a fact about each round, summed or unrolled
step_lemmas  which lemmas of proofreading.sb a step calls for, and at which values
putting_in   equations, put in before a normal form hides where they fit
turns        the searches, from the likeliest
"""
