"""A trained model as a `.lwmodel` file: JSON and plain arrays, with no code."""
