"""What every per-class feature selector has in common."""

from abc import abstractmethod
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import check_is_fitted

from mlcore.data.errors import DataError, TooLarge
from mlcore.hierarchical.base import matched_labels
from mlcore.hierarchical.branches import Branch, branches
from mlcore.learners.estimator import check_same_rows, checked_features, require_target

MOST_SCORES = 100_000_000
MOST_SOLVED_FEATURES = 3000
MOST_DENSE_CELLS = 200_000_000


class BranchSelector(SelectorMixin, BaseEstimator):
    """Ranks the features at each inner class by how well they separate its children.

    Features should be on one scale, as a StandardScaler leaves them. As a transformer it passes on every feature that
    some class keeps.

    Parameters
    ----------
    hierarchy : networkx.DiGraph
        A tree, forest or DAG, with edges from parent to child.
    keep : float, default=0.2
        The share of the features that each class keeps. It can change after `fit`.

    Attributes
    ----------
    feature_scores_ : DataFrame of shape (inner classes, features)
        Higher is better.
    ranking_ : ndarray of shape (inner classes, features)
        The feature positions, best first.
    separable_ : Series of shape (inner classes,)
        False for a class with nothing to separate, whose ranking means nothing.
    """

    def __init__(self, hierarchy: Any, *, keep: float = 0.2) -> None:
        self.hierarchy = hierarchy
        self.keep = keep

    def fit(self, X: Any, y: Any) -> Self:
        """Rank the features at every inner class.

        Parameters
        ----------
        X : array, sparse matrix or DataFrame of shape (rows, features)
        y : array, sparse matrix or DataFrame of shape (rows, classes), or list of tag lists
            Cells are 1, 0 or NaN for unknown.

        Returns
        -------
        self
        """
        require_target(self, y)
        X = checked_features(self, X, reset=True)
        self.hierarchy_, labels = matched_labels(self.hierarchy, y)
        check_same_rows(X, labels)
        inner = self.hierarchy_.inner
        if len(inner) * X.shape[1] > MOST_SCORES:
            raise DataError(
                f"{len(inner):,} inner classes × {X.shape[1]:,} features is over the limit of {MOST_SCORES:,} scores. "
                "Use fewer features or a part of the hierarchy."
            )
        found = branches(self.hierarchy_, self.hierarchy_.close(labels))
        separable = np.array([branch.separable for branch in found])
        scores = np.zeros((len(inner), X.shape[1]))
        self.ranking_ = np.tile(np.arange(X.shape[1], dtype=np.int32), (len(inner), 1))
        results = self._score(X, [branch for branch in found if branch.separable])
        for i, (score, tie_break) in zip(np.flatnonzero(separable), results, strict=True):
            scores[i], self.ranking_[i] = score, ranking(score, tie_break)
        index = pd.Index([self.hierarchy_.names[node] for node in inner], name="class", tupleize_cols=False)
        self.feature_scores_ = pd.DataFrame(scores, index, getattr(self, "feature_names_in_", None), copy=False)
        self.separable_ = pd.Series(separable, index)
        return self

    @abstractmethod
    def _score(self, X: Any, separable: list[Branch]) -> list[tuple[np.ndarray, np.ndarray]]:
        """For each branch, a score per feature and a second score that breaks ties."""

    def top(self, keep: float | None = None) -> np.ndarray:
        """Inner classes × the positions of the top share `keep` of the features, best first."""
        check_is_fitted(self)
        return self.ranking_[:, : kept_count(self.keep if keep is None else keep, self.ranking_.shape[1])]

    def _get_support_mask(self) -> np.ndarray:
        return np.isin(np.arange(self.n_features_in_), self.top()[self.separable_.to_numpy()])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.target_tags.required = tags.target_tags.multi_output = True
        tags.target_tags.single_output = False
        return tags


def ranking(score: np.ndarray, tie_break: np.ndarray) -> np.ndarray:
    """Feature positions, best first."""
    return np.lexsort((-tie_break, -score))


def kept_count(keep: float, n_features: int) -> int:
    """How many features a share comes to: the nearest whole number, and at least one."""
    if not isinstance(keep, Real) or not 0 < keep <= 1:
        raise DataError(f"keep is a share of the features, above 0 and at most 1, not {keep!r}.")
    return max(int(keep * n_features + 0.5), 1)


def refuse_if_wide(method: str, n_features: int) -> None:
    """For methods that factorise a features × features matrix at every step."""
    if n_features > MOST_SOLVED_FEATURES:
        raise DataError(
            f"{method} takes at most {MOST_SOLVED_FEATURES:,} features, and there are {n_features:,}. "
            "Use HierASFC with its default solver, or fewer features."
        )


def refuse_if_large(method: str, n_rows: int, n_features: int) -> None:
    """For methods that work on dense copies of the rows."""
    if n_rows * n_features > MOST_DENSE_CELLS:
        raise TooLarge(
            f"{method} takes at most {MOST_DENSE_CELLS // n_features:,} rows of these features, and there are "
            f"{n_rows:,}. Use HierASFC, or a sample of the rows.",
            rows=MOST_DENSE_CELLS // n_features,
        )
