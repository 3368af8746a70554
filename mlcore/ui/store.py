"""The one workspace of this server."""

import logging
import threading
from dataclasses import replace

from mlcore.analysis.work import Work
from mlcore.workspace.database import StorageError
from mlcore.workspace.policy import Policy
from mlcore.workspace.workspace import Workspace

_guard = threading.RLock()
_workspace: Workspace | None = None
# Why the workspace on disk could not be opened, if the server goes on without it.
unopened: str | None = None


def start(policy: Policy, opening: Work | None = None) -> Workspace:
    """Open the workspace that all visitors will use."""
    global _workspace
    with _guard:
        _workspace = Workspace(policy, opening)
        threading.Thread(target=_workspace.sweep_forever, daemon=True).start()
        return _workspace


def workspace() -> Workspace:
    """The workspace that the command opened or, under `streamlit run`, the default one."""
    global unopened
    with _guard:
        if _workspace:
            return _workspace
        policy = Policy()
        try:
            return start(policy)
        except StorageError as error:
            logging.getLogger(__name__).error("The workspace in %s cannot be used: %s.", policy.folder, error)
            unopened = str(error)
            return start(replace(policy, folder=None))
