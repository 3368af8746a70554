"""Many visitors on one server: `python -m benchmarks.visitors [classroom] [changes] [soak]`.

`soak` takes fifteen minutes, so it runs only when it is named.
"""

import re
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import pandas as pd
import psutil

from benchmarks.common import print_table
from benchmarks.tab import new_browser, new_tab
from mlcore.data.options import ReadOptions
from mlcore.data.source import Source
from mlcore.export.saved import open_files
from mlcore.ui.session import Session
from mlcore.workspace.policy import Policy
from mlcore.workspace.workspace import Workspace
from tests.browser import driver

VISITORS, MINUTES, PACE_SECONDS, BUDGET_GB = 30, 15, 120, 0.5
TOUR = ("cooccurrence", "compare_orders", "chain_order")


def open_link(url: str, page: str, sample: str) -> float:
    """Seconds until a new visitor's page is complete."""
    start = time.perf_counter()
    with new_tab(url, new_browser()) as tab:
        tab.open(page, f"data={sample}")
        if not tab.drawn("bidi_component"):
            raise SystemExit(f"{page} drew no result.")
    return time.perf_counter() - start


def classroom() -> Iterator[dict[str, Any]]:
    for page, sample in (("compare_orders", "debian"), ("missing_labels", "yeast"), ("hierarchy", "digits")):
        row: dict[str, Any] = {"Link": f"{page}, {sample}"}
        for count in (1, VISITORS):
            with driver.serve() as (url, process), ThreadPoolExecutor(count) as pool:
                open_link(url, page, "planted_tree")
                before = sum(psutil.Process(process.pid).cpu_times()[:2])
                times = list(pool.map(open_link, [url] * count, [page] * count, [sample] * count))
                row[f"{count}: last served (s)"] = max(times)
                row[f"{count}: server CPU (s)"] = sum(psutil.Process(process.pid).cpu_times()[:2]) - before
        yield row


def table(name: str, seed: int, rows: int = 1000) -> bytes:
    """Sixty numbers and eight labels, which carry `name`."""
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((rows, 60))
    Y = X[:, :8] + X[:, 1:9] + rng.standard_normal((rows, 8)) > 1
    labels = pd.DataFrame(Y.astype(int), columns=[f"{name}-{letter}" for letter in "abcdefgh"])
    return pd.DataFrame(X).add_prefix("x").join(labels).to_csv(index=False, float_format="%.5f").encode()


def changes() -> Iterator[dict[str, Any]]:
    """One change, from the call until it is on the disk, among more and more decisions."""
    for count in (0, 10_000, 100_000):
        with tempfile.TemporaryDirectory() as folder:
            session = Session.resume(Workspace(Policy(Path(folder))), None)
            session.adopt(open_files([Source("table.csv", table("label", 0))], ReadOptions(), session.token))
            made = [(str(row), "label-a", True, row) for row in range(count)]
            session.update(lambda now, made=made: now.changed("cleaning.pending", made))
            row: dict[str, Any] = {"Decisions": f"{count:,}"}
            for title, change in {
                "A setting": lambda now: now.changed("evaluation.seed", now.evaluation.seed + 1),
                "A decision": lambda now: now.changed("cleaning.pending", (*now.cleaning.pending, ("0", "b", True))),
            }.items():
                times = []
                for _ in range(21):
                    wall, cpu = time.perf_counter(), time.process_time()
                    session.update(change)
                    times.append((time.perf_counter() - wall, time.process_time() - cpu))
                row[f"{title} (ms)"], row[f"{title} (CPU ms)"] = (
                    1000 * median(each) for each in zip(*times, strict=True)
                )
            yield row


def uploading(url: str, number: int, end: float, done: list[int]) -> None:
    """Again and again: come back in a new tab, upload a table, and see a result on it and on the first upload."""
    browser, queries = new_browser(), []
    time.sleep(number * PACE_SECONDS / VISITORS)
    while (start := time.monotonic()) < end:
        lap = len(queries)
        with new_tab(url, browser) as tab:
            tab.open("")
            tab.upload(f"visitor{number}-upload{lap}.csv", table(f"visitor{number}-upload{lap}", 100 * number + lap))
            queries.append(tab.query)
            tab.open(TOUR[(number + lap) % len(TOUR)], tab.query)
            check_shown(tab, number, lap, lap + 1)
            time.sleep(PACE_SECONDS / 2)
        with new_tab(url, browser) as tab:
            tab.open("cooccurrence", queries[0])
            check_shown(tab, number, 0, lap + 1)
        done.append(number)
        time.sleep(max(start + PACE_SECONDS - time.monotonic(), 0))


def check_shown(tab: Any, number: int, upload: int, uploads: int) -> None:
    """The page names the labels of this upload alone, and offers all of this visitor's uploads and nobody else's."""
    shown = b"".join(element.SerializeToString() for element in tab.elements).decode(errors="replace")
    labelled = set(re.findall(r"visitor(\d+)-upload(\d+)-[a-h]", shown))
    offered = set(re.findall(r"visitor(\d+)-upload(\d+)", shown))
    if labelled != {(str(number), str(upload))} or offered != {(str(number), str(lap)) for lap in range(uploads)}:
        raise SystemExit(
            f"Visitor {number}, on upload {upload}, saw the labels of {labelled} and was offered {offered}."
        )


def soak() -> Iterator[dict[str, Any]]:
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(VISITORS) as pool:
        command = ("mlcore.cli", "--no-browser", "--workspace", folder, "--memory", str(BUDGET_GB), "--port")
        with driver.serve(command) as (url, process):
            for page in TOUR:
                open_link(url, page, "planted_chain")
            server, start, done = psutil.Process(process.pid), time.monotonic(), list[int]()
            running = {pool.submit(uploading, url, number, start + 60 * MINUTES, done) for number in range(VISITORS)}
            while True:
                status = Path(f"/proc/{process.pid}/status").read_text()
                row = {
                    "Minute": round((time.monotonic() - start) / 60),
                    "Uploads": len(done),
                    "Server MB": server.memory_info().rss / 1e6,
                    "Peak MB": int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e6,
                    "Server CPU (s)": sum(server.cpu_times()[:2]),
                }
                print(row, file=sys.stderr)  # the table comes only at the end
                yield row
                if not running:
                    return
                finished, running = wait(running, 60 * MINUTES / 5, FIRST_EXCEPTION)
                for visitor in finished:
                    visitor.result()


if __name__ == "__main__":
    parts = {"classroom": classroom, "changes": changes, "soak": soak}
    for part in sys.argv[1:] or ("classroom", "changes"):
        print_table(part.capitalize(), parts[part]())
