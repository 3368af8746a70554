"""Progress, cancelling, threads, digests and the result cache."""
