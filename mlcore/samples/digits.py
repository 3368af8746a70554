"""scikit-learn's handwritten digits, under a DAG in which each digit has a parity and a shape."""

import networkx as nx
import pandas as pd

from mlcore.data.dataset import Dataset
from mlcore.data.labels import Labels

GROUPS = {"even": "02468", "odd": "13579", "looped": "0689", "straight": "147", "curved": "235"}


def digits() -> Dataset:
    """1,797 pictures of 8 × 8 pixels. The hierarchy's "picture" attribute holds that shape."""
    from sklearn.datasets import load_digits  # scikit-learn is slow to import

    pixels, digit = load_digits(return_X_y=True, as_frame=True)
    pixels.columns = [f"row {row}, column {column}" for row in range(1, 9) for column in range(1, 9)]
    graph = nx.DiGraph({"root": list(GROUPS)}, root="root", picture=(8, 8))
    graph.add_nodes_from("0123456789")
    graph.add_edges_from((group, member) for group, members in GROUPS.items() for member in members)
    Y = pd.DataFrame({node: digit.astype(str).isin(list(GROUPS.get(node, node))) for node in graph if node != "root"})
    return Dataset("Handwritten digits", pixels, Labels.of(Y), (pixels.index + 1).astype(str), hierarchy=graph)
