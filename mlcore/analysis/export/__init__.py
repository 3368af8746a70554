"""What the Export page computes."""
