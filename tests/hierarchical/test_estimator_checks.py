"""scikit-learn's checks pass a column of classes. Adapters turn it into the leaves of a tree, and back."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.utils.estimator_checks import check_estimator
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import column_or_1d

from mlcore import HierASFC
from mlcore.hierarchical.filters import HierFisher, HierMRMR, RandomFeatures
from mlcore.hierarchical.reweighted import HierFSNM, HiRRfamFS

TREE = nx.DiGraph(
    {"root": ["a", "b"], "a": [f"c{i}" for i in range(0, 40, 2)], "b": [f"c{i}" for i in range(1, 40, 2)]}
)
EXCEPTIONS = {
    "check_array_api_input": "only NumPy and SciPy arrays are taken",
    "check_estimators_overwrite_params": "it hashes the graph, in which networkx caches a view when it is read",
}


class Leaves:
    def fit(self, X, y):
        if y is not None:
            check_classification_targets(y := column_or_1d(y, warn=True))
            self.leaves_, codes = np.unique(y, return_inverse=True)
            y = pd.get_dummies(codes).add_prefix("c")
        return super().fit(X, y)

    def __sklearn_tags__(self):
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output, tags.target_tags.single_output = False, True
        return tags


def adapted(adapter, model):
    name = f"Adapted{model.__name__}"
    globals()[name] = type(name, (adapter, model), {"__module__": __name__})  # Pickle finds a class by its name.
    return globals()[name]


ESTIMATORS = [
    adapted(Leaves, kind)(TREE) for kind in (HierASFC, HierFisher, HierMRMR, HierFSNM, HiRRfamFS, RandomFeatures)
]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("estimator", ESTIMATORS, ids=lambda estimator: type(estimator).__name__)
def test_estimator_checks(estimator):
    results = check_estimator(estimator, on_fail=None, on_skip=None)
    fitted = clone(estimator).fit(np.eye(6), [0, 1, 2] * 2)
    assert nx.utils.graphs_equal(fitted.hierarchy, TREE)
    others = {result["check_name"]: result["exception"] for result in results if result["status"] != "passed"}
    assert others.keys() <= EXCEPTIONS.keys(), others
    assert len(results) > 40
