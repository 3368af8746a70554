"""The charts of the Model page."""
