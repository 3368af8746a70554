"""Slow work on a page: it runs in the background, shows progress, and survives widget changes and page switches."""

import secrets
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from mlcore.data.errors import DataError, TooLarge
from mlcore.runtime.cache import call_key, lookup
from mlcore.runtime.queue import Job, JobQueue, QueueFull
from mlcore.ui import state, text
from mlcore.workspace.estimates import checked_estimate

T = TypeVar("T")

# Work that ends within this time is shown without a progress bar flashing by.
PATIENCE_SECONDS = 0.7
POLL_SECONDS = 0.25
GIVE_WAY_SECONDS = 0.015

# While a kept result is on the page, its progress floats above the page, and what may be out of date is dimmed.
_UPDATING = """<style>
div:has(> [class*="st-key-lw-updating"]) {position: fixed; z-index: 1000; bottom: 1rem; right: 2.2rem; width: 30rem;
    max-width: 80vw}
[class*="st-key-lw-updating"] {padding: .5rem .9rem; border-radius: .6rem; background: Canvas;
    box-shadow: 0 1px 8px rgb(128 128 128 / .6)}
.lw-finding, .js-plotly-plot, [data-testid="stMetric"] {opacity: .6}
</style>"""

_queue = JobQueue()


@dataclass
class TabJobs:
    """One browser tab's jobs, by slot, the keys of those that it cancelled, and the results that it keeps in place."""

    visitor: str = field(default_factory=secrets.token_hex)
    jobs: dict[str, Job] = field(default_factory=dict)
    cancelled: dict[str, str] = field(default_factory=dict)
    kept: dict[str, tuple[Hashable, Any]] = field(default_factory=dict)

    def clear(self, slot: str) -> None:
        self.cancelled.pop(slot, None)
        if job := self.jobs.pop(slot, None):
            _queue.release(job, self.visitor)

    def cancel(self, slot: str, key: str) -> None:
        self.clear(slot)
        self.cancelled[slot] = key

    def shown(self, slot: str, keep: Hashable, result: T) -> T:
        """Note `result` as the one to keep in this slot, if any is to be kept."""
        if keep is not None:
            self.kept[slot] = keep, result
        return result

    def earlier(self, slot: str, keep: Hashable) -> Any:
        """The slot's last result, if it was shown under the same `keep`."""
        under, result = self.kept.get(slot, (None, None))
        return result if under == keep else None

    def close(self) -> None:
        for slot in list(self.jobs):
            self.clear(slot)


@st.cache_resource(scope="session", on_release=TabJobs.close, show_spinner=False)
def _tab() -> TabJobs:
    return TabJobs()


def compute(
    title: str,
    function: Callable[..., T],
    *args: Any,
    button: str | None = None,
    partial_view: Callable[[Any], object] | None = None,
    on_error: Callable[[DataError], None] | None = None,
    patience: float = PATIENCE_SECONDS,
    keep: Hashable = None,
    needs: int | None = None,
) -> T | None:
    """`function(*args)`, or None after drawing its progress, its error or the button that starts it.

    It always takes one place on the page, so that what follows it is never built anew.

    title: the product's own words. It also names the job's slot: other arguments under one title replace the job.
    button: wait for a press of this button, unless the result is already there.
    partial_view: draws what the job last gave to `publish`.
    on_error: draws a DataError, in place of the plain message.
    keep: while this value, such as `problem.digest`, stays the same, the last result is returned until the new one
        is there. It is marked as such, and the progress takes no room.
    needs: the job's peak in bytes, where the estimate from the size of its arguments would not do.
    """
    tab, key, place = _tab(), call_key(function, args, {}), st.empty()
    job = tab.jobs.get(title)
    if job and job.key != key:
        tab.clear(title)
        job = None
    if entry := lookup(key):
        tab.clear(title)
        return tab.shown(title, keep, entry.value)
    try:
        if job is None:
            if not _wanted(place, title, button, tab.cancelled.get(title) == key):
                return None
            tab.clear(title)
            size = checked_estimate(args, needs)
            job = tab.jobs[title] = _queue.submit(key, partial(function, *args), tab.visitor, size)
            _wait(job, patience)
        if not job.done.is_set():
            earlier = tab.earlier(title, keep)
            if earlier is None:
                with place.container():
                    _watch(title, job, partial_view)
            else:
                st.html(_UPDATING)
                with place.container(key=f"lw-updating {title}"):
                    _watch(title, job, None, "The page still shows the last result.")
            return earlier
        error = job.error
    except (QueueFull, TooLarge) as refused:
        error = refused
    if job and error is None:
        return tab.shown(title, keep, job.result)
    with place.container():
        if isinstance(error, DataError):
            on_error(error) if on_error else refusal(error, title)
        else:
            _failure(title, error)
    return None


def aside(function: Callable[..., T], *args: Any) -> T | None:
    """A first estimate, to show while another job runs. If it is refused, the page simply waits for that job."""
    return compute("Making a first estimate", function, *args, on_error=lambda _: None)


def discard(title: str) -> None:
    """Stop the job in this slot and let go of its result."""
    _tab().clear(title)
    _tab().kept.pop(title, None)


def refusal(error: DataError, key: str) -> None:
    """Say what cannot be done and, where the dataset is too large, offer a part of it."""
    text.alert(str(error), "error")
    if not isinstance(error, TooLarge):
        return
    with st.container(horizontal=True):
        if error.rows:
            offer = ("evaluation.max_rows", max(error.rows, 10))
            st.button(f"Use a sample of {offer[1]:,} rows", key=f"rows:{key}", on_click=state.change, args=offer)
        if error.labels:
            title = f"Use the {error.labels:,} commonest labels"
            st.button(title, key=f"labels:{key}", on_click=_use_commonest, args=(error.labels,))


def _use_commonest(count: int) -> None:
    state.update("", lambda analysis: analysis.replace(labels=(), top_labels=count))


def _wait(job: Job, seconds: float) -> None:
    """Wait for a job, but give way at once to the user's next action."""
    deadline = time.monotonic() + seconds
    while not job.done.wait(min(seconds, GIVE_WAY_SECONDS)) and time.monotonic() < deadline:
        st.session_state.get("session")  # Streamlit looks for a newer request whenever its state is used


def _wanted(place: DeltaGenerator, title: str, button: str | None, cancelled: bool) -> bool:
    """Whether to start the job: at once, unless it has a button or was cancelled."""
    if not (button or cancelled):
        return True
    with place.container():
        if not button:
            text.caption(f"{title}: cancelled.")
        pressed = st.button(button or "Start again", key=f"start:{title}", type="primary")
    if pressed:
        place.empty()
    return pressed


def _failure(title: str, error: Exception | None) -> None:
    if isinstance(error, QueueFull):
        text.alert(str(error), "warning")
    else:
        cause = "there was not enough memory" if isinstance(error, MemoryError) else "of a fault in Labelweave"
        text.alert(f"{title} failed because {cause}. Your data and settings are unchanged.", "error")
    st.button("Try again", key=f"again:{title}", on_click=discard, args=(title,))


def _watch(title: str, job: Job, partial_view: Callable[[Any], object] | None, note: str = "") -> None:
    @st.fragment(run_every=POLL_SECONDS * (2 if partial_view else 1))
    def poll() -> None:
        if job.done.is_set():
            st.rerun()
        doing = job.monitor.text if job.started else "waiting for its turn and its share of memory"
        words = f"{title}: {doing}…" if doing else f"{title}…"
        with st.container(horizontal=True, vertical_alignment="bottom"):
            with st.container(gap="xxsmall"):
                text.caption(f"{words} {note}".strip())
                st.progress(min(job.monitor.fraction, 1.0))
            if st.button("Cancel", key=f"cancel:{title}"):
                _tab().cancel(title, job.key)
                st.rerun()
        if partial_view and job.monitor.partial is not None:
            partial_view(job.monitor.partial)

    poll()
