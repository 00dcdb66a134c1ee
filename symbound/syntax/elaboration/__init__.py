"""Syntax trees to kernel terms."""
