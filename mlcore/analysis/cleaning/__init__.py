"""What the Clean labels page computes."""
