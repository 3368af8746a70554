"""ILDLR, masks and baselines for labels with unknown cells."""
