"""A trained model for a program to use: raw rows in, a table of labels out."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mlcore.analysis.analysis import Analysis
from mlcore.analysis.cleaning.mending import new_names
from mlcore.analysis.export.labelling import choose_model
from mlcore.analysis.model.labeller import Labeller, final_labeller
from mlcore.analysis.model.methods import Model
from mlcore.analysis.model.predictions import out_of_fold, scored_part
from mlcore.analysis.model.settings import OwnThresholds
from mlcore.analysis.model.thresholds import with_thresholds
from mlcore.analysis.predict.checking import Evaluated, evaluated
from mlcore.analysis.predict.labelling import in_place
from mlcore.analysis.work import Work
from mlcore.data.dataset import Dataset
from mlcore.data.options import ReadOptions
from mlcore.data.schema import Schema
from mlcore.evaluation.goals import Goal, check_goal
from mlcore.evaluation.metrics import FLAT_METRICS
from mlcore.reading.new_rows import read_labelled_rows, read_new_rows, schema_of
from mlcore.runtime.phrases import counted
from mlcore.runtime.progress import step
from mlcore.stored.file import ModelCard, read_model, write_model


@dataclass(frozen=True, repr=False)
class StoredModel:
    """A trained model with the Schema by which it reads rows. `train_model` and `load_model` give one.

    Attributes
    ----------
    labels : tuple of str
        The columns of every result.
    card : ModelCard
        The model's `name`, `title` and `goal`, the number of `training_rows`, and its out-of-fold `scores`.
    """

    card: ModelCard
    schema: Schema
    labeller: Labeller

    def __repr__(self) -> str:
        return f"StoredModel({self.card.name!r}, goal={self.card.goal!r}: {counted(len(self.labels), 'label')})"

    @property
    def labels(self) -> tuple[str, ...]:
        return self.labeller.labels

    def predict(self, table: Any) -> pd.DataFrame:
        """Label raw rows.

        Parameters
        ----------
        table : DataFrame, path or list of paths
            Columns are matched by name, and any others are passed over.

        Returns
        -------
        DataFrame
            1 or 0, with a column per label and every row in its place. An empty row has no label.
        """
        return self._table(table, probabilities=False)

    def predict_proba(self, table: Any) -> pd.DataFrame:
        """The chance that each label is on. Thresholds are tuned, so `predict` is not this rounded.

        Parameters
        ----------
        table : DataFrame, path or list of paths

        Returns
        -------
        DataFrame
            From 0 to 1, with a column per label and every row in its place. An empty row has NaN.
        """
        return self._table(table, probabilities=True)

    def evaluate(self, table: Any, options: ReadOptions | None = None) -> Evaluated:
        """Score the model on rows that have their labels in the columns of the training file.

        Parameters
        ----------
        table : DataFrame, path or list of paths
        options : ReadOptions, optional
            The `sheet`, `encoding` or `day_first` of the file, where it leaves a doubt.

        Returns
        -------
        Evaluated
            Its `scores` hold every metric of `flat_scores`.
        """
        return evaluated(self.labeller, read_labelled_rows(table, self.schema, options), self.card.renamed)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model as a `.lwmodel` file.

        Parameters
        ----------
        path : str or Path
        """
        Path(path).write_bytes(self.to_bytes())

    def to_bytes(self) -> bytes:
        """The content of the `.lwmodel` file."""
        return write_model(self.card, self.schema, self.labeller)

    def describe(self) -> str:
        """What the model is, and its score, in a sentence or two."""
        card, metric = self.card, FLAT_METRICS[self.card.goal]
        said = (
            f"{card.title}, trained on {counted(card.training_rows, 'row')} for {counted(len(self.labels), 'label')}."
        )
        if card.goal not in card.scores:
            return said
        return (
            f"{said} {metric.title}: {card.scores[card.goal]:.3f} on {counted(card.scored_rows, 'row')}, out of fold."
        )

    def _table(self, table: Any, probabilities: bool) -> pd.DataFrame:
        rows = read_new_rows(table, self.schema)
        on, chances = self.labeller.label(rows.features)
        values = in_place(rows, chances, np.nan) if probabilities else in_place(rows, on.astype(np.int8), 0)
        if isinstance(table, pd.DataFrame):
            return pd.DataFrame(values, table.index, list(self.labels), copy=False)
        names = pd.Index(in_place(rows, rows.row_names.to_numpy(object), ""), name=rows.row_names.name)
        return pd.DataFrame(values, names, list(self.labels), copy=False)


def train_model(
    dataset: Dataset, goal: Goal | None = None, model: str | None = None, *, analysis: Analysis | None = None
) -> StoredModel:
    """Train a model on every labelled row, for every label.

    Parameters
    ----------
    dataset : Dataset
        From `read_dataset` or `load_sample`.
    goal : str, default "accuracy"
        What to be good at: "accuracy" (Jaccard overlap), "example_f1", "micro_f1", "macro_f1", "exact_match" or
        "hamming_loss".
    model : str, optional
        A name such as "forest", "ncc" or "ildlr". By default, the winner of the Model page's leaderboard.
    analysis : Analysis, optional
        Settings from the app, which `goal` and `model` overrule.

    Returns
    -------
    StoredModel

    Examples
    --------
    >>> from mlcore import load_sample
    >>> ds = load_sample("planted_chain")
    >>> train_model(ds, goal="micro_f1", model="linear").predict(ds.table[:5]).shape == (5, len(ds.labels.names))
    True
    """
    analysis = analysis or Analysis()
    analysis = analysis.replace(goal=check_goal(goal)) if goal else analysis
    with step(0, 0.5):
        chosen = choose_model(dataset, analysis, model)
    with step(0.5, 1):
        return stored_model(chosen, analysis.goal, analysis.model.thresholds, {})


def stored_model(
    model: Model, goal: Goal, thresholds: OwnThresholds, renamed: dict[str, str | None], measured: bool = True
) -> StoredModel:
    """Train a chosen model. If `measured`, its card has the scores that the Model page shows."""
    problem = model.problem
    card = ModelCard(
        name=model.name, title=model.title, goal=goal, training_rows=len(problem.labelled), renamed=renamed
    )
    if measured:
        with step(0, 0.4, "Scoring"):
            found = with_thresholds(out_of_fold(scored_part(problem), model.method), thresholds)
        card = card.replace(scored_rows=len(found.rows), scores=found.scores)
    with step(0.4 if measured else 0, 1, "Training"):
        labeller = final_labeller(problem, model.method, thresholds)
    # The reader's decisions quote cells, and no model needs them.
    return StoredModel(card, schema_of(problem.dataset).replace(decisions=()), labeller)


def renamed_labels(work: Work) -> dict[str, str | None]:
    """The labels of the files that the analysis renames, merges or drops, which `evaluate` has to do likewise."""
    return {old: new for old, new in new_names(work.dataset, work.analysis.cleaning.applied).items() if new != old}


def load_model(path: str | os.PathLike[str]) -> StoredModel:
    """Open a `.lwmodel` file. It holds no code, and all of it is checked.

    Parameters
    ----------
    path : str or Path

    Returns
    -------
    StoredModel

    Raises
    ------
    DataError
        If the file is damaged, too large or from a newer release.
    """
    with Path(path).open("rb") as file:
        return StoredModel(*read_model(file, Path(path).name))
