"""Ways to hand an analysis to someone else."""

from dataclasses import replace
from urllib.parse import urlencode, urljoin

import streamlit as st

from mlcore.analysis.export.labelling import choose_model
from mlcore.analysis.export.orders import chosen_order, offered_orders
from mlcore.analysis.problem import flat_problem
from mlcore.export.bundle import csv_files
from mlcore.export.code import needs_saved_analysis, order_code, reproducing_code
from mlcore.export.files import zip_bytes
from mlcore.export.graphs import chain_graphml, labels_graphml
from mlcore.export.pages import PAGES, PARTS
from mlcore.export.report import build_report, chosen_parts, report_html
from mlcore.export.saved import companions
from mlcore.export.tables import excel_bytes
from mlcore.runtime.phrases import listed
from mlcore.ui import address, jobs, shell, state, text, widgets
from mlcore.ui.export.downloads import download


def save_and_link() -> None:
    session = state.session()
    saving, linking = st.columns(2, gap="large")
    with saving:
        text.plain(
            "One file holds the data, how it was read, and every setting, pinned order, mask and review decision. "
            "Open it on the Data page of any Labelweave, or give it to the labelweave command."
        )
        if others := companions(session.work, session.works):
            text.alert(f"It also holds your benchmark's uploads: {listed(work.dataset.name for work in others)}.")
        shell.save_button("Save the analysis", "save-analysis")
        text.caption(shell.keeping())
    with linking:
        if not session.start_of(session.current):
            text.plain("Your uploads are private, so no link shows them to anyone else. Send the saved file instead.")
            return
        query, left_out = address.query(session)
        text.plain("On this dataset, the address of any page restores its view. Copy it from the browser, or here.")
        pages = {name: page.title for name, page in PAGES.items()}
        name = st.selectbox("Link to", list(pages), 2, format_func=pages.__getitem__)
        st.code(urljoin(st.context.url or "", f"{name}?{urlencode(query)}"), None, wrap_lines=True)
        if left_out:
            text.alert(f"Too long for a link, and left out: {listed(left_out)}. The saved file has them.", "warning")


def report() -> None:
    session = state.session()
    work = session.work
    left, right = st.columns([1, 2.4], gap="large")
    with left:
        parts = widgets.bound("export.parts", chosen_parts(work))
        st.multiselect("Parts", list(PARTS), format_func=lambda key: PARTS[key].title, wrap=True, **parts)
        rows = st.toggle("Allow individual rows", help="Row names and their labels, such as the review list.")
    with right:
        text.plain("One HTML file with the charts, verdicts and settings. It opens without a network.")
        others = {other.key: other for other in companions(work, session.works)}
        # A copy, since the job must not see later changes; which tab is open changes no report.
        now = replace(work, analysis=work.analysis.replace(tabs={}), new_rows=())
        made = jobs.compute("Making the report", build_report, now, others, rows, button="Make the report")
        if made is None:
            return
        for failure in made.failures:
            text.alert(failure, "warning")
        with st.container(horizontal=True):
            download("Report", lambda: report_html(made), "report.html", type="primary")
            download("Tables as Excel", lambda: excel_bytes(made.tables()), "tables.xlsx")
            download("Tables as CSV", lambda: zip_bytes(csv_files(made)), "tables.zip")
        for title, sections in made.parts.items():
            text.caption(f"{title}: {' · '.join(section.title for section in sections)}")


def python() -> None:
    work = state.session().work
    if not work.dataset.features.shape[1]:
        text.plain("Without features there is no model to reproduce. The next tab has the orders.")
        return
    # Which tab is open changes no model, so it must not start the choice anew.
    model = jobs.compute("Choosing the model", choose_model, work.mended, work.analysis.replace(tabs={}))
    if model is None:
        return
    code, where = reproducing_code(work, model), ""
    if needs_saved_analysis(work):
        where = " Save the analysis, and run it in the folder that holds that file."
    elif work.sources:
        where = " Run it in the folder that holds your data files."
    text.plain(f"This cross-validates the model in use, {model.title}, and gives the findings of its pages.{where}")
    st.code(code)
    download("Script", lambda: code, "reproduce.py")


def order_and_graphs() -> None:
    analysis = state.analysis()
    problem = flat_problem(state.dataset(), analysis)
    key, order = chosen_order(problem, analysis)
    left, right = st.columns([1, 2.4], gap="large")
    with left:
        widgets.choose("Order", "export.order", offered_orders(problem, analysis), key)
        download("Chain as GraphML", lambda: chain_graphml(problem, analysis), "chain.graphml")
        download("Label graph as GraphML", lambda: labels_graphml(problem, analysis), "labels.graphml")
        text.caption("The label graph has the Co-occurrence page's measure and threshold.")
    with right:
        st.code(order_code(order, problem.dataset.labels.names), height=360 if len(order) > 60 else "content")
