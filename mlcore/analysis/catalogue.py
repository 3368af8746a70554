"""The registry of methods. Benchmarks, saved analyses and the command line can name nothing else."""

from mlcore.analysis.analysis import Analysis
from mlcore.analysis.chains import methods as chains
from mlcore.analysis.hierarchy import methods as hierarchy
from mlcore.analysis.incomplete import methods as incomplete
from mlcore.analysis.method import Family, Method
from mlcore.data.dataset import Dataset

_MODULES = (chains, incomplete, hierarchy)
FAMILIES = {module.FAMILY.key: module.FAMILY for module in _MODULES}
PAPERS = {module.FAMILY.key: module.PAPER for module in _MODULES}
METHODS = [method for module in _MODULES for method in module.METHODS]


def register(method: Method) -> None:
    """Add a method that is declared outside its family's `methods.py`."""
    if any((other.family, other.key) == (method.family, method.key) for other in METHODS):
        raise ValueError(f"The family {method.family.key!r} already has a method {method.key!r}.")
    METHODS.append(method)


def methods(family_key: str, analysis: Analysis) -> dict[str, Method]:
    """A family's methods by key, under an analysis's settings."""
    return {method.key: method.under(analysis) for method in METHODS if method.family.key == family_key}


def families_for(dataset: Dataset) -> list[Family]:
    """The families that apply to a dataset, the most fitting first."""
    suited = [family for family in FAMILIES.values() if dataset.hierarchy is not None or not family.needs_hierarchy]
    return sorted(suited, key=lambda family: not family.needs_hierarchy)


def models(dataset: Dataset, analysis: Analysis) -> dict[str, Method]:
    """Every method that can label new rows, and the user's own orders, by the name that `labelweave predict` takes."""
    # A mask belongs to an experiment: a model for use learns from every known label.
    unmasked = analysis.changed("incomplete.mask", incomplete.NO_MASK)
    found = {
        method.model_name or method.key: method
        for family in families_for(dataset)
        for method in methods(family.key, unmasked).values()
        if method.model_name is not None
    }
    for method in chains.own_orders(analysis):
        name = method.model_name or method.key
        found[f"pinned {name}" if name in found else name] = method
    return found
