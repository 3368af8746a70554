"""Many visitors on one server: `python -m benchmarks.visitors [classroom] [soak]`."""

import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle
from pathlib import Path
from typing import Any

import psutil
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import connect

from benchmarks.common import print_table
from benchmarks.scale import generated
from tests.browser import driver

PUPILS, VISITORS, MINUTES = 30, 10, 5
TOUR = ("Co-occurrence", "Chain order", "Compare orders", "Missing labels", "Export", "Data")


def open_link(url: str, page: str, sample: str) -> float:
    """Seconds until a page is complete, asking as a browser does but drawing nothing.

    Thirty Chromium tabs on the server's own cores would measure Chromium.
    """
    start, request = time.perf_counter(), BackMsg()
    request.rerun_script.page_name, request.rerun_script.query_string = page, f"data={sample}"
    with connect(url.replace("http", "ws") + "/_stcore/stream", max_size=None, open_timeout=60, proxy=None) as socket:
        socket.send(request.SerializeToString())
        drawn: set[str] = set()
        polls: set[str] = set()
        while time.perf_counter() < start + 120:
            message = ForwardMsg.FromString(socket.recv(120))  # type: ignore[arg-type]
            kind = message.WhichOneof("type")
            if kind == "new_session":
                drawn = set()
                polls = polls if message.metadata.run.fragment_ids else set()
                request.rerun_script.page_script_hash = message.new_session.page_script_hash
            elif kind == "auto_rerun":
                polls.add(message.auto_rerun.fragment_id)
            elif kind == "delta":
                drawn.add(message.delta.new_element.WhichOneof("type") or "")
            elif kind == "script_finished" and message.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN:
                if "exception" in drawn or not (polls or "plotly_chart" in drawn):
                    raise SystemExit(f"{page} drew no result.")
                if not polls:
                    return time.perf_counter() - start
                time.sleep(0.5)
                request.rerun_script.fragment_id, request.rerun_script.is_auto_rerun = min(polls), True
                socket.send(request.SerializeToString())
    raise SystemExit(f"{page} did not finish.")


def classroom() -> Iterator[dict[str, Any]]:
    for page, sample in (("compare_orders", "debian"), ("missing_labels", "yeast"), ("hierarchy", "digits")):
        row: dict[str, Any] = {"Link": f"{page}, {sample}"}
        for count in (1, PUPILS):
            with driver.serve() as (url, process), ThreadPoolExecutor(count) as pool:
                open_link(url, page, "planted_tree")
                before = sum(psutil.Process(process.pid).cpu_times()[:2])
                times = list(pool.map(open_link, [url] * count, [page] * count, [sample] * count))
                row[f"{count}: last served (s)"] = max(times)
                row[f"{count}: server CPU (s)"] = sum(psutil.Process(process.pid).cpu_times()[:2]) - before
        yield row


def soak() -> Iterator[dict[str, Any]]:
    """Each visitor tours the pages on a table whose labels carry their own number, and changes the seed each lap."""
    with driver.serve() as (url, process), driver.chromium() as browser, tempfile.TemporaryDirectory() as folder:
        pages = [driver.new_visitor(browser, url) for _ in range(VISITORS)]
        for number, page in enumerate(pages):
            dataset, path = generated(600 + 50 * number, 30, 10), Path(folder) / f"visitor{number}.csv"
            dataset.table.join(dataset.Y.astype(int).add_prefix(f"visitor{number}-")).to_csv(path, index=False)
            driver.visit(page)
            driver.upload(page, path)
        start, views, minute, tour = time.perf_counter(), 0, 0, cycle(TOUR)
        while minute < MINUTES:
            title = next(tour)
            for page in pages:
                page.get_by_test_id("stSidebarNav").get_by_role("link", name=title).click()
            for number, page in enumerate(pages):
                page.get_by_role("heading", name=title, level=1).wait_for()
                driver.settle(page)
                shown = page.inner_text("body") + "".join(page.locator("ol .name").all_inner_texts())
                owners = {k for k in range(VISITORS) if f"visitor{k}-" in shown}
                if owners != {number} and (owners or title != "Export"):  # Export names no label
                    raise SystemExit(f"On {title}, visitor {number} saw the labels of {owners or 'nobody'}.")
                if title == "Data":
                    driver.open_tab(page, "Scoring")
                    page.get_by_role("spinbutton", name="Seed").press("ArrowUp")
            views += VISITORS
            if (time.perf_counter() - start) // 60 > minute:
                minute += 1
                yield {
                    "Minute": minute,
                    "Pages shown": views,
                    "Server MB": psutil.Process(process.pid).memory_info().rss / 2**20,
                }


if __name__ == "__main__":
    parts = {"classroom": classroom, "soak": soak}
    for part in sys.argv[1:] or parts:
        print_table(part.capitalize(), parts[part]())
