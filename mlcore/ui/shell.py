"""What surrounds every page: the navigation and the dataset switcher."""

from typing import Any

import streamlit as st

from mlcore.data.errors import DataError
from mlcore.runtime.paths import app_folder
from mlcore.ui import state, text, widgets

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
_STYLE = """<style>
[data-testid="stMainBlockContainer"] {padding: 2.6rem 2.2rem 4rem; max-width: 1560px}
[data-testid="stHeader"] {background: transparent; pointer-events: none}
[data-testid="stHeader"] button {pointer-events: auto}
.st-key-lw-heading h1 {padding: 0 0 1rem}
.st-key-lw-heading .lw-caption {font-size: 1rem !important; padding-bottom: .2rem}
</style>"""


def run() -> None:
    """Draw the shell and the current page."""
    st.set_page_config("Labelweave", layout="wide", initial_sidebar_state=250)
    page = _navigation()
    st.html(_STYLE)
    with st.sidebar:
        _switcher()
    try:
        page.run()
    except DataError as error:
        text.alert(str(error), "error")


def ensure_navigation() -> None:
    """Streamlit runs a deep-linked file of pages/ without app.py; one call of `st.navigation` ends that."""
    if _MARKER not in st.session_state:
        _navigation()
        st.rerun()


def _navigation() -> Any:
    st.session_state[_MARKER] = True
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
    visit = state.visit()
    titles = visit.titles()
    st.selectbox(
        "Dataset",
        list(titles),
        format_func=titles.__getitem__,
        **widgets.mirror("dataset", visit.current, lambda: state.switch_to(st.session_state["dataset"])),
    )
    rows, labels = state.dataset().labels.shape
    text.caption(f"{rows:,} rows · {state.dataset().features.shape[1]:,} features · {labels:,} labels")
