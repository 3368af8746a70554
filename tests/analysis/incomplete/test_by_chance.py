"""Where labels are unrelated, the verdicts of Missing labels favour ILDLR no more often than their level allows."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom

from mlcore.analysis.analysis import Analysis, Evaluation
from mlcore.analysis.incomplete import findings
from mlcore.analysis.incomplete.comparison import compare, confirm
from mlcore.analysis.incomplete.recovery import recover
from mlcore.analysis.incomplete.settings import Mask, Priors
from mlcore.analysis.problem import flat_problem
from mlcore.data.dataset import Dataset
from mlcore.data.labels import Labels


def unrelated(seed, group_size):
    """Labels that follow the features, and are otherwise independent. A group shares most of its noise."""
    rng, groups = np.random.default_rng(seed), np.arange(240) // group_size
    X = rng.normal(size=(240, 4))[groups] + rng.normal(size=(240, 4))
    noise = rng.normal(size=(240, 5))[groups] + 0.5 * rng.normal(size=(240, 5))
    labels = Labels.of(1.0 * (X @ rng.normal(size=(4, 5)) / 4 + noise > 0.5), list("abcde"))
    names, groups = pd.RangeIndex(240).astype(str), groups if group_size > 1 else None
    dataset = Dataset("noise", pd.DataFrame(X).add_prefix("x"), labels, names, groups=groups)
    return flat_problem(dataset, Analysis(evaluation=Evaluation(folds=3, seed=seed)))


def at_most(tables, level):
    """More than this many would happen by chance less than once in a hundred runs."""
    return binom.ppf(0.99, tables, level)


@pytest.mark.parametrize("group_size", [1, 12])
def test_no_verdict_favours_ildlr_by_chance(group_size):
    favoured = []
    for seed in range(12):
        setup = unrelated(seed, group_size), Mask(), Priors(), ("br",), "micro_f1"
        folds, finding = compare(*setup), findings.recovered(recover(*setup[:3]))
        contests = folds.hidden_cells, folds.new_rows, *confirm(*setup)
        assert "Label relations" in finding
        favoured.append(["relations help" in finding, *(each.difference.verdict == "better" for each in contests)])
    assert (np.sum(favoured, axis=0) <= at_most(12, 0.025)).all()
