import os
from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared" / "data"


def needs(present, reason):
    """Skip for want of something, except in CI, where nothing may skip."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def shared():
    """The folder of public benchmark files beside the checkout."""
    needs(SHARED.is_dir(), "needs the benchmark files in ../shared/data")
    return SHARED
