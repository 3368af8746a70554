"""The queue: its filters, its entries, and what an answer does."""

from collections.abc import Callable, Sequence
from typing import Any

import pandas as pd
import streamlit as st
from pydantic import ValidationError

from mlcore.analysis.analysis import Analysis
from mlcore.analysis.cleaning import decisions, findings, queue
from mlcore.analysis.cleaning.audit import Audit, SearchScope, audit, first_scope, proposals
from mlcore.analysis.cleaning.reasons import cell_facts
from mlcore.analysis.cleaning.settings import DECISIONS, MENDS, MOST_DECISIONS, SKIPS
from mlcore.analysis.rows import label_titles, text_columns
from mlcore.figures.cleaning.suspects import mistakes_by_label
from mlcore.runtime.phrases import counted
from mlcore.ui import charts, held_back, jobs, rows, state, text, widgets
from mlcore.ui.cleaning import deck

HELD_ENTRIES = 8
TOOLS_HEIGHT = 30
ORDERS = {"chance": "Likeliest first", "label": "By label", "row": "By row"}


def controls(scope: SearchScope) -> None:
    dataset, settings = scope.problem.dataset, state.analysis().cleaning
    kinds: dict[str, str] = {
        kind: title for kind, title in findings.KIND_TITLES.items() if kind != "blank" or dataset.labels.unknown.nnz
    }
    lists = {"all": "All suspects", **kinds}
    if dataset.labels.unlabelled.any():
        lists["unlabelled"] = "Unlabelled rows"
    labels = dict(zip(dataset.labels.names, label_titles(dataset), strict=True))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        shown = widgets.choose("Show", "cleaning.show", lists, width=195)
        chosen = widgets.bound("cleaning.label", settings.label if settings.label in labels else None)
        st.selectbox("Label", list(labels), None, labels.__getitem__, placeholder="All labels", width=190, **chosen)
        widgets.choose("Order", "cleaning.order", ORDERS, disabled=shown == "unlabelled", width=140)
        with st.popover("Search", icon=":material/tune:"):
            about = "Blends three learners. It finds a little more, and takes several times as long."
            st.toggle("Search more thoroughly", help=about, **widgets.bound("cleaning.thorough"))
            if len(scope.problem.held_back):
                about = "This counts as a use of them: scores on labels that a model suggested flatter it."
                st.toggle("Search the held-back rows too", help=about, **widgets.bound("cleaning.held_back"))
    if settings.held_back and len(scope.problem.held_back):
        held_back.record(scope.problem, "cleaning queue")
    if shown != settings.show:
        state.change("cleaning.show", shown)


def best_so_far(scope: SearchScope) -> Audit | None:
    """The search or, while it runs, the one before the last decisions were applied, or else a first estimate."""
    settings, sample, estimate = state.analysis().cleaning, first_scope(scope), None
    same = state.dataset_as_read().digest, settings.applied.names, settings.held_back
    if sample and st.session_state.get("searched") != same:
        estimate = jobs.compute("Making a first estimate", audit, scope.problem, sample)
        if estimate is None:
            return None
    found = jobs.compute(
        "Searching for mistakes", audit, scope.problem, scope, keep=same, patience=0 if estimate else 1
    )
    if found:
        st.session_state["searched"] = same
    return found or estimate


def suspects(found: Audit, offered: pd.DataFrame) -> None:
    dataset, titles = found.dataset, label_titles(found.dataset)
    head = offered.head(HELD_ENTRIES)
    entries = [
        deck.DeckEntry(
            row=name,
            label=label,
            question=findings.question(cell.kind, titles[cell.label]),
            verdict=findings.verdict(cell.kind, cell.chance),
            cells=rows.html(dataset, cell.row, name=True, labels=True),
            on=on,
            reasons=findings.reasons(cell_facts(found, cell.row, cell.label), titles),
        )
        for cell, (name, label, on) in zip(head.itertuples(), queue.suggested(dataset, head), strict=True)
    ]
    _draw(entries, len(offered), "No suspect under these filters is waiting for an answer.")


def unlabelled(scope: SearchScope, table: pd.DataFrame) -> None:
    dataset, analysis = scope.problem.dataset, state.analysis()
    if not len(scope.unlabelled):
        text.alert("The unlabelled rows are all held back. To label them, include them under Search.")
        return
    found = jobs.compute("Proposing labels", proposals, scope.problem, scope, analysis.goal)
    if found is None:
        return
    names, titles = dataset.labels.names, label_titles(dataset)
    left = queue.offered_rows(dataset, found, table, analysis.cleaning)
    entries = [
        deck.DeckEntry(
            row=dataset.row_names[found.rows[at]],
            label="",
            question="Which labels does this row have?",
            verdict="Those with a ✓ are the model's proposal. The rows it is least sure of come first.",
            cells=rows.html(dataset, found.rows[at], name=True),
            offers=[
                deck.Offer(names[j], titles[j], findings.chance(chance), bool(on))
                for j, chance, on in zip(found.labels[at], found.chances[at], found.on[at], strict=True)
            ],
        )
        for at in left[:HELD_ENTRIES]
    ]
    _draw(entries, len(left), "No unlabelled row under these filters is waiting for an answer.", names)


def chart(found: Audit, left: pd.DataFrame) -> None:
    expected = queue.by_label(found.dataset, left)
    if expected.empty:
        return

    def choose(point: dict[str, Any]) -> None:
        label = expected.index[charts.custom_data(point)[0]]
        state.update("cleaning.label", lambda chosen: None if chosen == label else label)

    charts.show(mistakes_by_label(expected, _height() - TOOLS_HEIGHT), "mistakes-by-label", choose)


def actions(found: Audit, offered: pd.DataFrame, table: pd.DataFrame) -> None:
    """Applying decisions, accepting in bulk, and how the work is going."""
    analysis = state.analysis()
    with st.container(horizontal=True, vertical_alignment="center"):
        waiting = int((~table["applied"]).sum())
        st.button(
            f"Apply {counted(waiting, 'decision')}" if waiting else "Apply decisions",
            key="apply",
            type="primary",
            disabled=not waiting,
            help="From then on every page and model uses the mended labels, and the search starts again from them.",
            on_click=change,
            args=(decisions.with_all_applied,),
        )
        if analysis.cleaning.show != "unlabelled" and not found.scope.sampled_from:
            _bulk(found, offered)
        if skipped := len(analysis.cleaning.skipped):
            title = f"Bring back {skipped:,} skipped"
            st.button(title, key="unskip", on_click=state.change, args=("cleaning.skipped", ()))
    text.caption(
        f"{findings.progress(table)} {findings.hits(*decisions.recent_hits(table))}".strip() or "No decisions yet."
    )


def change(function: Callable[[Analysis], Analysis]) -> None:
    """Change the decisions, unless there would be too many."""
    try:
        state.update("", function)
    except ValidationError:
        st.toast(f"Up to {MOST_DECISIONS:,} decisions can be kept. Download your file and go on from that.")


def _bulk(found: Audit, offered: pd.DataFrame) -> None:
    least = state.analysis().cleaning.bulk_from
    # Compared as shown, so that an entry that reads 90% is accepted from 90%.
    chosen = offered[offered["chance"].astype(float).round(2) >= least]
    as_read = state.dataset_as_read()

    def accept() -> None:
        answers = queue.suggested(found.dataset, chosen)
        change(lambda analysis: decisions.with_answers(analysis, as_read, answers, "bulk"))

    with st.popover("Accept in bulk", icon=":material/done_all:"):
        percent = widgets.bound("cleaning.bulk_from", min(round(100 * least), 99), lambda value: value / 100)
        st.slider("From a chance of", 50, 99, format="%d%%", width=300, **percent)
        text.caption(findings.bulk(chosen))
        st.button(f"Accept {counted(len(chosen), 'suggestion')}", key="accept", disabled=chosen.empty, on_click=accept)


def _draw(entries: Sequence[deck.DeckEntry], left: int, empty: str, labels: Sequence[str] = ()) -> None:
    settings, as_read = state.analysis().cleaning, state.dataset_as_read()

    def pressed(key: dict[str, Any]) -> None:
        if key["action"] == "undo":
            if _can_undo():
                state.undo(announce=False)
        elif key["action"] == "skip":
            change(lambda analysis: decisions.with_skip(analysis, key["row"], key["label"]))
        elif key["label"]:
            answer = key["row"], key["label"], key["on"] == (key["action"] == "yes")
            change(lambda analysis: decisions.with_answers(analysis, as_read, [answer], "queue"))
        else:
            change(lambda analysis: decisions.with_row(analysis, as_read, key["row"], key["labels"]))

    view = repr((as_read.digest, settings.show, settings.label, settings.order))
    deck.draw(entries, left, empty, view, labels, _can_undo(), _height(), pressed)


def _height() -> int:
    """The same for every entry, so that nothing below the queue moves."""
    return 480 if text_columns(state.dataset_as_read()) or state.analysis().cleaning.show == "unlabelled" else 380


def _can_undo() -> bool:
    """The history is shared by all pages, but this key takes back only what was done here."""
    return any(noun in (state.last_change() or "") for noun in (DECISIONS, MENDS, SKIPS))
