"""The sentences that the chain pages, lessons and report write about their results."""
