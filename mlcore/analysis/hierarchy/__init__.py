"""What the Hierarchy page computes."""
