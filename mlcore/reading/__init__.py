"""Files in, a Dataset out."""
