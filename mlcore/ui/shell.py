"""What surrounds every page: the navigation, the dataset switcher, Save, and what the server has to say."""

from typing import Any

import streamlit as st

from mlcore.data.errors import DataError
from mlcore.export.files import file_stem
from mlcore.export.pages import PAGES
from mlcore.export.saved import SUFFIX, save
from mlcore.runtime.paths import app_folder
from mlcore.runtime.phrases import counted
from mlcore.ui import address, callbacks, jobs, offline, state, store, text, widgets
from mlcore.workspace.estimates import COPIES_OF_FILE

_MARKER = "navigation"
_OPENING = "Opening your work"
_ICON = """<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32" fill="none" stroke-width="6">
<path stroke="#e8862e" d="M10 2v28M22 2v28"/><path stroke="#3b82d6" d="M2 10h16m8 0h4M2 22h4m8 0h16"/></svg>"""
_STYLE = """<style>
[data-testid="stSidebarHeader"] > :first-child {display: flex; align-items: center; gap: .5rem; width: auto}
[data-testid="stSidebarHeader"] > :first-child::after {content: "Labelweave"; font-size: 1.2rem; font-weight: 700}
/* All the pages, the dataset and Save fit a laptop's screen. */
[data-testid="stSidebarHeader"] {height: 3rem; margin-bottom: 0}
[data-testid="stSidebarNavLink"] {margin-block: 0; line-height: 1.75}
[data-testid="stNavSectionHeader"] {margin-top: .15rem; line-height: 1.6}
[data-testid="stSidebarNavSeparator"] {padding-top: .5rem}
[data-testid="stSidebarUserContent"] {padding-block: .7rem 1rem}
[data-testid="stSidebarUserContent"] [data-testid="stVerticalBlock"] {gap: .55rem}
[data-testid="stMainBlockContainer"] {padding: 2.6rem 2.2rem 4rem; max-width: 1560px}
[data-testid="stHeader"] {background: transparent; pointer-events: none}
[data-testid="stHeader"] button {pointer-events: auto}
.lw-heading {display: flex; flex-wrap: wrap; align-items: baseline; gap: 0 1rem}
.lw-heading h1 {margin: 0; padding: 0; font-size: 1.9rem; font-weight: 700}
.lw-heading span {opacity: .72}
[data-testid="stMetricValue"] {font-size: 1.7rem}
/* Streamlit's chart text is too faint for a projector. */
.js-plotly-plot text {fill-opacity: .92 !important}
[data-testid="stDataFrame"] [data-testid="stElementToolbar"] {top: -.35rem}
@media (max-width: 1100px) {[data-testid="stMainBlockContainer"] {padding-inline: 1rem}}
@media (max-width: 640px) {
    [data-testid="stMainBlockContainer"] {padding: 3.6rem 1rem 4rem}
    [data-testid="stHeader"] {background: Canvas}
}
div:has(> .st-key-lw-hidden), .st-key-lw-hidden {display: none}
.lw-offline [data-testid="stApp"] > * {opacity: .45}
.lw-offline [data-testid="stDialog"] {display: none}
.lw-offline [data-testid="stApp"]::after {position: fixed; inset: 0 0 auto; z-index: 1000000; padding: .6rem;
    text-align: center; font-weight: 600; color: #fff; background: #a34a00;
    content: "The connection was lost. The page will come back by itself, with every change that it had confirmed."}
</style>"""

offline.stop_address_lookups()
callbacks.shield_callbacks()


def run() -> None:
    """Draw the shell and the current page."""
    page = _navigation()
    st.html(_STYLE)
    st.logo(_ICON)
    session = state.begin_run()
    address.hand_over(session)
    with st.sidebar:
        _switcher()
    # These always have their place, or the page below would be drawn afresh when they come and go.
    opened = _opened()
    _notice(st.empty())
    _storage_warning(st.empty(), opened)
    with st.sidebar:
        _dataset_tools(opened)
    if not opened:
        return
    address.show(session)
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


def keeping() -> str:
    """How long this server keeps a visitor's work."""
    policy = state.session().works.workspace.policy
    until = "until you close it" if policy.folder else "until you close it or the server stops"
    if days := policy.expiry_days:
        until += f", or for {counted(days, 'day') if days == int(days) else f'{days:g} days'} after your last visit"
    return f"The server keeps every change as you make it, for this browser, {until}."


def _navigation() -> Any:
    st.session_state[_MARKER] = True
    # Without an icon of our own, set first, the browser would fetch each page's icon from Google.
    st.set_page_config("Labelweave", _ICON, "wide", initial_sidebar_state=250)
    groups: dict[str, list[Any]] = {}
    for page in PAGES.values():
        file, path = app_folder() / "pages" / f"{page.address}.py", "home" if page.address == "data" else page.address
        drawn = st.Page(file, title=page.title, icon=f":material/{page.icon}:", url_path=path)
        groups.setdefault(page.group, []).append(drawn)
    first = next(iter(groups.values()))

    def data() -> None:
        st.switch_page(first[0], query_params=st.query_params.to_dict())

    # The first page lives at "/", and Streamlit would call a link to "/data" not found.
    first.append(st.Page(data, visibility="hidden"))
    return st.navigation(groups, expanded=True)


def _opened() -> bool:
    """Whether the open dataset is in memory. Otherwise it is being read from the workspace, or cannot be."""
    session = state.session()
    works, key = session.works, session.current

    def read(*_: str) -> bool:
        return bool(works.record(key))

    if works.in_memory(key) or not works.has_changed(key):
        st.empty()
        return read()
    opened = jobs.compute(_OPENING, read, works.id, key, needs=COPIES_OF_FILE * works.stored_bytes(key))
    if opened:
        jobs.discard(_OPENING)
    return bool(opened)


def _notice(place: Any) -> None:
    if notice := st.session_state.get(address.NOTICE):
        with place.container(horizontal=True, vertical_alignment="center"):
            text.alert(notice.message, "warning")
            if notice.view:
                st.button("Show it as it was", on_click=address.open_view, args=(state.session(), notice.view))
            st.button("Dismiss", on_click=lambda: st.session_state.pop(address.NOTICE, None))


def _storage_warning(place: Any, opened: bool) -> None:
    works = state.session().works
    if cause := works.failure() or store.unopened:
        with place.container(horizontal=True, vertical_alignment="center"):
            text.alert(state.not_stored(cause), "error")
            if opened:
                save_button("Save", "save-unstored", type="primary")
            if works.failure():
                st.button("Try again", key="store-again", on_click=works.store_again)


def _switcher() -> None:
    session = state.session()
    titles = session.titles()
    chosen = widgets.tied("dataset", session.current, state.switch_to)
    st.selectbox("Dataset", list(titles), format_func=titles.__getitem__, **chosen)


def _dataset_tools(opened: bool) -> None:
    if opened:
        (rows, labels), features = state.dataset().labels.shape, state.dataset().features.shape[1]
        text.caption(f"{counted(rows, 'row')} · {counted(features, 'feature')} · {counted(labels, 'label')}")
        if (most := state.analysis().evaluation.max_rows) and most < rows:
            text.caption(f"Models use a sample of {most:,} rows.")
            st.button("Use all rows", on_click=state.change, args=("evaluation.max_rows", None))
    with st.container(horizontal=True):
        if opened:
            save_button("Save", "save", help=f"Download the data and every decision as one file. {keeping()}")
        _close_button()


def _close_button() -> None:
    session = state.session()
    key, changed = session.current, session.works.has_changed(session.current)
    if session.start_of(key):
        name, verb, loss = "Reset", "Reset this analysis", "your settings, pins and decisions on this dataset"
    else:
        name, verb, loss = "Close", "Close and delete", "this dataset, with its settings, pins and decisions,"
    with st.popover(name, key=f"close:{key}:{changed}", disabled=not changed):
        text.plain(f"This deletes {loss} from the server. It cannot be undone, so save first if you need it.")
        st.button(verb, key=f"delete:{key}", on_click=state.close, args=(key,))
