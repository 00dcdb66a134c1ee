"""What users bring: LaTeX, SymPy expressions and tables."""
