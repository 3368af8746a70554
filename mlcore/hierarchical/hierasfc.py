"""HierASFC: feature selection for each class of a hierarchy, based on the consistency of categories."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted

from mlcore.data.errors import DataError
from mlcore.data.matched_hierarchy import MatchedHierarchy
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

    Parameters
    ----------
    hierarchy : networkx.DiGraph
        A tree, forest or DAG, with edges from parent to child.
    alpha : float, default=0.01
        α, the weight of the consistency term.
    lam : float, optional
        λ for every class. By default each class takes `lam_share` of the smallest λ that zeroes its weights.
    lam_share : float, default=0.1
    keep : float, default=0.2
        The share of the features that each class keeps.
    solver : {"exact", "paper"}, default="exact"
        "exact" stops when the conditions for the optimum hold to `tol` × λ, and warns if `max_iter` steps do not get
        there. "paper" takes ten steps of reweighted least squares.
    tol : float, default=1e-5
    max_iter : int, default=5000

    Attributes
    ----------
    feature_scores_, ranking_, separable_
        As for every `BranchSelector`.
    lam_, coef_, history_, converged_ : dict
        For each class with something to separate: its λ; its W, features × children (see `weights`); its objective,
        step by step; and whether the exact solver reached `tol`.

    References
    ----------
    Zhang, Lin, Zhang and Lü, "A hierarchical feature selection algorithm based on the consistency of categories".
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
        """The signed weights at the inner class `node`.

        Returns
        -------
        DataFrame of shape (features, children)
        """
        check_is_fitted(self)
        classes = self.hierarchy_
        children = [classes.names[child] for child in classes.children[classes.position[node]]]
        columns = pd.Index(children, tupleize_cols=False)
        return pd.DataFrame(self.coef_.get(node, 0.0), self.feature_scores_.columns, columns)

    def solve(
        self, X: Any, classes: MatchedHierarchy, wanted: Sequence[Branch], above: Sequence[Branch] = ()
    ) -> dict[Branch, "ClassWeights"]:
        """The weights of some classes alone, as `fit` would find them. Nothing is stored.

        A class depends on no other but its parents, which must be among `wanted` or `above`. Classes in which no
        feature goes with the children at all are left out.
        """
        self._check_parameters(X.shape[1])
        unlinked = self._unlinked(X, [branch for branch in (*wanted, *above) if branch.separable])
        descents = {branch: unlinked[branch] for branch in wanted if branch in unlinked}
        if self.alpha:
            weights = {branch.node: descent.W for branch, descent in unlinked.items()}
            for branch, descent in descents.items():
                inherited = _parents_mean(classes, branch.node, weights, X.shape[1])
                objective = descent.objective.consistent(branch, self.alpha, inherited)
                descents[branch] = Descent(objective, descent.W @ objective.rotation)
            with step(0.65, 1):
                self._solved(descents)
        return {branch: ClassWeights.of(descent) for branch, descent in descents.items()}

    def _score(self, X: Any, separable: list[Branch]) -> list[tuple[np.ndarray, np.ndarray]]:
        solved = self.solve(X, self.hierarchy_, separable)
        named = {self.hierarchy_.names[branch.node]: found for branch, found in solved.items()}
        self.lam_ = {name: found.lam for name, found in named.items()}
        self.coef_ = {name: found.coef for name, found in named.items()}
        self.history_ = {name: found.history for name, found in named.items()}
        self.converged_ = {name: found.converged for name, found in named.items()}
        self.n_iter_ = max(map(len, self.history_.values()), default=1)
        nothing = np.zeros(X.shape[1])
        return [(solved[b].scores, solved[b].gradients) if b in solved else (nothing, nothing) for b in separable]

    def _unlinked(self, X: Any, separable: list[Branch]) -> dict[Branch, Descent]:
        """The solutions at α = 0, where some feature goes with the children at all."""
        with step(0, 0.15, "Weighing the features"):
            plain = {branch: Objective.of(X, branch, self.lam, self.lam_share) for branch in track(separable)}
        with step(0.15, 0.65 if self.alpha else 1):
            return self._solved({b: Descent(o, np.zeros_like(o.target)) for b, o in plain.items() if o.lam > 0})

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


@dataclass(frozen=True)
class ClassWeights:
    """The solution at one class: `coef` is features × children, and `scores` and `gradients` are norms per feature."""

    coef: np.ndarray
    scores: np.ndarray
    gradients: np.ndarray
    lam: float
    history: np.ndarray
    converged: bool

    @classmethod
    def of(cls, descent: Descent) -> "ClassWeights":
        objective, history = descent.objective, np.array(descent.history)
        coef, converged = descent.W @ objective.rotation.T, bool(descent.converged)
        return cls(coef, row_norms(descent.W), row_norms(descent.pull), objective.lam, history, converged)

    @property
    def ranking(self) -> np.ndarray:
        """Feature positions, best first."""
        return ranking(self.scores, self.gradients)


def _parents_mean(classes: MatchedHierarchy, node: int, weights: dict[int, np.ndarray], n_features: int) -> np.ndarray:
    """The mean of the columns that predict `node` at its parents."""
    parents = classes.parents[node]
    columns = (weights[parent][:, classes.children[parent].index(node)] for parent in parents if parent in weights)
    return sum(columns, np.zeros(n_features)) / max(len(parents), 1)
