"""Handing the trained model over as a file."""

import streamlit as st

from mlcore.analysis.model.methods import Model
from mlcore.analysis.model.settings import OwnThresholds
from mlcore.analysis.problem import Problem
from mlcore.evaluation.goals import Goal
from mlcore.export.files import file_stem
from mlcore.stored.contents import kept_of_the_data
from mlcore.stored.file import SUFFIX, check_storable
from mlcore.stored.model import StoredModel, renamed_labels, stored_model
from mlcore.ui import jobs, state, text
from mlcore.ui.export.downloads import download


def model_file(model: Model, button: str | None = None) -> None:
    """Say what the file would hold, then offer it."""
    work = state.session().work
    arguments = (model.problem, model, work.analysis.goal, work.analysis.model.thresholds, renamed_labels(work))
    stored = jobs.compute("Preparing the model's file", _storable, *arguments, button=button)
    if stored is None:
        return
    text.plain(stored.describe())
    text.alert(kept_of_the_data(stored.labeller))
    download("Download the model", stored.to_bytes, f"model{SUFFIX}", type="primary")
    name = f"{file_stem(work.dataset.name)}-model{SUFFIX}"
    st.code(f"labelweave predict {name} new.csv --out labels.csv", "shell", wrap_lines=True)
    st.code(f'from mlcore import load_model\n\nload_model("{name}").predict("new.csv")', wrap_lines=True)


def _storable(
    problem: Problem, model: Model, goal: Goal, thresholds: OwnThresholds, renamed: dict[str, str | None]
) -> StoredModel:
    """`problem` tells the queue how much memory the job needs."""
    stored = stored_model(model, goal, thresholds, renamed)
    check_storable(stored.card, stored.labeller)
    return stored
