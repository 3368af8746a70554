"""The pages in Chromium: `python -m benchmarks.pages [controls] [uploads] [first] [--short]`.

With --short, each part takes under two minutes.
"""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby
from statistics import median
from typing import Any

from playwright.sync_api import Error as BrowserError

from benchmarks.common import DATA, files, print_table
from mlcore.export.pages import PAGES
from tests.browser import driver

TITLES = [page.title for page in PAGES.values() if page.group != "Study" and page.address != "export"]
SHORT_UPLOADS = ("multilabel/bibtex", "text/netflix")
PATIENCE_MS = 60_000
# A finding with its chart, table or queue; or the page's word that it has nothing to show for this data.
RESULT = """() => {
    const main = document.querySelector('[data-testid="stMain"]');
    if (main.querySelector('[data-stale="true"]')) return false;
    const drawn = '.main-svg, .lw-deck, [data-testid="stDataFrame"], [data-testid="stBidiComponentIsolated"]';
    // Chain order's finding is inside the component that draws the chains.
    const chains = main.querySelector('.st-key-chains [data-testid="stBidiComponentIsolated"]')?.shadowRoot;
    const finding = main.querySelector('.lw-finding') || chains?.querySelector('.finding p');
    const estimate = main.textContent.includes('First estimate');
    return (finding || estimate) && main.querySelector(drawn) || main.querySelector('.lw-error');
}"""
# From the key press or the release of the mouse to the frame after the watched element is redrawn.
STOPWATCH = """watched => { window.redrawn = new Promise(resolve => {
    let start;
    for (const type of ['keydown', 'pointerup']) addEventListener(type, () => start ??= performance.now(), true);
    const observer = new MutationObserver(changes => {
        const inside = ({target}) => (target.closest ? target : target.parentElement)?.closest(watched);
        if (!start || !changes.some(inside)) return;
        observer.disconnect();
        requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - start)));
    });
    const attributeFilter = ['d', 'href', 'points', 'transform'];
    observer.observe(document, {subtree: true, childList: true, characterData: true, attributeFilter});
    setTimeout(() => resolve(NaN), 20000);
})}"""

# Readies a control for its nth turn, and gives the last movement, which is the one that is timed.
Action = Callable[[Any, int], Callable[[], None]]


def slide(label: str, onward: bool = False, keys: tuple[str, str] = ("ArrowLeft", "ArrowRight")) -> Action:
    """To and fro, or `onward`: never back to a value whose result is already cached."""

    def ready(page: Any, turn: int) -> Callable[[], None]:
        page.get_by_role("slider", name=label).focus()
        back, forth = keys
        return lambda: page.keyboard.press(back if onward or turn % 2 else forth)

    return ready


def drag(page: Any, turn: int) -> Callable[[], None]:
    page.locator("ol li").first.hover()
    page.mouse.down()
    box = page.locator("ol li").nth(4 + turn).bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, steps=4)
    return page.mouse.up


def choose(label: str, *options: str) -> Action:
    def ready(page: Any, turn: int) -> Callable[[], None]:
        box = page.get_by_role("combobox", name=label).first
        box.click()
        box.fill(options[turn % len(options)])
        page.wait_for_timeout(300)
        return lambda: page.keyboard.press("Enter")

    return ready


def type_text(page: Any, turn: int) -> Callable[[], None]:
    topic = ("plays music", "edits photos", "filters mail", "solves equations", "watches servers")[turn % 5]
    page.get_by_role("textbox", name="summary").fill(f"program number {turn} that {topic}")
    return lambda: page.keyboard.press("Control+Enter")


@dataclass(frozen=True)
class Control:
    """`data` is a sample's title or a folder of files. `floor` is the side of the heatmap that it is held against."""

    data: str
    page: str
    name: str
    action: Action
    chart: str
    floor: int = 14
    tab: str = ""


MEASURES = choose("Measure", "Jaccard", "Correlation")
THRESHOLD = slide("Threshold", keys=("PageDown", "PageUp"))
GO_TERMS = ("GO0008152", "GO0005737", "GO0003824", "GO0009987", "GO0005488", "GO0043226", "GO0016740")
ON_SAMPLES = (
    Control("Yeast", "Co-occurrence", "measure", MEASURES, "cooccurrence"),
    Control("Yeast", "Compare orders", "drop a label", drag, "chance"),
    Control("Yeast", "Missing labels", "share hidden (refits)", slide("hidden", onward=True), "labels-three-ways"),
    Control("Handwritten digits", "Hierarchy", "share kept", slide("kept"), "feature-weights"),
    Control("Debian descriptions", "Model", "threshold", THRESHOLD, "precision-recall", tab="One label"),
    Control("Debian descriptions", "Predict", "type a row", type_text, "probabilities"),
)
ON_UPLOADS = (
    Control("multilabel/cal500", "Co-occurrence", "measure", MEASURES, "cooccurrence", 174),
    Control("multilabel/cal500", "Compare orders", "drop a label", drag, "chance", 174),
    Control("hierarchical/eisen_go", "Hierarchy", "class", choose("Class", *GO_TERMS), "hierarchy", 174),
)


def latency(page: Any, action: Action, chart: str, repeats: int) -> float:
    times = []
    for turn in range(repeats):
        move = action(page, turn)
        page.evaluate(STOPWATCH, f".st-key-chart-{chart} .main-svg")
        move()
        times.append(page.evaluate("window.redrawn"))
        driver.settle(page)
    return median(times)


def floors(browser: Any, sides: set[int], repeats: int) -> dict[int, float]:
    command = ("streamlit", "run", "benchmarks/floor_app.py", "--server.headless=true", "--server.port")
    found = {}
    with driver.serve(command) as (url, _):
        page = driver.new_visitor(browser, url)
        for side in sides:
            driver.visit(page, f"/?side={side}")
            page.locator(".main-svg").first.wait_for()
            found[side] = latency(page, slide("Seed"), "floor", repeats)
        page.context.close()
    return found


def controls(browser: Any, url: str, short: bool) -> Iterator[dict[str, Any]]:
    cases, repeats = (ON_SAMPLES, 5) if short else (ON_SAMPLES + ON_UPLOADS, 7)
    floor = floors(browser, {case.floor for case in cases}, repeats)
    page = driver.new_visitor(browser, url)
    driver.visit(page)
    for data, group in groupby(cases, lambda case: case.data):
        driver.go_to(page, "Data")
        if "/" in data:
            driver.upload(page, *files(data))
        else:
            driver.select(page, "Dataset", data)
        for case in group:
            driver.go_to(page, case.page)
            if case.tab:
                driver.open_tab(page, case.tab)
            ms = latency(page, case.action, case.chart, repeats)
            times = {"Redrawn (ms)": ms, "Floor (ms)": floor[case.floor], "× floor": ms / floor[case.floor]}
            yield {"Data": data.split("/")[-1], "Page": case.page, "Control": case.name} | times


def first_result(page: Any, title: str) -> float | str:
    """Seconds from the click to the first finding with its chart or table. A marked first estimate counts."""
    start = time.perf_counter()
    page.get_by_test_id("stSidebarNav").get_by_role("link", name=title).click()
    page.get_by_role("heading", name=title, level=1).wait_for()
    try:
        page.wait_for_function(RESULT, timeout=PATIENCE_MS)
    except BrowserError:
        return f"over {PATIENCE_MS // 1000}"
    return "refused" if page.locator(".lw-error").count() else time.perf_counter() - start


def cancel_the_rest(page: Any) -> None:
    """Stop what the page is still computing, which would otherwise take the cores from the next one."""
    while not page.evaluate(f"() => Boolean(({driver.IDLE})())"):
        with suppress(BrowserError):
            page.get_by_role("button", name="Cancel").first.click(timeout=300)


def every_page(page: Any, titles: list[str]) -> dict[str, float | str]:
    times = {}
    for title in titles:
        times[title] = first_result(page, title)
        cancel_the_rest(page)
    return times


def warm(browser: Any, url: str) -> Any:
    """A visitor to a server that has loaded its code, by showing each page on a small sample."""
    page = driver.new_visitor(browser, url)
    driver.visit(page, "/?data=planted_chain")
    every_page(page, TITLES[1:])
    return page


def first(browser: Any, url: str, short: bool) -> Iterator[dict[str, Any]]:
    page = warm(browser, url)
    for sample in ("Debian programs", "Debian descriptions", "Yeast", "Handwritten digits")[: 2 if short else None]:
        driver.go_to(page, "Data")
        driver.select(page, "Dataset", sample)
        yield {"Sample": sample} | every_page(page, TITLES[1:])


def uploads(browser: Any, url: str, short: bool) -> Iterator[dict[str, Any]]:
    every = [f"{path.parent.name}/{path.name}" for path in sorted(DATA.glob("*/*/")) if path.parent.name != "formats"]
    page = warm(browser, url)
    for folder in SHORT_UPLOADS if short else every:
        driver.go_to(page, "Data")
        driver.select(page, "Dataset", "Planted chain")
        start = time.perf_counter()
        page.locator("input[type=file]").first.set_input_files(files(folder))
        page.locator("th.label, th.feature, .lw-warning, .lw-error").first.wait_for()
        row = {"Data": folder.split("/")[1], "Upload": time.perf_counter() - start}
        driver.settle(page)
        if page.get_by_text("Not read yet").count():
            page.get_by_role("button", name="Dismiss").click()
            yield row | {"Upload": "asks"}
            continue
        yield row | every_page(page, TITLES[1:])
        page.get_by_test_id("stSidebar").get_by_role("button", name="Close").click()
        page.get_by_role("button", name="Close and delete").click()


if __name__ == "__main__":
    parts = {"controls": controls, "uploads": uploads, "first": first}
    for part in [word for word in sys.argv[1:] if word != "--short"] or parts:
        with driver.serve() as (address, _), driver.chromium() as chromium:
            print_table(part.capitalize(), parts[part](chromium, address, "--short" in sys.argv))
