"""Datasets, readers, hierarchies, planted data and samples."""
