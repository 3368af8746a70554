"""Charts of incomplete labels."""
