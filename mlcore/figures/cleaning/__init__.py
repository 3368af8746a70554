"""Charts of suspect labels."""
