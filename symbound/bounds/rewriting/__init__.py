"""The search for a chain of rules that bounds a term."""
