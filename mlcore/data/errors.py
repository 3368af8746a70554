"""The one error that bad input raises."""


class DataError(ValueError):
    """Input that cannot be used. The message names the file, the place, the cause and the remedy."""
