"""How well can these labels be predicted, and where does it go wrong?"""

from functools import partial

import streamlit as st

from mlcore.analysis.model import findings
from mlcore.analysis.model.leaderboard import Leaderboard, leaderboard
from mlcore.analysis.model.methods import offered_models, whole_problem
from mlcore.analysis.model.review import chosen_model, review
from mlcore.figures.model.scores import leaderboard_chart
from mlcore.ui import charts, jobs, page, state, text, widgets
from mlcore.ui.model import controls, one_label, tabs
from mlcore.workspace.estimates import contest_bytes

page.begin("model")
contest = controls.contest()
dataset, analysis = state.dataset(), state.analysis()
problem, offered, needs = (
    whole_problem(dataset, analysis),
    offered_models(dataset, analysis),
    contest_bytes(contest.problem),
)


def so_far(board: Leaderboard) -> None:
    if said := findings.so_far(board):
        text.finding(said)
    charts.show(leaderboard_chart(board), "leaderboard-so-far")


left, right = st.columns([1, 2.4], gap="medium")
with left:
    page.goal()
    controls.model_choice(offered)
    about = "Also try every learner, ILDLR and top-down models where they would take long. Predict follows the winner."
    st.toggle("Slow models too", help=about, **widgets.bound("model.thorough"))
    notes = st.container()

with right:
    kept = contest.problem.digest
    board = jobs.compute("Comparing the models", leaderboard, contest, partial_view=so_far, keep=kept, needs=needs)
    if board is None or board.winner is None:
        st.stop()
    # While a new board is being made, everything below still describes the last one.
    current = board.contest.digest == contest.digest
    model = chosen_model(offered if current else {}, analysis, board.winner.model)
    arguments = (board.contest, model, analysis.model.thresholds)
    found = jobs.compute("Scoring the model", review, *arguments, keep=kept, needs=needs)
    if found is None:
        st.stop()
    text.finding(findings.headline(board, found))
    winner = board.winner.model.name

    def clicked(point: dict[str, object]) -> None:
        if name := charts.custom_data(point)[0]:
            controls.choose(None if name == winner else name)

    charts.show(leaderboard_chart(board, found.model.name), "leaderboard", clicked)
with notes:
    text.caption(findings.board_notes(board, problem))
    for entry in board.entries:
        if entry.error:
            text.alert(f"{entry.model.title} failed: {entry.error}", "warning")

widgets.tabs(
    "model",
    {
        "Every label": partial(tabs.every_label, found),
        tabs.ONE_LABEL: partial(one_label.show, found),
        "Mistakes": partial(tabs.mistakes, found),
        "More rows?": partial(tabs.more_rows, found, needs),
        "Confirm and download": partial(tabs.confirm_and_download, found, problem),
    },
)
