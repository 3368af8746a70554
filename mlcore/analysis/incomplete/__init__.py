"""What the Missing labels page computes."""
