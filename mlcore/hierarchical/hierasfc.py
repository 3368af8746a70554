"""HierASFC: feature selection for each class of a hierarchy, based on the consistency of categories."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted

from mlcore.data.errors import DataError
from mlcore.hierarchical.branches import Branch
from mlcore.hierarchical.objective import Objective, row_norms
from mlcore.hierarchical.selector import BranchSelector, ranking, refuse_if_wide
from mlcore.hierarchical.solvers import Descent, solve_as_in_paper, solve_exactly
from mlcore.runtime.progress import step, track


class HierASFC(BranchSelector):
    """Per inner class, a row-sparse regression of its children on the features, kept apart from unlike classes.

    With F = XW on the class's centred rows, Y their centred membership of its children, C one minus the cosine
    similarity of classes and w the weights that predict the class at its parents when α = 0, it minimises

        ‖F − Y‖² + λ‖W‖₂,₁ + α [tr(F (C + δI) Fᵀ) + 2 Σ_c C[c, class] F_cᵀ X w]

    where δ is the least that makes C + δI positive semidefinite. A feature's score is the norm of its row of W.
    Features without weight are ranked after the others, by the norm of their gradient. With α = 0 this is Hier-FS.

    lam: λ for every class. By default each class takes `lam_share` of the smallest λ that zeroes its weights.
    solver: "exact" stops when the conditions for the optimum hold to `tol` × λ, and warns if `max_iter` steps do not
        get there; "paper" takes ten steps of reweighted least squares.

    Fitted attributes, besides those of BranchSelector, for each class with something to separate:
        lam_: its λ.
        coef_: its W, features × children; see `weights`.
        history_: its objective, step by step.
        converged_: whether the exact solver reached `tol`.

    Source: Zhang, Lin, Zhang and Lü, "A hierarchical feature selection algorithm based on the consistency of
    categories".
    """

    def __init__(
        self,
        hierarchy: Any,
        alpha: float = 0.01,
        *,
        lam: float | None = None,
        lam_share: float = 0.1,
        keep: float = 0.2,
        solver: str = "exact",
        tol: float = 1e-5,
        max_iter: int = 5000,
    ) -> None:
        super().__init__(hierarchy, keep=keep)
        self.alpha = alpha
        self.lam = lam
        self.lam_share = lam_share
        self.solver = solver
        self.tol = tol
        self.max_iter = max_iter

    def weights(self, node: Any) -> pd.DataFrame:
        """The signed weights at an inner class, features × children."""
        check_is_fitted(self)
        taxonomy = self.hierarchy_
        children = [taxonomy.names[child] for child in taxonomy.children[taxonomy.position[node]]]
        columns = pd.Index(children, tupleize_cols=False)
        return pd.DataFrame(self.coef_.get(node, 0.0), self.feature_scores_.columns, columns)

    def rankings(self, X: Any, resamples: list[Branch]) -> list[np.ndarray]:
        """The features with weight, best first, on other rows of fitted classes that inherit what they did in `fit`."""
        descents = self._link(self._unlinked(X, resamples))
        return [ranking(*_scores(descent))[: descent.W.any(axis=1).sum()] for descent in descents.values()]

    def _score(self, X: Any, separable: list[Branch]) -> list[tuple[np.ndarray, np.ndarray]]:
        self._check_parameters(X.shape[1])
        descents = self._unlinked(X, separable)
        weights = {branch.node: descent.W for branch, descent in descents.items()}
        self._inherited = {branch.node: self._parents_mean(branch.node, weights) for branch in descents}
        descents = self._link(descents)

        named = {self.hierarchy_.names[branch.node]: descent for branch, descent in descents.items()}
        self.lam_ = {name: descent.objective.lam for name, descent in named.items()}
        self.coef_ = {name: descent.W @ descent.objective.rotation.T for name, descent in named.items()}
        self.history_ = {name: np.array(descent.history) for name, descent in named.items()}
        self.converged_ = {name: bool(descent.converged) for name, descent in named.items()}
        self.n_iter_ = max(map(len, self.history_.values()), default=1)
        nothing = np.zeros(X.shape[1])
        return [_scores(descents[branch]) if branch in descents else (nothing, nothing) for branch in separable]

    def _unlinked(self, X: Any, separable: list[Branch]) -> dict[Branch, Descent]:
        """The solutions at α = 0, where some feature goes with the children at all."""
        with step(0, 0.15, "Weighing the features"):
            plain = {branch: Objective.of(X, branch, self.lam, self.lam_share) for branch in track(separable)}
        with step(0.15, 0.65 if self.alpha else 1):
            return self._solved({b: Descent(o, np.zeros_like(o.target)) for b, o in plain.items() if o.lam > 0})

    def _link(self, unlinked: dict[Branch, Descent]) -> dict[Branch, Descent]:
        """The solutions with the consistency term, starting from those without."""
        if not self.alpha:
            return unlinked
        linked = {}
        for branch, descent in unlinked.items():
            objective = descent.objective.consistent(branch, self.alpha, self._inherited[branch.node])
            linked[branch] = Descent(objective, descent.W @ objective.rotation)
        with step(0.65, 1):
            return self._solved(linked)

    def _parents_mean(self, node: int, weights: dict[int, np.ndarray]) -> np.ndarray:
        """The mean of the columns that predict `node` at its parents."""
        parents, children = self.hierarchy_.parents[node], self.hierarchy_.children
        columns = (weights[parent][:, children[parent].index(node)] for parent in parents if parent in weights)
        return sum(columns, np.zeros(self.n_features_in_)) / max(len(parents), 1)

    def _solved(self, descents: dict[Branch, Descent]) -> dict[Branch, Descent]:
        if self.solver == "paper":
            solve_as_in_paper(list(descents.values()))
            return descents
        solve_exactly(list(descents.values()), self.tol, self.max_iter)
        if short := sum(not descent.converged for descent in descents.values()):
            message = f"HierASFC stopped short of tol={self.tol} at {short} classes. Raise max_iter, tol or λ."
            warnings.warn(message, ConvergenceWarning, stacklevel=5)
        return descents

    def _check_parameters(self, n_features: int) -> None:
        if self.solver not in ("exact", "paper"):
            raise DataError(f'solver is "exact" or "paper", not {self.solver!r}.')
        if not 0 <= self.alpha < np.inf:
            raise DataError(f"alpha must be 0 or more, not {self.alpha!r}.")
        if not 0 < (self.lam_share if self.lam is None else self.lam) < np.inf:
            raise DataError("lam and lam_share must be above 0.")
        if self.solver == "paper":
            refuse_if_wide("The paper's solver", n_features)


def _scores(descent: Descent) -> tuple[np.ndarray, np.ndarray]:
    return row_norms(descent.W), row_norms(descent.pull)
