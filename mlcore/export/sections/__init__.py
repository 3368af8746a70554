"""The parts of the HTML report, one module per family of methods."""
