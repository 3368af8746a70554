"""The standings of a benchmark, and the detail behind them."""

import pandas as pd
import streamlit as st

from mlcore.analysis.benchmark import findings
from mlcore.analysis.benchmark.standings import Standings
from mlcore.analysis.catalogue import FAMILIES
from mlcore.analysis.study import Study
from mlcore.figures.benchmark.standings import critical_difference_chart, scores_chart, trade_off_chart
from mlcore.ui import charts, state, text, widgets

LEVELS = (0.01, 0.05, 0.1, 0.2)


def headline(found: Standings, finished: bool = True) -> None:
    """The finding, the ranks and the table of scores."""
    if found.ranking:
        text.finding(findings.ranks(found) if finished else f"So far: {findings.ranks(found)}")
        charts.show(critical_difference_chart(found), "ranks")
    elif finished:
        text.finding(findings.ranks(found))
    with st.container(gap=None):
        st.dataframe(_written(found))
        charts.download(found.table(), "scores")
    for failure in findings.failures(found):
        text.alert(failure, "warning")


def details(found: Standings, study: Study) -> None:
    sections = {"Scores by dataset": lambda: charts.show(scores_chart(found), "scores-by-dataset")}
    if found.ranking:
        sections |= {"Time against score": lambda: _trade_off(found), "The tests": lambda: _tests(found)}
    sections["Every fold"] = lambda: charts.table(_folds(study), "folds", hide_index=True)
    widgets.tabs("benchmark", sections)


def _written(found: Standings) -> pd.DataFrame:
    """Mean ± spread, with a method per row so that the table stays narrow."""
    mean = found.mean.map("{:.3f}".format, na_action="ignore").astype(object)
    spread = found.spread.map(" ± {:.3f}".format, na_action="ignore").astype(object)
    return (mean.fillna("–") + spread.fillna("")).T.rename(found.titles).rename_axis(f"{found.metric.title} ± SD")


def _folds(study: Study) -> pd.DataFrame:
    metrics = FAMILIES[state.analysis().benchmark.family].metrics
    cells = study.cells.assign(method=study.cells["method"].map(study.titles), fold=study.cells["fold"] + 1)
    if study.failures.empty:
        cells = cells.drop(columns="error")
    return cells.rename(columns=lambda key: metrics[key].title if key in metrics else key.capitalize())


def _trade_off(found: Standings) -> None:
    text.finding(findings.trade_off(found))
    text.caption(
        "Within each dataset, times and scores are scaled from 0 to 1, then averaged. The best place is the top left. "
        "Times vary with whatever else the server was doing."
    )
    charts.show(trade_off_chart(found), "time-against-score")


def _tests(found: Standings) -> None:
    ranking = found.ranking
    assert ranking
    datasets, methods = ranking.ranks.shape
    left, right = st.columns([1, 2.4], gap="large")
    with left:
        about = "The method that each of the others is tested against."
        titles = {key: found.titles[key] for key in ranking.ranks.columns}
        widgets.choose("Control", "benchmark.control", titles, found.control, help=about)
        levels = {level: f"{level:.0%}" for level in sorted({*LEVELS, state.analysis().benchmark.level})}
        about = "How often the tests may report a difference where there is none."
        widgets.choose("Level", "benchmark.level", levels, help=about)
    with right:
        if datasets == 1:
            text.plain("Friedman's test needs two or more datasets.")
        else:
            text.plain(
                f"Friedman's test asks whether the {methods} methods rank alike on the {datasets} datasets: "
                f"χ² = {ranking.chi2:.2f}, p = {ranking.p:.2g}. If p is below {ranking.level:g}, Bonferroni-Dunn calls "
                f"a method different from the control when their mean ranks are {ranking.critical:.3f} or more apart."
            )
            text.caption(
                "Both tests assume unrelated datasets, and are rough and weak with only a few. "
                "Choose the control before you look: picking the winner afterwards flatters it."
            )
        charts.table(ranking.ranks.T.rename(found.titles), "ranks-by-dataset")
