"""The .sb language: from text to kernel terms, and back."""
