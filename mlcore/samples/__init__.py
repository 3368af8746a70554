"""The datasets that come with the app, and planted data."""
