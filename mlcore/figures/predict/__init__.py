"""The charts of the Predict page."""
