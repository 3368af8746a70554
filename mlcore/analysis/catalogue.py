"""The three families of methods. Saved analyses and the command line can name nothing else."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING

from mlcore.analysis.analysis import Analysis
from mlcore.data.dataset import Dataset

if TYPE_CHECKING:
    from mlcore.analysis.method import Family, Method

FAMILY_TITLES = {"chains": "Chains", "incomplete": "Incomplete labels", "hierarchy": "Hierarchies"}


def family(key: str) -> Family:
    """A family by its key in `FAMILY_TITLES`. It is imported on first use, because scikit-learn is slow to load."""
    if key not in FAMILY_TITLES:
        raise KeyError(key)
    return importlib.import_module(f"mlcore.analysis.{key}.methods").FAMILY


def families_for(dataset: Dataset) -> list[str]:
    """The keys of the families that apply to a dataset, the most fitting first."""
    return ["chains", "incomplete"] if dataset.hierarchy is None else ["hierarchy", "chains", "incomplete"]


def models(dataset: Dataset, analysis: Analysis) -> dict[str, tuple[Family, Method]]:
    """Every model that can label new rows, by name, the default first."""
    found: dict[str, tuple[Family, Method]] = {}
    for each in map(family, families_for(dataset)):
        for name, method in each.models(dataset, analysis).items():
            # A pinned order may have been given the name of another family's model.
            found[f"{each.key}/{name}" if name in found else name] = each, method
    return found
