"""Quick and rigorous evaluation of scalars, roots, sampled points and number formats."""
