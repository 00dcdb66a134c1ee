"""What the shape of a statement suggests to a search."""
