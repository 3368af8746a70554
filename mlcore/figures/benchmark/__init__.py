"""Charts of methods compared across datasets."""
