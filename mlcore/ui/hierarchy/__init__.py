"""The parts of the Hierarchy page."""
