"""Moved to `mlcore.features.scaling`."""

from mlcore.features.scaling import Preprocess, Scaling

__all__ = ["Preprocess", "Scaling"]
