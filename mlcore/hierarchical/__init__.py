"""HierASFC, other selectors and the top-down classifier."""
