"""Running statements on sampled finite models."""
