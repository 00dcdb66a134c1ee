"""Files, proof blocks, definedness, verdicts and the cache."""
