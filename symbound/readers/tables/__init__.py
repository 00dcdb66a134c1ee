"""Matrices of numbers, from files as people save them."""
