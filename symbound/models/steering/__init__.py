"""Steering a model towards a counterexample. Nothing here is trusted: it only proposes models."""
