"""The sentences of the Hierarchy page, apart from the numbers that they describe."""
