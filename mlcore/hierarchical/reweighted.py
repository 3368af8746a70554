"""Baselines with an l2,1 penalty, solved by reweighted least squares as in their papers."""

from typing import Any

import numpy as np

from mlcore.hierarchical.branches import Branch
from mlcore.hierarchical.objective import Gram, row_norms
from mlcore.hierarchical.selector import BranchSelector, refuse_if_large, refuse_if_wide
from mlcore.learners.linalg import dense
from mlcore.runtime.progress import track

FLOOR = 1e-8


class HierFSNM(BranchSelector):
    """At each class, minimise ‖XW − Y‖₂,₁ + λ‖W‖₂,₁ on centred rows (Nie, Huang, Cai and Ding 2010).

    A feature scores the norm of its row of W.

    Parameters
    ----------
    hierarchy : networkx.DiGraph
        A tree, forest or DAG, with edges from parent to child.
    keep : float, default=0.2
        The share of the features that each class keeps.
    lam : float, optional
        λ for every class. By default each class takes `lam_share` of the smallest λ that zeroes its weights.
    lam_share : float, default=0.1
    max_iter : int, default=30
        The number of reweighted steps.

    Attributes
    ----------
    feature_scores_, ranking_, separable_
        As for every `BranchSelector`.
    """

    def __init__(
        self, hierarchy: Any, *, lam: float | None = None, lam_share: float = 0.1, keep: float = 0.2, max_iter: int = 30
    ) -> None:
        super().__init__(hierarchy, keep=keep)
        self.lam = lam
        self.lam_share = lam_share
        self.max_iter = max_iter

    def _score(self, X: Any, separable: list[Branch]) -> list[tuple[np.ndarray, np.ndarray]]:
        refuse_if_wide("HierFSNM", X.shape[1])
        refuse_if_large("HierFSNM", *X.shape)
        self.n_iter_ = self.max_iter
        found = (self._weights(dense(X[branch.rows]), branch.centred()) for branch in track(separable, "HierFSNM"))
        return [(row_norms(W), row_norms(W)) for W in found]

    def _weights(self, X: np.ndarray, Y: np.ndarray) -> np.ndarray:
        X = X - X.mean(axis=0)
        lam = self.lam or self.lam_share * row_norms(X.T @ (Y / np.maximum(row_norms(Y), FLOOR)[:, None])).max() or 1
        rows, columns = np.ones((len(X), 1)), np.ones((X.shape[1], 1))
        for _ in track(range(self.max_iter)):
            Z = rows * X * columns.T
            if len(Z) < Z.shape[1]:
                W = columns * (Z.T @ np.linalg.solve(Z @ Z.T + lam * np.eye(len(Z)), rows * Y))
            else:
                W = columns * np.linalg.solve(Z.T @ Z + lam * np.eye(Z.shape[1]), Z.T @ (rows * Y))
            rows = np.maximum(row_norms(X @ W - Y), FLOOR)[:, None] ** -0.5
            columns = np.sqrt(row_norms(W))[:, None]
        return W


class HiRRfamFS(BranchSelector):
    """Hier-FS + α‖W − W_parent‖² + β Σ_siblings HSIC(W, W_sibling) (Zhao et al., IEEE TKDE).

    Children are padded with zeros to one width, so the result depends on their order, which is by name. A DAG's
    parents are averaged. HSIC(A, B) = tr(AAᵀ H BBᵀ H), with H the centring matrix. Each sweep updates the classes in
    turn, each to the minimum given all the others.

    Parameters
    ----------
    hierarchy : networkx.DiGraph
        A tree, forest or DAG, with edges from parent to child.
    keep : float, default=0.2
        The share of the features that each class keeps.
    alpha, beta : float, default=1.0
        The weights of the parent's term and of the siblings' term.
    lam : float, default=10.0
        The weight of the l2,1 penalty.
    max_iter : int, default=10
        The number of sweeps.

    Attributes
    ----------
    feature_scores_, ranking_, separable_
        As for every `BranchSelector`.
    """

    def __init__(
        self,
        hierarchy: Any,
        alpha: float = 1.0,
        beta: float = 1.0,
        *,
        lam: float = 10.0,
        keep: float = 0.2,
        max_iter: int = 10,
    ) -> None:
        super().__init__(hierarchy, keep=keep)
        self.alpha = alpha
        self.beta = beta
        self.lam = lam
        self.max_iter = max_iter

    def _score(self, X: Any, separable: list[Branch]) -> list[tuple[np.ndarray, np.ndarray]]:
        refuse_if_wide("HiRRfam-FS", X.shape[1])
        self.n_iter_ = self.max_iter
        return [(row_norms(W), row_norms(W)) for W in self._weights(X, separable).values()]

    def _weights(self, X: Any, separable: list[Branch]) -> dict[int, np.ndarray]:
        features, width = np.arange(X.shape[1]), max((branch.member.shape[1] for branch in separable), default=0)
        grams = {branch.node: Gram(X, branch.rows, branch.centred()) for branch in separable}
        W = {node: np.zeros((len(features), width)) for node in grams}
        parents = {node: [p for p in self.hierarchy_.parents[node] if p in W] for node in W}
        children = {node: [c for c in self.hierarchy_.children[node] if c in W] for node in W}
        family = self.hierarchy_.children
        siblings = {n: sorted({s for p in self.hierarchy_.parents[n] for s in family[p] if s in W} - {n}) for n in W}
        for sweep in track(range(self.max_iter), "HiRRfam-FS"):
            for node, gram in track(grams.items()):
                target, tie = np.zeros_like(W[node]), float(bool(parents[node]))
                target[:, : gram.cross.shape[1]] = gram.cross
                for parent in parents[node]:
                    target += self.alpha * W[parent] / len(parents[node])
                for child in children[node]:
                    share = 1 / len(parents[child])
                    target += self.alpha * share * (W[child] - share * sum(W[p] for p in parents[child] if p != node))
                    tie += share**2
                system = gram.block(features)
                if siblings[node]:
                    others = np.hstack([W[sibling] for sibling in siblings[node]])
                    others = others - others.mean(axis=0)
                    system += self.beta * others @ others.T
                reweighting = 1 / np.maximum(2 * row_norms(W[node]), FLOOR) if sweep else 1
                system[features, features] += self.alpha * tie + self.lam * reweighting
                W[node] = np.linalg.solve(system, target)
        return W
