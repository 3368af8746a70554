import os
from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared" / "data"
# Set before anything is imported, and inherited by every server and command that a test starts.
os.environ["LABELWEAVE_WORKSPACE"] = "none"


def needs(present, reason):
    if not present:
        pytest.skip(reason)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """In CI nothing may skip."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
    return report


@pytest.fixture(scope="session")
def shared():
    """The folder of public benchmark files beside the checkout."""
    needs(SHARED.is_dir(), "needs the benchmark files in ../shared/data")
    return SHARED
