"""Plain models with a pattern, which can be built at any size."""
