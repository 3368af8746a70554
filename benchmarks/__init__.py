"""Timings and accuracy studies. `make bench` runs the timings."""
