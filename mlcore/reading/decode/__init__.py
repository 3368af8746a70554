"""Applying a Schema to a table. Nothing here guesses."""
