"""Goals about sums, expectations, suprema and probabilities."""
