"""Starting the app and driving it in Chromium; the browser benchmarks use this too."""

import os
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager, suppress
from pathlib import Path

from playwright.sync_api import sync_playwright

ROOT = Path(__file__).resolve().parents[2]
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
APP = ("streamlit", "run", "app.py", "--server.headless=true", "--server.port")
TIMEOUT_MS = 90_000
BUSY = '[data-testid="stProgress"], [data-stale="true"], [data-testid="stSkeleton"]'
UNDRAWN_CHART = "[...document.querySelectorAll('.lw-plot')].some(chart => chart.offsetWidth && !chart.calcdata)"
IDLE = f"""() => document.querySelector('[data-testid="stApp"]')?.dataset.testScriptState === 'notRunning'
    && document.querySelector('h1, [data-testid="stException"]')
    && !document.querySelector('{BUSY}') && !{UNDRAWN_CHART}"""


@contextmanager
def serve(command=APP, cwd=ROOT, env=None, prefix="", port=None):
    """Run `python -m COMMAND PORT` on `port` or a free one. Yields the URL, without `prefix`, and the process."""
    if port is None:
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
    url = f"http://127.0.0.1:{port}"
    env = os.environ | {"LABELWEAVE_WORKSPACE": "none"} | (env or {})
    process = subprocess.Popen([sys.executable, "-m", *command, str(port)], cwd=cwd, env=env, stdout=2)
    try:
        for _ in range(1200):
            assert process.poll() is None, "the server stopped"
            with suppress(OSError):
                urllib.request.urlopen(f"{url}{prefix}/_stcore/health", timeout=5).close()
                break
            time.sleep(0.1)
        yield url, process
    finally:
        process.kill()
        process.wait()


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-quic", "--disable-gpu"])
        try:
            yield browser
        finally:
            browser.close()


def new_visitor(browser, url, width=1280, height=900, scheme="light", touch=False):
    """A page with its own cookies and storage, whose `goto` takes a path."""
    viewport = {"width": width, "height": height}
    context = browser.new_context(base_url=url, viewport=viewport, color_scheme=scheme, has_touch=touch)
    context.set_default_timeout(TIMEOUT_MS)
    return context.new_page()


def settle(page):
    """Wait until the script and every job on the page have finished, and check that none failed."""
    calm = 0
    while calm < 3:
        page.wait_for_timeout(120)
        calm = calm + 1 if page.evaluate(f"() => Boolean(({IDLE})())") else 0
        page.wait_for_function(IDLE)
    assert not page.locator('[data-testid="stException"]').count(), page.inner_text("body")
    assert "a fault in Labelweave" not in page.inner_text("body")


def visit(page, path="/"):
    page.goto(path)
    settle(page)


def go_to(page, title):
    """Follow a link of the navigation."""
    page.get_by_test_id("stSidebarNav").get_by_role("link", name=title).click()
    page.get_by_role("heading", name=title, level=1).wait_for()
    settle(page)


def upload(page, *files):
    """Give files to the first uploader of the page."""
    page.locator("input[type=file]").first.set_input_files(list(files))
    page.wait_for_timeout(500)
    settle(page)


def select(page, label, option):
    """Choose in a select box."""
    box = page.get_by_test_id("stSelectbox").filter(has=page.get_by_text(label, exact=True)).first
    box.locator("input").click()
    box.locator("input").fill(option)
    page.get_by_role("option", name=option).first.click()
    settle(page)


def open_tab(page, title):
    page.get_by_role("tab", name=title).click()
    settle(page)


def plot(page, key):
    """The traces of a chart, as the browser drew them."""
    return chart_element(page, key).evaluate(
        """chart => chart._fullData.map(trace => JSON.parse(JSON.stringify(
            Object.fromEntries(['x', 'y', 'z', 'hovertext', 'customdata'].map(name => [name, trace[name]])),
            (_, value) => ArrayBuffer.isView(value) ? Array.from(value) : value)))"""
    )


def chart_element(page, key):
    return page.locator(f".st-key-chart-{key} .js-plotly-plot")


def place_of(page, key, x, y):
    """Where on the screen a chart has these coordinates, once they are scrolled into view."""
    return chart_element(page, key).evaluate(
        """(chart, [x, y]) => {
            chart.scrollIntoView({block: 'nearest'});
            const {xaxis, yaxis} = chart._fullLayout, box = chart.getBoundingClientRect();
            return [box.x + xaxis._offset + xaxis.d2p(x), box.y + yaxis._offset + yaxis.d2p(y)];
        }""",
        [x, y],
    )


def click_at(page, key, x, y):
    """Click a chart at these coordinates, such as a heatmap's column and row."""
    page.mouse.click(*place_of(page, key, x, y))
    settle(page)


def click_point(page, key, index):
    """Click where a point of a chart's last trace lies; it need not be drawn."""
    trace = plot(page, key)[-1]
    click_at(page, key, trace["x"][index], trace["y"][index])
