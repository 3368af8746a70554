import networkx as nx
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score

from mlcore.evaluation.hierarchical import (
    hierarchical_auprc,
    hierarchical_f1,
    hierarchical_row_scores,
    tree_induced_error,
)
from tests.hierarchical.cases import DIAMOND, closed, tangled

# True classes, predicted classes, and by hand with the root: classes in both, true ones, predicted ones.
CASES = [
    (["g"], ["g"], 5, 5, 5),
    (["g"], ["h"], 4, 5, 5),
    (["d"], ["c"], 2, 4, 3),
    (["c"], ["f"], 1, 3, 3),
    (["c", "f"], ["g"], 3, 5, 5),
    (["g"], [], 1, 5, 1),
    ([], [], 1, 1, 1),
]


@pytest.mark.parametrize(("true", "said", "both", "n_true", "n_said"), CASES)
def test_cases_worked_out_on_a_diamond(true, said, both, n_true, n_said):
    truth, predicted = closed(DIAMOND, [true]), closed(DIAMOND, [said])
    deepest = pd.DataFrame([[name in said for name in truth]], columns=truth.columns)
    for a, b in [(truth, predicted), (truth, deepest), (truth.assign(root=1), predicted.assign(root=1))]:
        assert hierarchical_f1(a, b, DIAMOND) == pytest.approx(2 * both / (n_true + n_said))
        assert tree_induced_error(a, b, DIAMOND) == n_true + n_said - 2 * both


def test_unknown_cells_and_rows_count_in_nothing():
    truth, predicted = closed(DIAMOND, [["c"], ["c"], ["c"]]), closed(DIAMOND, [["c", "e"], ["c", "f"], ["f"]])
    truth.loc[0, "e"] = truth.loc[1, "f"] = truth.loc[2] = np.nan
    # In the second row b is off, so its unknown child f is off too.
    np.testing.assert_array_equal(hierarchical_row_scores(truth, predicted, DIAMOND)["tie"], [0, 2, np.nan])
    assert hierarchical_f1(truth, predicted, DIAMOND) == pytest.approx((1 + 6 / 8) / 2)


def test_auprc_is_pooled_and_leaves_out_the_gene_ontology_tops():
    _, Y = tangled()
    scores = (Y + np.random.default_rng(0).normal(size=Y.shape)).round(1)
    assert hierarchical_auprc(Y, scores, DIAMOND) == pytest.approx(average_precision_score(Y, scores, average="micro"))
    tops = {"a": "GO:0008150", "b": "GO0003674"}
    expected = average_precision_score(Y.iloc[:, 2:], scores.iloc[:, 2:], average="micro")
    assert hierarchical_auprc(Y.rename(columns=tops), scores, nx.relabel_nodes(DIAMOND, tops)) == pytest.approx(
        expected
    )


def test_two_tables_match_by_column_name():
    truth = closed(DIAMOND, [["g"], ["f"], ["c"]])
    backwards = truth[truth.columns[::-1]]
    assert hierarchical_f1(truth, backwards, DIAMOND) == hierarchical_auprc(truth, backwards, DIAMOND) == 1
