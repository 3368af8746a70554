import tracemalloc
from itertools import permutations

import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics import jaccard_score
from sklearn.model_selection import KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from mlcore import ILDLR, ChainClassifier, ChainEnsemble, OrderScorer, flat_scores
from mlcore.chains.links.svm import SvmLinks
from mlcore.chains.search import search_order
from mlcore.evaluation.goals import GOALS
from mlcore.samples.planted import planted_chain

ORDER = [2, 0, 4, 1, 3]


def refitted(model, X, Y, cv):
    model = make_pipeline(StandardScaler(), model)
    folds = [(Y[test], model.fit(X[train], Y[train]).predict(X[test])) for train, test in cv.split(X)]
    return np.mean([jaccard_score(*fold, average="samples", zero_division=1) for fold in folds])


@pytest.mark.parametrize("threshold", [None, "auto"])
@pytest.mark.parametrize("learner", ["kernel_ridge", "ridge", "linear", "logistic", "svm"])
def test_scores_equal_those_of_refitting(chained, learner, threshold):
    X, Y = (part[:200] for part in chained)
    Y[Y.sum(axis=1) == 0, 2] = 1  # so that the best-label rule is in play
    scorer = OrderScorer(X, Y, learner, KFold(3), preprocess=StandardScaler(), threshold=threshold)
    for order in (ORDER, "ncc", "none", "locc"):
        expected = refitted(ChainClassifier(learner, order, threshold), X, Y, KFold(3))
        assert scorer.score(order) == pytest.approx(expected)
        assert scorer.evaluate(order).mean() == pytest.approx(expected)


def test_ensemble_and_plain_rule_equal_refitting(chained):
    scorer = OrderScorer(*chained, cv=KFold(3), preprocess=StandardScaler())
    assert scorer.evaluate_ensemble().mean() == pytest.approx(refitted(ChainEnsemble(), *chained, KFold(3)))
    scorer.score(ORDER)
    plain = refitted(ChainClassifier(order=ORDER, threshold=None), *chained, KFold(3))
    assert scorer.retuned("accuracy", None).score(ORDER) == pytest.approx(plain)


@pytest.mark.parametrize("goal", GOALS)
@pytest.mark.parametrize("blanks", [0, 0.3])
def test_every_goal_is_scored_as_a_chain_refitted_for_it_would_be(chained, goal, blanks):
    X, Y = chained
    Y[Y.sum(axis=1) == 0, 2] = 1
    Y = np.where(np.random.default_rng(0).random(Y.shape) < blanks, np.nan, Y)[:-1]
    splits, model = list(KFold(2).split(Y)), ChainClassifier("ridge", ORDER, goal=goal)
    expected = [flat_scores(Y[b], model.fit(X[a], Y[a]).predict(X[b]))[goal] for a, b in splits]
    np.testing.assert_allclose(OrderScorer(X[:-1], Y, "ridge", splits).retuned(goal).fold_scores(ORDER), expected)


@pytest.mark.parametrize("goal", ["exact_match", "hamming_loss"])
def test_a_search_follows_the_goal(goal):
    dataset = planted_chain()
    training = OrderScorer(dataset.X, dataset.Y, "ridge", cv=2, goal=goal).folds[0].training
    held = training.validation

    def score(order):
        return flat_scores(held.truth, held.links.run(held.rows, order, training.threshold).on)[goal]

    every = sorted(map(score, permutations(range(5))), reverse=goal == "exact_match")
    assert score(search_order(training)) in every[:4]


def test_test_labels_cannot_reach_the_training(chained):
    X, Y = chained
    other = np.vstack([Y[:160], 1 - Y[160:]])
    first, second = (OrderScorer(X, labels, cv=[(np.arange(160), np.arange(160, 240))]) for labels in (Y, other))
    assert first.orders("search") == second.orders("search")
    np.testing.assert_array_equal(first.folds[0].run(ORDER).scores, second.folds[0].run(ORDER).scores)


def test_unknown_cells_count_in_no_score(chained):
    X, Y = chained
    masked = np.where(np.random.default_rng(0).random(Y.shape) < 0.4, np.nan, Y)
    scorer = OrderScorer(X, masked, "ridge", 3, completer=ILDLR())
    folds = []
    for fold in scorer.folds:
        rows = [(t[t == t] == 1, on[t == t]) for t, on in zip(fold.truth, fold.run(ORDER).on, strict=True)]
        folds.append(np.mean([(t & on).sum() / (t | on).sum() if (t | on).any() else 1 for t, on in rows]))
    assert scorer.score(ORDER) == pytest.approx(np.mean(folds))


def test_swapping_neighbours_refits_two_links(chained, monkeypatch):
    scorer = OrderScorer(*chained, "svm", [(np.arange(160), np.arange(160, 240))], threshold=None)
    scorer.score([0, 1, 2, 3, 4])
    trained, train_one = [], SvmLinks._train_one
    monkeypatch.setattr(
        SvmLinks, "_train_one", lambda self, *place: trained.append(place[0]) or train_one(self, *place)
    )
    scorer.score([0, 2, 1, 3, 4])
    assert sorted(trained) == [1, 2]


def test_search_beats_most_orders_and_keeps_fixed_labels():
    dataset = planted_chain()
    scorer = OrderScorer(dataset.X, dataset.Y, "ridge", threshold=None)
    every = [scorer.score(order) for order in permutations(range(len(scorer.names)))]
    assert scorer.score("search") > np.quantile(every, 0.75)
    start = list(range(len(scorer.names)))[::-1]
    found = search_order(scorer.folds[0].training, start, fixed={start[0], start[3]})
    assert (found[0], found[3], sorted(found)) == (start[0], start[3], sorted(start))


def test_folds_of_a_few_rows_take_no_memory_for_the_labels_of_all_others():
    rng, rows, labels = np.random.default_rng(0), 100_000, 400
    Y = sparse.csr_array((np.ones(rows, bool), (np.arange(rows), np.arange(rows) % labels)))
    X, split = rng.normal(size=(rows, 2)), (np.arange(100), np.arange(100, 120))
    tracemalloc.start()
    OrderScorer(X, Y, "ridge", cv=[split], chained=[0, 1])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < rows * labels / 2
