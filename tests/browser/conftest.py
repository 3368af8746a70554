import pytest
from playwright.sync_api import expect

from tests.browser import driver
from tests.conftest import needs

expect.set_options(timeout=driver.TIMEOUT_MS)


@pytest.fixture(scope="session")
def server():
    with driver.serve() as (url, _):
        yield url


@pytest.fixture(scope="session")
def browser():
    needs(driver.CHROMIUM, "needs chromium on PATH")
    with driver.chromium() as browser:
        yield browser


@pytest.fixture
def page(browser, server):
    """A new visitor's tab."""
    page = driver.new_visitor(browser, server)
    yield page
    page.context.close()
