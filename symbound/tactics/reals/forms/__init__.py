"""The algebra of the search for inequalities: simple forms, and proofs of identities."""
