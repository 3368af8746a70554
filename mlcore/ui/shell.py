"""What surrounds every page: the navigation, the dataset switcher and Save."""

from typing import Any

import streamlit as st

from mlcore.data.errors import DataError
from mlcore.export.files import file_stem
from mlcore.export.saved import SUFFIX, save
from mlcore.runtime.paths import app_folder
from mlcore.samples.catalogue import SAMPLES
from mlcore.ui import address, offline, state, text, widgets

PAGES = {
    "data": ("Data", "table_view"),
    "cooccurrence": ("Co-occurrence", "grid_on"),
    "chain_order": ("Chain order", "route"),
    "compare_orders": ("Compare orders", "swap_vert"),
    "missing_labels": ("Missing labels", "help_center"),
    "hierarchy": ("Hierarchy", "account_tree"),
    "benchmark": ("Benchmark", "leaderboard"),
    "export": ("Export", "ios_share"),
    "learn": ("Learn", "school"),
}
_MARKER = "navigation"
_ICON = """<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32" fill="none" stroke-width="6">
<path stroke="#e8862e" d="M10 2v28M22 2v28"/><path stroke="#3b82d6" d="M2 10h16m8 0h4M2 22h4m8 0h16"/></svg>"""
_STYLE = """<style>
[data-testid="stSidebarHeader"] > :first-child {display: flex; align-items: center; gap: .5rem; width: auto}
[data-testid="stSidebarHeader"] > :first-child::after {content: "Labelweave"; font-size: 1.2rem; font-weight: 700}
[data-testid="stMainBlockContainer"] {padding: 2.6rem 2.2rem 4rem; max-width: 1560px}
[data-testid="stHeader"] {background: transparent; pointer-events: none}
[data-testid="stHeader"] button {pointer-events: auto}
.lw-heading {display: flex; flex-wrap: wrap; align-items: baseline; gap: 0 1rem}
.lw-heading h1 {margin: 0; padding: 0; font-size: 1.9rem; font-weight: 700}
.lw-heading span {opacity: .72}
[data-testid="stMetricValue"] {font-size: 1.7rem}
/* Streamlit's chart text is too faint for a projector. */
.js-plotly-plot text {fill-opacity: .92 !important}
div:has(> .st-key-lw-hidden), .st-key-lw-hidden {display: none}
</style>"""

offline.stop_address_lookups()


def run() -> None:
    """Draw the shell and the current page."""
    page = _navigation()
    st.html(_STYLE)
    st.logo(_ICON)
    state.remember()
    address.hand_over(state.session().token)
    with st.sidebar:
        _switcher()
        with st.container(horizontal=True):
            save_button("Save", "save")
            _close_button()
    # The notice always has its place, or the page below would be drawn afresh when it goes.
    place = st.empty()
    if notice := st.session_state.get(address.NOTICE):
        with place.container(horizontal=True, vertical_alignment="center"):
            text.alert(notice, "warning")
            st.button("Dismiss", on_click=lambda: st.session_state.pop(address.NOTICE, None))
    try:
        page.run()
    except DataError as error:
        text.alert(str(error), "error")


def ensure_navigation() -> None:
    """Streamlit runs a deep-linked file of pages/ without app.py; one call of `st.navigation` ends that."""
    if _MARKER not in st.session_state:
        _navigation()
        st.rerun()


def save_button(label: str, key: str, **look: Any) -> None:
    """Downloads the open analysis as it stands when the button is pressed."""
    session = state.session()
    st.download_button(
        label,
        lambda: save(session.work, session.works),
        file_stem(session.work.dataset.name) + SUFFIX,
        "application/octet-stream",
        key=key,
        on_click="ignore",
        icon=":material/save:",
        **look,
    )


def _navigation() -> Any:
    st.session_state[_MARKER] = True
    # Without an icon of our own, set first, the browser would fetch each page's icon from Google.
    st.set_page_config("Labelweave", _ICON, "wide", initial_sidebar_state=250)
    pages = [
        st.Page(
            app_folder() / "pages" / f"{name}.py",
            title=title,
            icon=f":material/{icon}:",
            url_path="home" if name == "data" else name,
        )
        for name, (title, icon) in PAGES.items()
    ]

    def data() -> None:
        st.switch_page(pages[0], query_params=st.query_params.to_dict())

    # The first page lives at "/", and Streamlit would call a link to "/data" not found.
    return st.navigation([*pages, st.Page(data, visibility="hidden")], expanded=True)


def _switcher() -> None:
    session = state.session()
    titles = session.titles()
    st.selectbox(
        "Dataset",
        list(titles),
        format_func=titles.__getitem__,
        **widgets.mirror("dataset", session.current, lambda: state.switch_to(st.session_state["dataset"])),
    )
    rows, labels = state.dataset().labels.shape
    text.caption(f"{rows:,} rows · {state.dataset().features.shape[1]:,} features · {labels:,} labels")
    if (most := state.analysis().evaluation.max_rows) and most < rows:
        text.caption(f"Models use a sample of {most:,} rows.")
        st.button("Use all rows", on_click=state.change, args=("evaluation.max_rows", None))


def _close_button() -> None:
    session = state.session()
    if session.current not in SAMPLES and not session.start_of(session.current):
        with st.popover("Close", key=f"close:{session.current}"):
            text.plain("This drops the dataset and its analysis from the server. Save it first if you need it.")
            st.button("Close this dataset", on_click=session.close, args=(session.current,))
