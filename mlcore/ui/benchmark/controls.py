"""The choice of datasets and methods."""

import streamlit as st

from mlcore.analysis.benchmark.plan import chosen_datasets, chosen_methods, offered_datasets
from mlcore.analysis.benchmark.settings import BenchmarkSettings
from mlcore.analysis.benchmark.standings import metric_key
from mlcore.analysis.catalogue import FAMILIES, PAPERS, methods
from mlcore.samples.catalogue import SAMPLES
from mlcore.ui import state, text, widgets


def show() -> None:
    session, analysis = state.session(), state.analysis()
    settings = analysis.benchmark
    family, paper = FAMILIES[settings.family], PAPERS[settings.family]

    def change_family(chosen: str) -> None:
        def changed(now: BenchmarkSettings) -> BenchmarkSettings:
            # Methods and metrics belong to one family; the uploads that were chosen may suit the next.
            keep = now.datasets if set(now.datasets or ()) & set(session.uploads()) else None
            return now.replace(family=chosen, datasets=keep, methods=None, metric=None, control=None)

        state.update("benchmark", changed)

    st.selectbox(
        "Family",
        list(FAMILIES),
        format_func=lambda key: FAMILIES[key].title,
        **widgets.tied("benchmark family", settings.family, change_family),
    )
    titles = session.titles()
    plain = titles | {key: sample.title for key, sample in SAMPLES.items()}
    if len(set(plain.values())) == len(plain):
        titles = plain
    st.multiselect(
        "Datasets",
        offered_datasets(settings.family, session.works),
        format_func=titles.__getitem__,
        wrap=True,
        help="Files that you open on the Data page appear here.",
        **widgets.bound("benchmark.datasets", chosen_datasets(session.work, session.works)),
    )
    st.toggle("Follow the paper's protocol", **widgets.bound("benchmark.paper"))
    if settings.paper:
        text.caption(f"{paper.about} It compares {len(paper.methods)} methods.")
    else:
        offered = methods(family.key, analysis)
        st.multiselect(
            "Methods",
            list(offered),
            format_func=lambda key: offered[key].title,
            wrap=True,
            help="Each runs with the settings on its own page.",
            **widgets.bound("benchmark.methods", chosen_methods(analysis)),
        )
    metrics = {key: metric.title for key, metric in family.metrics.items()}
    widgets.choose(
        "Score", "benchmark.metric", metrics, metric_key(analysis), help=family.metrics[metric_key(analysis)].about
    )
