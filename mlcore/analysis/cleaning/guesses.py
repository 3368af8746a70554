"""Labels with the search's own guesses in the cells that nobody has reviewed."""

import numpy as np
import pandas as pd
from scipy import sparse

from mlcore.analysis.cleaning.audit import Audit
from mlcore.analysis.cleaning.mending import cells_at, with_cells
from mlcore.analysis.cleaning.queue import LIKELY
from mlcore.analysis.cleaning.settings import Guesses
from mlcore.data.dataset import Dataset
from mlcore.data.labels import Labels


def with_guesses(decided: Dataset, found: Audit, left: pd.DataFrame, which: Guesses) -> Labels:
    """Each searched blank gets its likelier value and, for "all", so does each suspect.

    decided: the dataset with every decision applied. left: the suspects that have none.
    """
    labels = decided.labels
    if which == "none":
        return labels
    likely = left[(left["chance"] >= LIKELY) & ((left["kind"] == "blank") | (which == "all"))]
    on, off = (
        cells_at(labels.shape, likely["row"][chosen].to_numpy(), likely["label"][chosen].to_numpy())
        for chosen in (likely["kind"] != "wrong", likely["kind"] == "wrong")
    )
    searched = np.isin(np.arange(decided.n_rows), found.scope.rows)
    blanks = sparse.csr_array(labels.unknown.multiply(searched[:, None]).multiply(found.judged))
    return with_cells(decided, on, off + (blanks > on), np.array([], int))
