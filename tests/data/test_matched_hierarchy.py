import networkx as nx
import numpy as np
import pandas as pd
import pytest

from mlcore import DataError
from mlcore.data.matched_hierarchy import MatchedHierarchy
from mlcore.samples.digits import digits
from mlcore.samples.planted_hierarchy import planted_dag, planted_tree
from tests.hierarchical.cases import DIAMOND


def test_classes_without_a_column_are_derived_or_left_out():
    Y = pd.DataFrame({"g": [1, 0], "c": [0, 1]})
    taxonomy = MatchedHierarchy.of(DIAMOND, Y)
    assert taxonomy.names == ("g", "c", "a", "b", "d", "root")
    assert taxonomy.close(Y).dense().tolist() == [[1, 0, 1, 1, 1], [0, 1, 1, 0, 0]]


def test_numbered_nodes_are_column_positions():
    taxonomy = MatchedHierarchy.of(nx.DiGraph([(2, 0), (2, 1), (0, 3)]), np.zeros((1, 4)))
    assert taxonomy.close([[0, 0, 0, 1]]).dense().tolist() == [[1, 0, 1, 1]]


def test_a_forest_gets_a_root_of_its_own():
    taxonomy = MatchedHierarchy.of(nx.DiGraph([("(root)", "x"), ("b", "y")]), pd.DataFrame(columns=["x", "y"]))
    assert [taxonomy.names[i] for i in taxonomy.children[taxonomy.root]] == ["(root)", "b"]


@pytest.mark.parametrize(
    ("graph", "Y", "message"),
    [
        (nx.DiGraph(["ra", "ab", "ba"]), pd.DataFrame(columns=["a", "b"]), "cycle: a → b → a"),
        (DIAMOND, pd.DataFrame(columns=["a", "zebra"]), "zebra"),
        (DIAMOND, np.zeros((2, 3)), "3 unnamed columns"),
        (DIAMOND, pd.DataFrame(columns=["a", "a"]), "one column per class"),
    ],
)
def test_what_does_not_match_is_refused(graph, Y, message):
    with pytest.raises(DataError, match=message):
        MatchedHierarchy.of(graph, Y)


@pytest.mark.parametrize(("make", "most_parents"), [(planted_tree, 1), (planted_dag, 2), (digits, 2)])
def test_samples_are_closed_upward(make, most_parents):
    ds = make()
    assert max(count for _, count in ds.hierarchy.in_degree) == most_parents
    assert ds.Y.any().all()
    np.testing.assert_array_equal(MatchedHierarchy.of(ds.hierarchy, ds.Y.to_numpy()).close(ds.Y).dense(), ds.Y)
