"""Charts of a dataset itself."""
