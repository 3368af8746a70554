"""What the browser holds: the view in its URL, and the visitor's token in a cookie."""

import hmac
import json
from dataclasses import dataclass, replace
from pathlib import Path

import streamlit as st

from mlcore.analysis.analysis import Analysis
from mlcore.export.link import from_query, to_query
from mlcore.runtime.phrases import counted, listed
from mlcore.ui.session import Session
from mlcore.workspace.visitor import TOKEN
from mlcore.workspace.workspace import Workspace

# The longest that browsers allow. Every visit starts it again.
COOKIE_DAYS = 400
NOTICE = "link notice"
LEFT_OUT, SIGNATURE = "left_out", "from"

_SCRIPT = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")


@dataclass(frozen=True)
class Notice:
    """What could not be followed. `view` is the query of a view that the visitor may yet choose to open."""

    message: str
    view: dict[str, str] | None = None


def token(workspace: Workspace) -> str | None:
    """The token that the browser sent."""
    sent = st.context.cookies.get(_cookie_name(workspace))
    return sent if isinstance(sent, str) else None


def hand_over(session: Session) -> None:
    """Give the browser its token, and the script that watches its connection."""
    given = {"name": _cookie_name(session.works.workspace), "token": session.token, "form": TOKEN, "days": COOKIE_DAYS}
    with st.container(key="lw-hidden"):
        st.html(f"<script>{{const given = {json.dumps(given)};\n{_SCRIPT}}}</script>", unsafe_allow_javascript=True)


def query(session: Session) -> tuple[dict[str, str], list[str]]:
    """The query of the open view, and the settings too long for it. An upload's settings are never in a URL."""
    start = session.start_of(session.current)
    settings, left_out = to_query(session.work.analysis, start) if start else ({}, [])
    named = {LEFT_OUT: ",".join(left_out)} if left_out else {}
    return {"data": session.current} | settings | named, left_out


def show(session: Session) -> None:
    """Put the open view in the URL, signed so that this visitor's own old addresses can be told from links."""
    wanted = query(session)[0]
    if len(wanted) > 1:
        wanted[SIGNATURE] = _signature(session, wanted)
    if st.query_params.to_dict() != wanted:
        st.query_params.from_dict(wanted)


def follow(session: Session) -> None:
    """Open the view that the URL names, and leave a notice of whatever could not be followed."""
    given = st.query_params.to_dict()
    signature, key = given.pop(SIGNATURE, None), given.get("data")
    if key is None:
        return
    if not session.works.can_open(key):
        st.session_state[NOTICE] = Notice(
            "This address names an upload that is not here: it is someone else's, or is no longer kept. "
            "Open its file or its saved analysis on the Data page."
        )
        return
    session.current = key
    names_settings = any(name.partition(".")[0] in Analysis.model_fields for name in given)
    if not names_settings or session.start_of(key) is None or given == query(session)[0]:
        return
    if signature == _signature(session, given) and session.works.has_changed(key):
        # An older tab was reloaded, which must not take back what was done since.
        message = "You have changed this analysis since this address was made. The page shows it as it is now."
        st.session_state[NOTICE] = Notice(message, given)
    else:
        open_view(session, given)


def open_view(session: Session, given: dict[str, str]) -> None:
    """Put the settings of a query in force."""
    st.session_state.pop(NOTICE, None)
    start = session.start_of(given["data"])
    if start is None:
        return
    analysis, refused = from_query(given, start)
    with session.works.lock:
        work = session.work_on(given["data"])
        kept = {"held_back": work.analysis.held_back, "lessons": work.analysis.lessons | analysis.lessons}
        session.restore(replace(work, analysis=analysis.replace(**kept)))
    missing = [key for key in analysis.benchmark.datasets or () if not session.works.can_open(key)]
    sentences = []
    if refused:
        sentences.append(f"The link's value for {listed(refused)} is not valid, so the default is shown.")
    if left_out := given.get(LEFT_OUT):
        sentences.append(f"The link had no room for {listed(left_out.split(','))}. Ask its sender for the saved file.")
    if missing:
        sentences.append(
            f"The link's benchmark also has {counted(len(missing), 'upload')} that only its sender has, "
            "so yours may name another winner."
        )
    if sentences:
        st.session_state[NOTICE] = Notice(" ".join(sentences))


def _signature(session: Session, given: dict[str, str]) -> str:
    return hmac.new(session.token.encode(), json.dumps(given, sort_keys=True).encode(), "sha256").hexdigest()[:8]


def _cookie_name(workspace: Workspace) -> str:
    # Cookies ignore the port. The work must be found on any port, and other servers' cookies left alone.
    return f"labelweave-{workspace.database.id if workspace.policy.folder else st.get_option('server.port')}"
