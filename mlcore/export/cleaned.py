"""The user's own table with their decisions in it, and the list of what differs."""

import numpy as np
import pandas as pd

from mlcore.analysis.analysis import Analysis
from mlcore.analysis.cleaning import decisions, queue
from mlcore.analysis.cleaning.audit import Audit
from mlcore.analysis.cleaning.guesses import with_guesses
from mlcore.analysis.cleaning.mending import mended, new_names
from mlcore.data.dataset import Dataset
from mlcore.data.labels import Labels
from mlcore.export import own_table


def cleaned_table(as_read: Dataset, analysis: Analysis, found: Audit | None = None) -> own_table.OwnTable:
    """With every decision, applied or not, and those guesses of `found` that the analysis asks for."""
    names = new_names(as_read, analysis.cleaning.applied)
    return own_table.mended_table(as_read, _labels(as_read, analysis, found), names)


def changes_table(as_read: Dataset, analysis: Analysis, found: Audit | None = None) -> pd.DataFrame:
    """A line for each change in `cleaned_table`, which says whether it was decided or guessed."""
    names = new_names(as_read, analysis.cleaning.applied)
    decided, every = (own_table.changes(as_read, _labels(as_read, analysis, each), names) for each in (None, found))
    was_decided = pd.MultiIndex.from_frame(every).isin(pd.MultiIndex.from_frame(decided))
    return every.assign(Source=np.where(was_decided, "decided", "guessed"))


def _labels(as_read: Dataset, analysis: Analysis, found: Audit | None) -> Labels:
    decided = mended(as_read, decisions.all_mends(analysis))
    if found is None:
        return decided.labels
    left = queue.undecided(found, decisions.decision_table(as_read, analysis))
    return with_guesses(decided, found, left, analysis.cleaning.guesses)
