"""Visitors of a workspace on disk."""

from mlcore.analysis.chains.settings import Pin
from mlcore.runtime.cache import call_key, lookup, memo
from mlcore.ui.session import Session
from mlcore.workspace.policy import Policy
from mlcore.workspace.workspace import Workspace
from tests.export.examples import LABELS, upload


@memo
def rows(dataset):
    return dataset.n_rows


def cached(dataset):
    return lookup(call_key(rows, (dataset,), {})) is not None


def with_upload(workspace, **more):
    """A new visitor's tab on an upload, of which one result is cached."""
    session = Session.resume(workspace, None)
    session.adopt(upload(session.token, **more))
    rows(session.work.dataset)
    return session


def restarted(session):
    """The same visitor's tab on another server of the same folder."""
    return Session.resume(Workspace(Policy(session.works.workspace.policy.folder)), session.token)


def pin(session, name):
    session.update(lambda now: now.changed("chains.pins", (*now.chains.pins, Pin(name=name, order=LABELS))))


def pins(session):
    return [pin.name for pin in session.work.analysis.chains.pins]
