"""Which labels are mistaken for which: rows in which one is missed while another is wrongly given."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from mlcore.analysis.model.predictions import Predictions
from mlcore.analysis.rows import label_titles

SHOWN_LABELS = 10


@dataclass(frozen=True)
class MixUps:
    """`counts` has the `missed` labels down and those `given` across, as positions, the commonest pair first."""

    missed: np.ndarray
    given: np.ndarray
    counts: pd.DataFrame


def mix_ups(predictions: Predictions) -> MixUps:
    on, truth = predictions.on, predictions.truth
    missed, given = (sparse.csr_array(cells).astype(np.int32) for cells in (~on & (truth == 1), on & (truth == 0)))
    pairs = sparse.csr_array(missed.T @ given)
    cells = pairs.tocoo()
    order = np.lexsort((cells.col, cells.row, -cells.data))
    down, across = (pd.unique(side[order])[:SHOWN_LABELS] for side in (cells.row, cells.col))
    titles = np.array(label_titles(predictions.problem.dataset), object)
    counts = pd.DataFrame(pairs[down][:, across].toarray(), pd.Index(titles[down], name="Missed"), titles[across])
    return MixUps(down, across, counts)


def mixed_up_rows(predictions: Predictions, missed: int, given: int) -> np.ndarray:
    """The positions in the dataset of the rows with this mix-up, the surest first."""
    on, truth, chances = predictions.on, predictions.truth, predictions.probabilities
    rows = np.flatnonzero(~on[:, missed] & (truth[:, missed] == 1) & on[:, given] & (truth[:, given] == 0))
    return predictions.rows[rows[np.argsort(chances[rows, missed] - chances[rows, given], kind="stable")]]
