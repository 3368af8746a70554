"""The sections of the Benchmark page."""
