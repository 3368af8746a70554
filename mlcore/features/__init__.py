"""Feature columns of each kind as numbers."""
