"""What an operator decides about the workspace."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from platformdirs import user_data_path

VARIABLE = "LABELWEAVE_WORKSPACE"
MOST_UPLOADS = 20


def folder_named(name: str) -> Path | None:
    """The folder that `--workspace` or the environment names. "none" stands for memory."""
    return None if name.lower() == "none" else Path(name).expanduser().absolute()


def default_folder() -> Path | None:
    named = os.environ.get(VARIABLE)
    return folder_named(named) if named else user_data_path("labelweave", appauthor=False) / "workspace"


@dataclass(frozen=True)
class Policy:
    """folder: where work is kept; None keeps it in memory.

    quota, visitor_quota: the bytes of uploaded files that all visitors together, and each, may keep.
    expiry_days: a visitor's work is deleted once they have been away this long; None keeps it.
    """

    folder: Path | None = field(default_factory=default_folder)
    quota: int = 20_000_000_000
    visitor_quota: int = 2_000_000_000
    expiry_days: float | None = None
