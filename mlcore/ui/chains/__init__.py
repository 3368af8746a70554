"""The parts of the co-occurrence and order pages."""
