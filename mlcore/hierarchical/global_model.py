"""One model for all classes on all features, made consistent with the hierarchy: for predicting, not explaining."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from mlcore.data.errors import TooLarge
from mlcore.data.labels import Labels
from mlcore.data.matched_hierarchy import MatchedHierarchy
from mlcore.evaluation.calibration import Calibration, fit_calibration
from mlcore.evaluation.folds import group_codes
from mlcore.evaluation.goals import Goal, check_goal, goal_score
from mlcore.evaluation.thresholds import Threshold, tune_threshold
from mlcore.hierarchical.base import HierarchicalClassifier
from mlcore.learners.catalogue import LearnedModel, fit_learner
from mlcore.learners.estimator import Prediction, check_same_rows, checked_features
from mlcore.learners.kernel_ridge import TUNING_ROWS, fit_kernel_ridge
from mlcore.learners.linalg import dense, squared_norms
from mlcore.learners.reach import Reach
from mlcore.runtime.progress import step, track

COMPONENTS = 128
MOST_CELLS = 60_000_000
MOST_STRETCH = 1.5
LENGTH_WEIGHT = 0.6


@dataclass(frozen=True, eq=False)
class Shrinkage:
    """Scores' departures from `mean` are multiplied by `slopes` along the `axes`, and by `rest` in what is left."""

    mean: np.ndarray
    axes: np.ndarray
    slopes: np.ndarray
    rest: float

    @classmethod
    def of(cls, centred: np.ndarray, said: np.ndarray, mean: np.ndarray, axes: np.ndarray) -> "Shrinkage":
        """The slopes of the centred truth on the centred held-out scores."""
        true_parts, said_parts = centred @ axes.T, said @ axes.T
        agreement, size = (true_parts * said_parts).sum(axis=0), (said_parts * said_parts).sum(axis=0)
        rest = _slope(np.vdot(centred, said) - agreement.sum(), np.vdot(said, said) - size.sum())
        return cls(mean, axes, _slope(agreement, size), float(rest))

    def apply(self, scores: np.ndarray) -> np.ndarray:
        centred = scores - self.mean
        return self.mean + self.rest * centred + (centred @ self.axes.T * (self.slopes - self.rest)) @ self.axes


@dataclass(frozen=True, eq=False)
class Decider:
    """Turns scores for every class into answers that agree with the hierarchy.

    edges: (parent, child) positions, in which a class is a parent only after all its own children have been children.
    leaves: if given, each row takes the path to the best of these classes, whatever the threshold.
    """

    edges: np.ndarray
    threshold: Threshold
    leaves: np.ndarray | None = None

    def answers(self, scores: np.ndarray) -> np.ndarray:
        if self.leaves is None:
            return raised(self.threshold.apply(scores), self.edges)
        on = np.zeros(scores.shape, bool)
        on[np.arange(len(on)), self.leaves[scores[:, self.leaves].argmax(axis=1)]] = True
        return raised(on, self.edges)


@dataclass(frozen=True, eq=False)
class GlobalModel:
    """All that prediction needs. The learner scores every class, of which the first `n_columns` are the labels.

    unit_rows: whether the learner sees `shape_and_length` of each row.
    """

    learned: LearnedModel
    unit_rows: bool
    reach: Reach
    shrinkage: Shrinkage
    calibration: Calibration
    decider: Decider
    n_columns: int

    def predict(self, X: Any) -> Prediction:
        """Its scores are probabilities, which go to the base rates far outside the training rows."""
        trust, X = self.reach.trust(X)[:, None], self.reach.clipped(X)
        scores = self.learned.predict(shape_and_length(X, self.reach) if self.unit_rows else X)
        chances = trust * self.calibration.apply(self.shrinkage.apply(scores)) + (1 - trust) * self.shrinkage.mean
        return self.decide(raised(chances, self.decider.edges))

    def decide(self, chances: np.ndarray) -> Prediction:
        """From consistent probabilities for every class."""
        columns = slice(self.n_columns)
        threshold = np.broadcast_to(self.decider.threshold.value, chances.shape[1])
        return Prediction(self.decider.answers(chances)[:, columns], chances[:, columns], threshold[columns])

    def label(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        """The classes of each row as 1 or 0, and their probabilities."""
        prediction = self.predict(X)
        return prediction.on.astype(int), prediction.scores


class GlobalClassifier(HierarchicalClassifier):
    """One learner for all classes on all features, made consistent with the hierarchy.

    Its scores are shrunk along the labels' principal components by how well each holds, so that rare classes borrow
    from those they go with. They are then calibrated, and each class is raised to the best of its children. The
    shrinkage, the calibration, the thresholds and whether rows are scaled to unit length all come from held-out scores
    of the training rows.

    Parameters
    ----------
    hierarchy : networkx.DiGraph
        A tree, forest or DAG, with edges from parent to child.
    learner : {"auto", "kernel_ridge", "forest", "linear", "ridge"}, default="auto"
        "auto" blends the learners that suit the data.
    goal : str, default="accuracy"
        The key of `flat_scores` that `predict` is tuned for, over all classes. Where every training row is on one path
        to a leaf, each row gets its best path if that does at least as well as a threshold.
    random_state : int or None, default=0

    Attributes
    ----------
    model_ : GlobalModel
        All that was learned, as plain values and arrays.

    Examples
    --------
    >>> from mlcore import GlobalClassifier, load_sample
    >>> ds = load_sample("planted_tree")
    >>> GlobalClassifier(ds.hierarchy, goal="exact_match").fit(ds.X, ds.Y).predict_proba(ds.X[:2]).shape
    (2, 20)
    """

    def __init__(
        self, hierarchy: Any, learner: str = "auto", *, goal: Goal = "accuracy", random_state: int | None = 0
    ) -> None:
        self.hierarchy = hierarchy
        self.learner = learner
        self.goal = goal
        self.random_state = random_state

    def fit_held_out(self, X: Any, Y: Any, groups: Any = None) -> tuple[np.ndarray, np.ndarray]:
        """`fit`, and then `label` for each training row as if its group had been left out.

        Returns
        -------
        labels, probabilities : ndarray of shape (rows, classes)
        """
        X, labels = checked_features(self, X, reset=True), self._training_labels(Y)
        self._one_column, self.label_names_, self.classes_ = False, labels.names, np.arange(labels.shape[1])
        check_same_rows(X, labels)
        chances = self._train(X, labels, group_codes(groups, X.shape[0]))
        prediction = self.model_.decide(chances)
        return prediction.on.astype(int), prediction.scores

    def _fit(self, X: Any, labels: Labels, groups: np.ndarray | None) -> None:
        self._train(X, labels, groups)

    def predictor(self) -> Any:
        return self.model_

    def _predict(self, X: Any) -> Prediction:
        return self.model_.predict(X)

    def _train(self, X: Any, labels: Labels, groups: np.ndarray | None) -> np.ndarray:
        """Set `model_`, and return the consistent held-out probabilities of every class."""
        check_goal(self.goal)
        classes, seed = self.hierarchy_, self.random_state
        labels = classes.close(labels)
        _check_size(labels)
        Y, mean = labels.dense(), labels.positives / np.maximum(labels.known, 1)
        centred = np.nan_to_num(Y - mean)
        axes = randomized_svd(centred, COMPONENTS, n_iter=2, random_state=seed)[2]
        reach = Reach.of(X)
        with step(0, 0.25):
            unit_rows = isinstance(X, np.ndarray) and _unit_rows_help(X, reach, centred @ axes.T, groups, seed)
        with step(0.25, 0.9):
            fit = fit_learner(self.learner, shape_and_length(X, reach) if unit_rows else X, Y, groups, seed)
        held_out = np.asarray(fit.held_out)
        shrinkage = Shrinkage.of(centred, np.where(np.isnan(Y), 0, held_out - mean), mean, axes)
        held_out = shrinkage.apply(held_out)
        calibration = fit_calibration(Y, held_out)
        chances = raised(calibration.apply(held_out), _edges(classes))
        decider = _best_decider(classes, Y, chances, self.goal)
        self.model_ = GlobalModel(fit.model, unit_rows, reach, shrinkage, calibration, decider, classes.n_columns)
        return chances


class HierarchicalKernelRidge(GlobalClassifier):
    """`GlobalClassifier` with Gaussian kernel ridge as its learner.

    Parameters
    ----------
    hierarchy, goal, random_state
        As for `GlobalClassifier`.
    """

    learner = "kernel_ridge"

    def __init__(self, hierarchy: Any, *, goal: Goal = "accuracy", random_state: int | None = 0) -> None:
        self.hierarchy = hierarchy
        self.goal = goal
        self.random_state = random_state


def raised(values: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """Rows × classes, with each class raised to the greatest of its children."""
    by_class = values.T.copy()
    for parent, child in edges.tolist():
        np.maximum(by_class[parent], by_class[child], out=by_class[parent])
    return by_class.T


def _edges(classes: MatchedHierarchy) -> np.ndarray:
    """Deepest first, and without the root."""
    pairs = [(node, child) for node in classes.inner[:0:-1] for child in classes.children[node]]
    return np.array(pairs, int).reshape(-1, 2)


def _best_decider(classes: MatchedHierarchy, Y: np.ndarray, scores: np.ndarray, goal: Goal) -> Decider:
    edges = _edges(classes)
    by_threshold = Decider(edges, tune_threshold(Y, scores, goal=goal))
    leaves = np.array([node for node in range(Y.shape[1]) if not classes.children[node]])
    at_leaves = Y[:, leaves][~np.isnan(Y[:, leaves]).any(axis=1)]
    if not len(at_leaves) or (at_leaves.sum(axis=1) != 1).any():
        return by_threshold
    by_path = Decider(edges, by_threshold.threshold, leaves)
    return max((by_path, by_threshold), key=lambda decider: goal_score(Y, decider.answers(scores), goal))


def shape_and_length(X: Any, reach: Reach) -> np.ndarray:
    """Each row at unit length, with the logarithm of its length as one more feature."""
    X = dense(X)
    lengths = np.sqrt(squared_norms(X))
    return np.column_stack([normalize(X), LENGTH_WEIGHT * np.log(lengths / reach.radius + 0.1)])


def _unit_rows_help(X: np.ndarray, reach: Reach, components: np.ndarray, groups: Any, seed: int | None) -> bool:
    """Whether rows of unit length predict the labels better, as where the shape of a profile matters most."""
    rows = np.sort(np.random.default_rng(seed).permutation(len(X))[:TUNING_ROWS])
    X, components, groups = X[rows], components[rows], None if groups is None else groups[rows]
    plain, unit = (
        np.square(components - fit_kernel_ridge(view, components, groups, seed).held_out).sum()
        for view in track((X, shape_and_length(X, reach)))
    )
    return bool(unit < plain)


def _check_size(labels: Labels) -> None:
    rows, classes = labels.shape
    if rows * classes > MOST_CELLS:
        raise TooLarge(
            f"One model for all classes takes at most {MOST_CELLS:,} rows × classes, and this has {rows:,} × "
            f"{classes:,}. Use a sample of the rows, or the top-down classifier.",
            rows=MOST_CELLS // classes,
        )


def _slope(agreement: Any, size: Any) -> Any:
    return np.clip(agreement / np.maximum(size, 1e-9), 0, MOST_STRETCH)
