"""What the co-occurrence and order pages compute."""
