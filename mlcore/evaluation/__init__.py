"""Metrics, folds, thresholds and significance."""
