"""How quickly the order pages follow the hand, in Chromium: `python -m benchmarks.chain_steps`."""

from typing import Any

import numpy as np

from benchmarks.common import files, print_table
from tests.browser import driver

# From a click until the frame that shows it has been painted. Each step starts while the last one's labels still glide.
STEPS = """async root => {
    const times = [], pause = milliseconds => new Promise(done => setTimeout(done, milliseconds));
    for (const name of Array(3).fill(["more", "more", "more", "fewer", "fewer", "fewer"]).flat()) {
        const start = performance.now();
        root.querySelector(`[name=${name}]`).click();
        await new Promise(requestAnimationFrame);
        await pause(0);
        times.push(performance.now() - start);
        await pause(100);
    }
    return times;
}"""
PICK = """async row => {
    const start = performance.now();
    row.click();
    while (!row.getRootNode().querySelector(".landing")) await new Promise(requestAnimationFrame);
    return performance.now() - start;
}"""


def measure(page: Any, name: str) -> dict[str, Any]:
    driver.visit(page)
    driver.upload(page, *files(f"multilabel/{name}"))
    driver.go_to(page, "Chain order")
    steps = page.locator(".root").evaluate(STEPS)
    driver.go_to(page, "Compare orders")
    rows, picks = page.locator(".root li"), []
    for position in range(5):
        picks.append(rows.nth(position).evaluate(PICK))
        driver.settle(page)
    step = {"A step of n, median (ms)": np.median(steps), "Slowest step (ms)": float(max(steps))}
    return {"Data": name, "Labels": rows.count(), **step, "Pick-up to every place's score (ms)": np.median(picks)}


def main() -> None:
    with driver.serve() as (url, _), driver.chromium() as browser:
        found = [measure(driver.new_visitor(browser, url), name) for name in ("yeast", "cal500")]
    print_table("Stepping through n, and previewing a move", found)


if __name__ == "__main__":
    main()
