"""Confidence bounds for the mean of a stream of draws."""
