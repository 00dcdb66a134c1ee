"""Results and their proofs as documents."""
