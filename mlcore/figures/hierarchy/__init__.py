"""Charts of the Hierarchy page."""
