"""A weighted mean of several learners, with the weights that give the least held-out squared error."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.optimize import nnls

from mlcore.learners.ridge import Regression
from mlcore.runtime.progress import track

WEIGHING_CELLS = 2_000_000
LEAST_WEIGHT = 0.05


@dataclass(frozen=True)
class BlendModel:
    """`learners` holds the key of each of the `models`."""

    learners: tuple[str, ...]
    models: tuple[Any, ...]
    weights: tuple[float, ...]

    def predict(self, X: Any) -> np.ndarray:
        weighted = zip(self.weights, track(self.models), strict=True)
        return np.asarray(sum(weight * model.predict(X) for weight, model in weighted))


def blend(fits: dict[str, Regression], Y: np.ndarray) -> Regression:
    """The blend of these fits of `Y`, by learner. One that adds next to nothing is left out."""
    held_out = {key: np.asarray(fit.held_out) for key, fit in fits.items()}
    stride = -(-Y.size // WEIGHING_CELLS)
    errors = np.array([(scores[::stride] - Y[::stride]).ravel() for scores in held_out.values()], float)
    products = errors @ errors.T
    products = products / max(products.trace(), 1e-12) + 1e-9 * np.eye(len(fits))
    # Least squares with a row of ones added gives the best weights that sum to 1, up to their scale.
    shares = nnls(np.vstack([np.linalg.cholesky(products).T, np.ones(len(fits))]), np.r_[np.zeros(len(fits)), 1])[0]
    kept = {key: share for key, share in zip(fits, shares / shares.sum(), strict=True) if share >= LEAST_WEIGHT}
    weights = {key: float(share / sum(kept.values())) for key, share in kept.items()}
    model = BlendModel(tuple(weights), tuple(fits[key].model for key in weights), tuple(weights.values()))
    return Regression(model, None, np.asarray(sum(weight * held_out[key] for key, weight in weights.items())))
