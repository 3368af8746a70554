from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from mlcore import DataError, cooccurrence, gcc_order, ncc_order, read_dataset
from mlcore.chains.orders import order_positions


def random_labels(seed, blanks):
    rng = np.random.default_rng(seed)
    Y = (rng.random((rng.integers(4, 40), rng.integers(2, 8))) < rng.uniform(0.1, 0.6)).astype(float)
    Y[rng.random(Y.shape) < blanks] = np.nan
    return Y


def by_definition(Y, measure):
    M = np.zeros((Y.shape[1],) * 2)
    for i, j in permutations(range(Y.shape[1]), 2):
        a, b = Y[~np.isnan(Y[:, [i, j]]).any(axis=1)][:, [i, j]].T.astype(bool)
        if measure == "phi":
            M[i, j] = np.corrcoef(a, b)[0, 1] if len(set(a)) == len(set(b)) == 2 else 0
        else:
            top, bottom = {
                "joint": (a & b, a | ~a),
                "agreement": (a == b, a | ~a),
                "jaccard": (a & b, a | b),
                "conditional": (a & b, a),
            }[measure]
            M[i, j] = top.sum() / max(bottom.sum(), 1)
    return M


def ncc_by_definition(Y, n, measure):
    M, q = by_definition(Y, measure).round(10), Y.shape[1]

    def tie(j):
        return np.nansum(Y[:, j]), -j

    def third(a, b):
        return max((M[a, r] for r in range(q) if r not in (a, b)), default=0)

    order = list(max(permutations(range(q), 2), key=lambda p: (M[p], third(*p), tie(p[0]), tie(p[1]))))
    while left := [r for r in range(q) if r not in order]:
        context = order[1 - n :] if n else []
        scores = M[order[-1]]
        while context:
            block = Y[(Y[:, context] == 1).all(axis=1)]
            shares = (block == 1).sum(axis=0) / ((~np.isnan(block)).sum(axis=0) + 1)
            if shares[left].any():
                scores = shares
                break
            context = context[1:]
        order.append(max(left, key=lambda r: (scores[r], tie(r))))
    return order


@pytest.mark.parametrize("measure", ["joint", "agreement", "jaccard", "phi", "conditional"])
def test_measures_match_their_definitions(measure):
    for seed in range(20):
        Y = random_labels(seed, blanks=0.3 * (seed % 2))
        np.testing.assert_allclose(cooccurrence(Y, measure), by_definition(Y, measure), atol=1e-12)


@pytest.mark.parametrize("measure", ["joint", "agreement", "jaccard", "phi"])
def test_orders_match_a_plain_loop(measure):
    for seed in range(40):
        Y = random_labels(seed, blanks=0.25 * (seed % 2))
        assert gcc_order(Y, measure).order == ncc_by_definition(Y, None, measure)
        for n in (2, 3, 5):
            assert ncc_order(Y, n, measure).order == ncc_by_definition(Y, n, measure)


@pytest.mark.parametrize(
    ("name", "measure", "gcc", "ncc"),
    [
        ("emotions", "joint", "3 4 2 1 0 5", "3 4 2 5 0 1"),
        ("emotions", "agreement", "3 4 2 1 0 5", "3 4 2 5 0 1"),
        ("yeast", "joint", "11 12 2 3 4 5 6 7 1 0 10 9 8 13", "11 12 2 3 1 0 4 5 7 6 10 9 8 13"),
        ("yeast", "agreement", "12 11 3 2 1 0 13 8 9 10 6 7 5 4", "12 11 2 3 1 0 4 5 7 6 10 9 8 13"),
    ],
)
def test_reference_orders(shared, name, measure, gcc, ncc):
    Y = read_dataset(sorted((shared / "multilabel" / name).iterdir())).Y
    assert gcc_order(Y, measure).order == list(map(int, gcc.split()))
    assert ncc_order(Y, 4, measure).order == list(map(int, ncc.split()))


def test_a_back_off_is_recorded():
    Y = pd.DataFrame(
        [[1, 1, 0, 0]] * 3 + [[0, 1, 1, 0], [1, 0, 1, 0], [1, 0, 1, 0], [0, 0, 0, 1]], columns=list("abcd")
    )
    ordering = ncc_order(Y, 3)
    third, last = ordering.steps[2:]
    assert ordering.names == ["a", "b", "c", "d"]
    assert (third.context, third.dropped, third.rows, third.score) == ((1,), (0,), 4, 1 / 5)
    assert (last.kind, last.dropped) == ("pair", (1, 2))


def test_sparse_labels_and_a_single_label():
    Y = random_labels(1, 0)
    assert ncc_order(sparse.csr_matrix(Y)).order == ncc_order(Y).order
    assert gcc_order([[1], [0]]).order == ncc_order([[1], [0]]).order == [0]


@pytest.mark.parametrize(
    ("order", "message"),
    [(["a", "b"], "missing “c”"), (["a", "b", "b"], "repeats “b”"), (["a", "b", "z"], "“z”"), ([0, 1, 7], "“7”")],
)
def test_a_bad_order_is_refused_by_name(order, message):
    with pytest.raises(DataError, match=message):
        order_positions(order, ("a", "b", "c"))
