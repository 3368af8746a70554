"""What the browser holds: the view in its URL, and the visitor's token in a cookie."""

import json
from dataclasses import replace

import streamlit as st

from mlcore.export.link import from_query, to_query
from mlcore.runtime.phrases import listed
from mlcore.ui.session import Session

COOKIE_DAYS = 30
NOTICE = "link notice"

# Streamlit adds a history entry for each change of the query, which would bury the Back button under slider moves.
_SCRIPT = """<script>
document.cookie = %s + (location.protocol === "https:" ? "; Secure" : "");
history.pushState = (state, title, url) => History.prototype[
    new URL(url, location.href).pathname === location.pathname ? "replaceState" : "pushState"
].call(history, state, title, url);
</script>"""


def token() -> str | None:
    """The token that the browser sent."""
    return st.context.cookies.get(_cookie_name())


def hand_over(token: str) -> None:
    """Give the browser its token."""
    cookie = f"{_cookie_name()}={token}; Max-Age={COOKIE_DAYS * 86400}; Path=/; SameSite=Strict"
    with st.container(key="lw-hidden"):
        st.html(_SCRIPT % json.dumps(cookie), unsafe_allow_javascript=True)


def query(session: Session) -> tuple[dict[str, str], list[str]]:
    """The query of the open view, and the settings too long for it. An upload's settings are never in a URL."""
    analysis, start = session.work.analysis, session.start_of(session.current)
    settings, left_out = to_query(analysis, start) if start else ({}, [])
    return {"data": session.current} | settings, left_out


def show(session: Session) -> None:
    """Put the open view in the URL."""
    wanted = query(session)[0]
    if st.query_params.to_dict() != wanted:
        st.query_params.from_dict(wanted)


def follow(session: Session) -> None:
    """Open the view that the URL names, and leave a notice of whatever could not be followed."""
    given = st.query_params.to_dict()
    key = given.get("data")
    if key is None:
        return
    if key not in session.titles():
        st.session_state[NOTICE] = (
            "This address names an upload that is not here: it is someone else's, or is no longer kept. "
            "Open its file or its saved analysis on the Data page."
        )
        return
    session.current = key
    start = session.start_of(key)
    if start is None or given == query(session)[0]:
        return
    analysis, refused = from_query(given, start)
    # Following a link must not reset how often this visitor has looked at the held-back rows.
    looks = max(analysis.chains.confirmations, session.work.analysis.chains.confirmations)
    session.restore(replace(session.work, analysis=analysis.changed("chains.confirmations", looks)))
    if refused:
        st.session_state[NOTICE] = f"The link's value for {listed(refused)} is not valid, so the default is shown."


def _cookie_name() -> str:
    # Cookies ignore the port, and two servers on one host must not overwrite each other's.
    return f"labelweave-{st.get_option('server.port')}"
