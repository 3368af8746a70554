"""Models that score every label at once, with held-out scores for their training rows."""
