"""Methods compared across datasets."""
