"""The pages in Chromium: `python -m benchmarks.pages [first] [controls] [uploads]`."""

import sys
import time
from collections.abc import Callable, Iterator
from statistics import median
from typing import Any

from benchmarks.common import files, print_table
from benchmarks.scale import UNTUNED
from mlcore.ui.shell import PAGES
from tests.browser import driver

REPEATS = 7
RESULT = """() => document.querySelector('.lw-finding') && !document.querySelector('[data-stale="true"]')
    && document.querySelector('.js-plotly-plot .main-svg, [data-testid="stDataFrame"], [data-testid="stMetric"]')"""
# From the key press or drop to the frame after the watched element is redrawn.
STOPWATCH = """watched => { window.redrawn = new Promise(resolve => {
    let start;
    for (const type of ['keydown', 'drop']) addEventListener(type, () => start ??= performance.now(), true);
    const observer = new MutationObserver(changes => {
        const inside = ({target}) => (target.closest ? target : target.parentElement)?.closest(watched);
        if (!start || !changes.some(inside)) return;
        observer.disconnect();
        requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - start)));
    });
    const attributeFilter = ['d', 'href', 'points'];
    observer.observe(document, {subtree: true, childList: true, characterData: true, attributeFilter});
    setTimeout(() => resolve(NaN), 20000);
})}"""
Action = Callable[[Any, int], None]


def slide(label: str) -> Action:
    def act(page: Any, turn: int) -> None:
        page.get_by_role("slider", name=label).focus()
        page.keyboard.press("ArrowLeft" if turn % 2 else "ArrowRight")

    return act


def drag(page: Any, turn: int) -> None:
    page.locator("ol li").nth(0).drag_to(page.locator("ol li").nth(4 + turn))


def choose(label: str, *options: str) -> Action:
    def act(page: Any, turn: int) -> None:
        box = page.get_by_role("combobox", name=label).first
        box.click()
        box.fill(options[turn % len(options)])
        page.wait_for_timeout(400)
        page.keyboard.press("Enter")

    return act


def latency(page: Any, act: Action, chart: str) -> float:
    times = []
    for turn in range(REPEATS):
        page.evaluate(STOPWATCH, f".st-key-chart-{chart} .main-svg")
        act(page, turn)
        times.append(page.evaluate("window.redrawn"))
        driver.settle(page)
    return median(times)


def open_timed(page: Any, title: str) -> tuple[float, float]:
    """Seconds from the click to the first finding with its chart, and to the end of all the page's work."""
    start = time.perf_counter()
    page.get_by_test_id("stSidebarNav").get_by_role("link", name=title).click()
    page.get_by_role("heading", name=title, level=1).wait_for()
    page.wait_for_function(RESULT)
    first = time.perf_counter() - start
    page.wait_for_function(driver.IDLE)
    whole = time.perf_counter() - start
    driver.settle(page)
    return first, whole


def warm(browser: Any, url: str) -> Any:
    """A visitor to a server that has loaded its code, by showing each page on a small sample."""
    page = driver.new_visitor(browser, url)
    driver.visit(page, "/?data=planted_tree")
    for title, _ in PAGES.values():
        if title != "Benchmark":
            driver.go_to(page, title)
    return page


def first(browser: Any, url: str) -> Iterator[dict[str, Any]]:
    page = warm(browser, url)
    for sample in ("Debian programs", "Yeast", "Handwritten digits"):
        driver.select(page, "Dataset", sample)
        titles = [title for title, _ in PAGES.values() if title != "Hierarchy" or sample == "Handwritten digits"]
        once, again = ({title: open_timed(page, title) for title in titles} for _ in range(2))
        for title in titles:
            times = {
                "First result (s)": once[title][0],
                "All done (s)": once[title][1],
                "Next visit (s)": again[title][0],
            }
            yield {"Sample": sample, "Page": title} | times


def controls(browser: Any, url: str) -> Iterator[dict[str, Any]]:
    floors = {}
    command = ("streamlit", "run", "benchmarks/floor_app.py", "--server.headless=true", "--server.port")
    with driver.serve(command) as (floor_url, _):
        page = driver.new_visitor(browser, floor_url)
        for side in (14, 174):
            driver.visit(page, f"/?side={side}")
            floors[side] = latency(page, slide("Seed"), "floor")
        page.context.close()
    measures = choose("Measure", "Jaccard", "Correlation")
    cases: list[tuple[str, str, str, Action, str, int]] = [
        ("Yeast", "Co-occurrence", "measure", measures, "cooccurrence", 14),
        ("Yeast", "Chain order", "n", slide("NCC's n"), "chains", 14),
        ("Yeast", "Compare orders", "drop a label", drag, "chance", 14),
        ("Yeast", "Missing labels", "share hidden (refits)", slide_on("hidden"), "labels-three-ways", 14),
        ("Handwritten digits", "Hierarchy", "share kept", slide("kept"), "feature-weights", 14),
        ("multilabel/cal500", "Co-occurrence", "measure", measures, "cooccurrence", 174),
        ("multilabel/cal500", "Chain order", "n", slide("NCC's n"), "chains", 174),
        ("multilabel/cal500", "Compare orders", "drop a label", drag, "chance", 174),
        ("hierarchical/eisen_go", "Hierarchy", "class", choose("Class", *GO_TERMS), "hierarchy", 174),
    ]
    page, opened = driver.new_visitor(browser, url), ""
    driver.visit(page)
    for data, title, control, act, chart, side in cases:
        if data != opened and "/" in data:
            driver.go_to(page, "Data")
            driver.upload(page, *files(data))
        elif data != opened:
            driver.select(page, "Dataset", data)
        opened = data
        driver.go_to(page, title)
        ms = latency(page, act, chart)
        times = {"Redrawn (ms)": ms, "Floor (ms)": floors[side], "× floor": ms / floors[side]}
        yield {"Data": data.split("/")[-1], "Page": title, "Control": control} | times


def slide_on(label: str) -> Action:
    """Never back to a value whose result is already cached."""
    return lambda page, _: slide(label)(page, 1)


def uploads(browser: Any, url: str) -> Iterator[dict[str, Any]]:
    page = warm(browser, url)
    for folder in UNTUNED:
        driver.go_to(page, "Data")
        start = time.perf_counter()
        driver.upload(page, *files(folder))
        row: dict[str, Any] = {"Data": folder.split("/")[1], "Upload": time.perf_counter() - start}
        titles = ["Co-occurrence", "Chain order", "Compare orders", "Missing labels"]
        yield row | {
            title: open_timed(page, title)[0] for title in titles + ["Hierarchy"] * ("multilabel" not in folder)
        }


GO_TERMS = ("GO0008152", "GO0005737", "GO0003824", "GO0009987", "GO0005488", "GO0043226", "GO0016740")

if __name__ == "__main__":
    parts = {"first": first, "controls": controls, "uploads": uploads}
    for part in sys.argv[1:] or parts:
        with driver.serve() as (address, _), driver.chromium() as chromium:
            print_table(part.capitalize(), parts[part](chromium, address))
