"""Saved analyses, reports and tables."""
