"""Deciding the steps of a LaTeX document.

step_prover     the kernel's verdict on a step, whose proof `proving/` searches for
calculus/       a step with its derivatives worked out
screening       sampled models, which rule out most false steps before any search
judging         whether a step follows, for `proofread` and for `check`
marked_witness  the counterexample by which `check` refutes a step
faults/         whether a step that does not follow is a slip, or has a misprint
proofreader     any one step of a document, with the cache
"""
