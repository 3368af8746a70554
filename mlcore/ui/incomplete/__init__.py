"""The parts of the Missing labels page."""
