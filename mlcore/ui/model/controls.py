"""What the Model and Predict pages share: whether the data suits them, and the choice of model."""

import streamlit as st

from mlcore.analysis.model.leaderboard import Contest, contest_of
from mlcore.analysis.model.methods import Model
from mlcore.data.errors import DataError
from mlcore.ui import page, state, widgets

WINNER = ""
# These are in papers to be beaten, so the menu leaves them to the command line.
BASELINES = ("cc", "locc", "pwrakel")


def contest() -> Contest:
    """The open dataset's contest. If nothing can be learned from the data, this says so and ends the page."""
    try:
        return contest_of(state.dataset(), state.analysis())
    except DataError as error:
        page.does_not_fit(str(error), ["debian_text"])


def model_choice(offered: dict[str, Model]) -> None:
    chosen = state.analysis().export.model
    # Some of a hierarchy's models have two names.
    by_title = {model.title: name for name, model in reversed(offered.items()) if name not in BASELINES}
    titles = {name: model.title for name, model in offered.items() if name in (by_title.get(model.title), chosen)}
    titles = {WINNER: "The winner"} | titles
    st.selectbox(
        "Model",
        list(titles),
        format_func=titles.__getitem__,
        help="The model that labels new rows, here and on the command line. Those of the Methods pages use the "
        "settings on their own page.",
        **widgets.bound("export.model", chosen if chosen in offered else WINNER, lambda name: name or None),
    )


def choose(name: str | None) -> None:
    state.change("export.model", name)
