"""A classifier that walks down the hierarchy with one linear model per inner class."""

from copy import copy
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.linear_model import Ridge
from sklearn.utils.validation import check_is_fitted

from mlcore.data.errors import DataError
from mlcore.data.labels import Labels
from mlcore.hierarchical.base import HierarchicalClassifier, matched_labels
from mlcore.hierarchical.branches import Branch, branches
from mlcore.hierarchical.selector import kept_count
from mlcore.hierarchical.svm import fit_svms
from mlcore.learners.estimator import Prediction, checked_features
from mlcore.learners.linalg import squared_norms
from mlcore.learners.reach import Reach
from mlcore.learners.ridge import LinearModel, fit_ridge
from mlcore.runtime.progress import step, track

LEARNERS = ("svm", "ridge")
RIDGE_STRENGTH = 4
DIRECT_SIDE = 1000


@dataclass(frozen=True, eq=False)
class Router:
    """Sends the rows of the class at position `node` on to its `children`.

    `model` estimates the share of rows in each child that `varies`, from `features` or else from all; the other
    children keep their training `shares`. With `one_child` a row takes the best child, or stops if the model has a last
    column for stopping and it is best.
    """

    node: int
    children: np.ndarray
    shares: np.ndarray
    varies: np.ndarray
    features: np.ndarray | None = None
    model: LinearModel | None = None
    one_child: bool = False

    def route(self, X: Any, trust: Any = 1.0) -> tuple[np.ndarray, np.ndarray]:
        """Children × rows: whether a row of this class goes to the child, and its conditional score.

        As a row's `trust` falls from 1 to 0, both go to what the training shares alone would give.
        """
        scores = np.repeat(self.shares[:, None], X.shape[0], axis=1)
        chosen = scores > 0.5
        if self.model:
            raw = self.model.predict(X if self.features is None else X[:, self.features]).T
            shares, count = scores[self.varies], np.count_nonzero(self.varies)
            scores[self.varies] = trust * _squash(raw[:count]) + (1 - trust) * shares
            raw = trust * raw + (1 - trust) * np.vstack([shares, 1 - shares.sum(axis=0)])[: len(raw)]
            chosen[self.varies] = raw.argmax(axis=0) == np.arange(count)[:, None] if self.one_child else raw > 0.5
        return chosen, scores


@dataclass(frozen=True, eq=False)
class TopDownModel:
    """All that prediction needs. `routers` has parents first; the first `n_columns` of `n_classes` are the labels."""

    routers: tuple[Router, ...]
    n_classes: int
    n_columns: int
    reach: Reach

    def predict(self, X: Any) -> Prediction:
        shape = (self.n_classes, X.shape[0])
        on, scores = np.ones(shape, bool), np.ones(shape)
        trust, X = self.reach.trust(X), self.reach.clipped(X)
        by_column = np.asfortranarray(X) if isinstance(X, np.ndarray) else X.tocsc()
        for router in track(self.routers):
            chosen, conditional = router.route(by_column, trust)
            on[router.children] &= chosen & on[router.node]
            scores[router.children] = np.minimum(scores[router.children], conditional * scores[router.node])
        return Prediction(on[: self.n_columns].T, scores[: self.n_columns].T)

    def label(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        """The classes of each row as 1 or 0, and their scores from 0 to 1."""
        prediction = self.predict(X)
        return prediction.on.astype(int), prediction.scores


class TopDownClassifier(HierarchicalClassifier):
    """At each inner class, a linear model on that class's own features chooses among its children.

    Where no training row has two children it picks one, or stops if training rows do; elsewhere it decides on each
    child alone. A row gets a class when all the class's parents send it there. In `predict_proba`, a class scores the
    minimum over its parents of the parent's score × its own conditional score. These scores are not calibrated. Far
    outside the training rows, they go to the base rates.

    Parameters
    ----------
    hierarchy : networkx.DiGraph
        A tree, forest or DAG, with edges from parent to child.
    selector : BranchSelector, optional
        Ranks the features per class, such as HierASFC; by default all are used. It is cloned and fitted, unless it is
        a FrozenEstimator.
    keep : float, default=0.2
        The share of the features that each class keeps. See `with_keep`.
    learner : {"svm", "ridge"}, default="svm"
        scikit-learn's LinearSVC, or ridge regression, whose scores rank better on small classes.
    C : float, default=1.0
        The SVM's cost of a mistake.

    Attributes
    ----------
    selector_ : BranchSelector or None
        The fitted selector.
    model_ : TopDownModel
        The model of every inner class.
    """

    def __init__(
        self, hierarchy: Any, selector: Any = None, keep: float = 0.2, learner: str = "svm", *, C: float = 1.0
    ) -> None:
        self.hierarchy = hierarchy
        self.selector = selector
        self.keep = keep
        self.learner = learner
        self.C = C

    def with_keep(self, keep: float, X: Any, y: Any) -> Self:
        """A copy with another share of the features, which reuses the fitted selector.

        Parameters
        ----------
        keep : float
        X, y
            The rows to train its models on, in the form that `fit` was given.

        Returns
        -------
        TopDownClassifier
        """
        check_is_fitted(self)
        other = copy(self).set_params(keep=keep)
        other._check_parameters()
        other._fit_routers(checked_features(other, X, reset=False), matched_labels(self.hierarchy_, y)[1])
        return other

    def _fit(self, X: Any, labels: Labels, groups: np.ndarray | None) -> None:
        self._check_parameters()
        self.selector_, selecting = None, 0.0
        if self.selector is not None:
            names = getattr(self, "feature_names_in_", None)
            named = pd.DataFrame(X, columns=names) if names is not None and isinstance(X, np.ndarray) else X
            with step(0, selecting := 0.6):
                self.selector_ = clone(self.selector).fit(named, labels)
        with step(selecting, 1):
            self._fit_routers(X, labels)

    def predictor(self) -> Any:
        return self.model_

    def _predict(self, X: Any) -> Prediction:
        return self.model_.predict(X)

    def _fit_routers(self, X: Any, labels: Labels) -> None:
        classes, top, routers = self.hierarchy_, {}, []
        if self.selector_ is not None:
            top = dict(zip(self.selector_.feature_scores_.index, self.selector_.top(self.keep), strict=True))
        for branch in track(branches(classes, classes.close(labels)), "Training a model for each class"):
            name = classes.names[branch.node]
            if top and name not in top:
                raise DataError(f"The selector has no ranking for {name}. Give it the classifier's hierarchy.")
            routers.append(self._router(X, branch, np.sort(top[name]) if top else None))
        self.model_ = TopDownModel(tuple(routers), len(classes.names), classes.n_columns, Reach.of(X))

    def _router(self, X: Any, branch: Branch, features: np.ndarray | None) -> Router:
        children, shares = np.array(self.hierarchy_.children[branch.node]), branch.counts / max(len(branch.rows), 1)
        if not branch.separable:
            return Router(branch.node, children, shares, branch.varies)
        X = X[branch.rows] if features is None else X[branch.rows][:, features]
        member, one_child = branch.member[:, branch.varies], branch.single_path
        if one_child and branch.stops.any():
            member = np.column_stack([member, branch.stops])
        model = _ridge(X, member.astype(float)) if self.learner == "ridge" else _svm(X, member, one_child, self.C)
        return Router(branch.node, children, shares, branch.varies, features, model, one_child)

    def _check_parameters(self) -> None:
        kept_count(self.keep, self.n_features_in_)
        if self.learner not in LEARNERS:
            raise DataError(f'learner is "svm" or "ridge", not {self.learner!r}.')
        if not 0 < self.C < np.inf:
            raise DataError(f"C must be above 0, not {self.C!r}.")


def _svm(X: Any, member: np.ndarray, one_child: bool, C: float) -> LinearModel:
    pair = one_child and member.shape[1] == 2  # The second SVM would mirror the first.
    svms, mirror = fit_svms(X, member[:, :1] if pair else member, C), np.array([1, -1] if pair else 1)
    # Under the squared hinge loss, a margin estimates 2p − 1.
    return LinearModel(svms.weights * mirror / 2, (svms.intercept * mirror + 1) / 2)


def _ridge(X: Any, Y: np.ndarray) -> LinearModel:
    """The penalty follows the features' total variance, so that it suits any number of them on any scale."""
    alpha = RIDGE_STRENGTH * max(squared_norms(X).mean() - (X.mean(axis=0) ** 2).sum(), 1e-6)
    if min(X.shape) <= DIRECT_SIDE:
        return fit_ridge(X, Y, alpha, held_out=False).model
    fit = Ridge(alpha, solver="lsqr", tol=1e-6).fit(X, Y)
    return LinearModel(np.atleast_2d(fit.coef_).T, np.atleast_1d(fit.intercept_))


def _squash(share: np.ndarray) -> np.ndarray:
    """A soft clip to (0, 1), which keeps the order of scores beyond either end."""
    return 0.5 + (np.hypot(share, 0.05) - np.hypot(share - 1, 0.05)) / 2
