"""Charts of co-occurrence and chain orders."""
