"""A classifier that walks down the hierarchy with one linear model per inner class."""

from copy import copy
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import clone
from sklearn.linear_model import Ridge
from sklearn.utils.validation import check_is_fitted

from mlcore.data.errors import DataError
from mlcore.data.labels import Labels
from mlcore.hierarchical.base import HierarchicalClassifier
from mlcore.hierarchical.branches import Branch, branches, checked_features, checked_training
from mlcore.hierarchical.selector import kept_count
from mlcore.hierarchical.svm import fit_svms
from mlcore.learners.linalg import squared_norms
from mlcore.learners.ridge import LinearModel, fit_ridge
from mlcore.runtime.progress import step, track

LEARNERS = ("svm", "ridge")
RIDGE_STRENGTH = 4
DIRECT_SIDE = 1000


@dataclass(frozen=True, eq=False)
class Router:
    """Sends the rows of one class on to its children.

    `model` estimates the share of rows in each child that `varies`; the others keep their training `shares`.
    With `one_child` a row takes the best child, or stops if the model has a last column for stopping and it is best.
    """

    shares: np.ndarray
    varies: np.ndarray
    features: Any = None
    model: LinearModel | None = None
    one_child: bool = False

    def route(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        """Children × rows: whether a row of this class goes to the child, and its conditional score."""
        scores = np.repeat(self.shares[:, None], X.shape[0], axis=1)
        chosen = scores > 0.5
        if self.model:
            raw, count = self.model.predict(X[:, self.features]).T, np.count_nonzero(self.varies)
            chosen[self.varies] = raw.argmax(axis=0) == np.arange(count)[:, None] if self.one_child else raw > 0.5
            scores[self.varies] = _squash(raw[:count])
        return chosen, scores


class TopDownClassifier(HierarchicalClassifier):
    """At each inner class, a linear model on that class's own features chooses among its children.

    Where no training row has two children it picks one, or stops if training rows do; elsewhere it decides on each
    child alone. A row gets a class when all the class's parents send it there. A class scores the minimum over its
    parents of the parent's score × its own conditional score.

    selector: ranks the features per class, such as HierASFC; None uses them all. It is cloned and fitted, unless it is
        a FrozenEstimator.
    keep: the share of the features that each class keeps. See `with_keep`.
    learner: "svm", scikit-learn's LinearSVC with this `C`; or "ridge", whose scores rank better on small classes.
    """

    def __init__(
        self, hierarchy: Any, selector: Any = None, keep: float = 0.2, learner: str = "svm", *, C: float = 1.0
    ) -> None:
        self.hierarchy = hierarchy
        self.selector = selector
        self.keep = keep
        self.learner = learner
        self.C = C

    def fit(self, X: Any, y: Any) -> Self:
        """`y` has a column per class: 1, 0 or NaN for unknown."""
        features, self.hierarchy_, labels = checked_training(self, X, y)
        self._check_parameters()
        with step(0, 0.6 if self.selector is not None else 0):
            self.selector_ = None if self.selector is None else clone(self.selector).fit(X, y)
        with step(0.6 if self.selector is not None else 0, 1):
            self._fit_routers(features, labels)
        return self

    def with_keep(self, keep: float, X: Any, y: Any) -> Self:
        """A copy with another share of the features, trained on `X` and `y`, that reuses the fitted selector."""
        check_is_fitted(self)
        other = copy(self).set_params(keep=keep)
        other._check_parameters()
        other._fit_routers(checked_features(other, X, reset=False), self.hierarchy_.close(y))
        return other

    def label(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        check_is_fitted(self)
        X = checked_features(self, X, reset=False)
        shape = (len(self.hierarchy_.names), X.shape[0])
        on, scores = np.ones(shape, bool), np.ones(shape)
        by_column = np.asfortranarray(X) if isinstance(X, np.ndarray) else X.tocsc()
        for node, router in track(self.routers_.items()):
            chosen, conditional = router.route(by_column)
            children = list(self.hierarchy_.children[node])
            on[children] &= chosen & on[node]
            scores[children] = np.minimum(scores[children], conditional * scores[node])
        return on[: self.hierarchy_.n_columns].T, scores[: self.hierarchy_.n_columns].T

    def _fit_routers(self, X: Any, labels: Labels) -> None:
        top = {}
        if self.selector_ is not None:
            top = dict(zip(self.selector_.feature_scores_.index, self.selector_.top(self.keep), strict=True))
        self.routers_ = {}
        for branch in track(branches(self.hierarchy_, labels), "Training a model for each class"):
            name = self.hierarchy_.names[branch.node]
            if top and name not in top:
                raise DataError(f"The selector has no ranking for {name}. Give it the classifier's hierarchy.")
            self.routers_[branch.node] = fit_router(X, branch, top.get(name), self.learner, self.C)

    def _check_parameters(self) -> None:
        kept_count(self.keep, self.n_features_in_)
        if self.learner not in LEARNERS:
            raise DataError(f'learner is "svm" or "ridge", not {self.learner!r}.')
        if not 0 < self.C < np.inf:
            raise DataError(f"C must be above 0, not {self.C!r}.")


def fit_router(X: Any, branch: Branch, features: np.ndarray | None, learner: str, C: float = 1.0) -> Router:
    """The model of one class, on these feature positions or on all."""
    shares = branch.counts / max(len(branch.rows), 1)
    if not branch.separable:
        return Router(shares, branch.varies)
    columns = slice(None) if features is None else np.sort(features)
    X, member, one_child = X[branch.rows][:, columns], branch.member[:, branch.varies], branch.single_path
    if one_child and branch.stops.any():
        member = np.column_stack([member, branch.stops])
    if learner == "ridge":
        model = _ridge(X, member.astype(float))
    else:
        pair = one_child and member.shape[1] == 2  # The second SVM would mirror the first.
        svms, mirror = fit_svms(X, member[:, :1] if pair else member, C), np.array([1, -1] if pair else 1)
        # Under the squared hinge loss, a margin estimates 2p − 1.
        model = LinearModel(svms.weights * mirror / 2, (svms.intercept * mirror + 1) / 2)
    return Router(shares, branch.varies, columns, model, one_child)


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
