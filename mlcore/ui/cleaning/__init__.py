"""The parts of the Clean labels page."""
