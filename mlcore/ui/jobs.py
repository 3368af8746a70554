"""Slow work on a page: it runs in the background, shows progress, and survives widget changes and page switches."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar

import streamlit as st

from mlcore.data.errors import DataError, TooLarge
from mlcore.runtime.cache import call_key, lookup
from mlcore.runtime.queue import Job, JobQueue, QueueFull
from mlcore.ui import state, text

T = TypeVar("T")

# Work that ends within this time is shown without a progress bar flashing by.
PATIENCE_SECONDS = 0.7
POLL_SECONDS = 0.25

_queue = JobQueue()


@dataclass
class TabJobs:
    """One browser tab's jobs, by slot, and the keys of those that it cancelled."""

    visitor: str = field(default_factory=secrets.token_hex)
    jobs: dict[str, Job] = field(default_factory=dict)
    cancelled: dict[str, str] = field(default_factory=dict)

    def clear(self, slot: str) -> None:
        self.cancelled.pop(slot, None)
        if job := self.jobs.pop(slot, None):
            _queue.release(job, self.visitor)

    def cancel(self, slot: str, key: str) -> None:
        self.clear(slot)
        self.cancelled[slot] = key

    def close(self) -> None:
        for slot in list(self.jobs):
            self.clear(slot)


@st.cache_resource(scope="session", on_release=TabJobs.close, show_spinner=False)
def _desk() -> TabJobs:
    return TabJobs()


def compute(
    title: str,
    function: Callable[..., T],
    *args: Any,
    button: str | None = None,
    partial_view: Callable[[Any], None] | None = None,
    on_error: Callable[[DataError], None] | None = None,
    patience: float = PATIENCE_SECONDS,
) -> T | None:
    """`function(*args)`, or None after drawing its progress, its error or the button that starts it.

    title: the product's own words. It also names the job's slot: other arguments under one title replace the job.
    button: wait for a press of this button, unless the result is already there.
    partial_view: draws what the job last gave to `publish`.
    on_error: draws a DataError, in place of the plain message.
    """
    desk, key = _desk(), call_key(function, args, {})
    job = desk.jobs.get(title)
    if job and job.key != key:
        desk.clear(title)
        job = None
    if entry := lookup(key):
        desk.clear(title)
        return entry.value
    if job is None:
        if desk.cancelled.get(title) == key and not button:
            text.caption(f"{title}: cancelled.")
            button = "Start again"
        place = st.empty()
        if button and not place.button(button, key=f"start:{title}", type="primary"):
            return None
        place.empty()
        desk.clear(title)
        try:
            job = desk.jobs[title] = _queue.submit(key, partial(function, *args), desk.visitor)
        except QueueFull as error:
            text.alert(str(error), "warning")
            return None
        job.done.wait(patience)
    if not job.done.is_set():
        _watch(title, job, partial_view)
        return None
    if isinstance(job.error, DataError):
        on_error(job.error) if on_error else refusal(job.error, title)
    elif job.error:
        cause = "there was not enough memory" if isinstance(job.error, MemoryError) else "of a fault in Labelweave"
        text.alert(f"{title} failed because {cause}. Your data and settings are unchanged.", "error")
    return job.result


def discard(title: str) -> None:
    """Stop the job in this slot and let go of its result."""
    _desk().clear(title)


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
    state.change("labels", ())
    state.change("top_labels", count)


def _watch(title: str, job: Job, partial_view: Callable[[Any], None] | None) -> None:
    @st.fragment(run_every=POLL_SECONDS * (4 if partial_view else 1))
    def poll() -> None:
        if job.done.is_set():
            st.rerun()
        doing = job.monitor.text if job.started else "waiting for a turn"
        with st.container(horizontal=True, vertical_alignment="bottom"):
            st.progress(min(job.monitor.fraction, 1.0), f"{title}{': ' + text.literal(doing) if doing else '…'}")
            if st.button("Cancel", key=f"cancel:{title}"):
                _desk().cancel(title, job.key)
                st.rerun()
        if partial_view and job.monitor.partial is not None:
            partial_view(job.monitor.partial)

    poll()
