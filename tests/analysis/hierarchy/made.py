"""Small datasets for the tests of the Hierarchy page's results."""

import numpy as np
import pandas as pd

from mlcore import Dataset
from mlcore.analysis.analysis import Analysis, Evaluation
from mlcore.analysis.hierarchy.index import explored_problem
from mlcore.data.labels import Labels
from tests.hierarchical.cases import closed

QUICK = Analysis(evaluation=Evaluation(folds=2))


def dataset(graph, rows, features=None, **more):
    """Each row is given as its deepest classes. Without features, it gets noise."""
    if features is None:
        features = np.random.default_rng(0).random((len(rows), 4))
    features = features if isinstance(features, pd.DataFrame) else pd.DataFrame(features).add_prefix("x")
    labels = Labels.of(closed(graph, rows))
    return Dataset("made up", features, labels, features.index.astype(str), hierarchy=graph, **more)


def problem(*args, **more):
    return explored_problem(dataset(*args, **more), QUICK)
