"""Estimated against measured memory: `python -m benchmarks.memory [pages] [refusal]`. Linux only."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.common import in_fresh_process, load, print_table
from benchmarks.learner_tasks import generated_texts
from benchmarks.scale import generated, sparse_labels
from mlcore import Dataset
from mlcore.data.kinds import ColumnKind
from mlcore.data.labels import Labels
from mlcore.runtime.queue import JobQueue
from mlcore.ui.session import Session
from tests.pages import harness

PAGES = ("compare_orders", "missing_labels", "clean_labels", "model")
harness.TIMEOUT = 1800


def texts(rows: int, labels: int) -> Dataset:
    """Eight words a row."""
    words = np.random.default_rng(0).zipf(1.3, (8, rows)) % 30_000
    columns = ["w" + pd.Series(each).astype(str) for each in words]
    return of_texts(columns[0].str.cat(columns[1:], sep=" ").to_frame("text"), sparse_labels(rows, labels))


def of_texts(table: pd.DataFrame, Y: Any) -> Dataset:
    names, kinds = pd.RangeIndex(len(table)).astype(str), {"text": ColumnKind(name="text")}
    return Dataset("texts", table, Labels.of(Y), names, kinds=kinds)


DATASETS = {
    "4,000 × 100 numbers, 14 labels": lambda: generated(4000, 100, 14),
    "50,000 × 50 numbers, 100 labels": lambda: generated(50_000, 50, 100),
    "bibtex": lambda: load("multilabel/bibtex"),
    "20,000 texts, 50 labels": lambda: texts(20_000, 50),
    "80,000 longer texts, 10 labels": lambda: of_texts(*generated_texts(80_000, 10)),
    "2,000,000 texts, 400 labels": lambda: texts(2_000_000, 400),
}


def megabytes(field: str) -> float:
    return int(Path("/proc/self/status").read_text().split(f"{field}:")[1].split()[0]) * 1024 / 1e6


def open_measured(name: str, page: str) -> dict[str, Any]:
    """The page's growth in memory, beside the most that its running jobs were expected to take together."""
    harness.open_page(page, sample="planted_chain")
    session, jobs, expected = Session(current="planted_chain"), [], [0]
    session.work.dataset = DATASETS[name]()
    submit = JobQueue.submit

    def noting(*args: Any) -> Any:
        jobs.append(submit(*args))
        expected.append(sum(job.needs for job in set(jobs) if not job.done.is_set()))
        return jobs[-1]

    JobQueue.submit = noting  # type: ignore[method-assign]
    Path("/proc/self/clear_refs").write_text("5")  # starts the peak again
    before, app = megabytes("VmRSS"), harness.open_page(page, session)
    offers = [button.label for button in app.button if button.label.startswith("Use a sample")]
    grown = megabytes("VmHWM") - before
    return {
        "Data": name,
        "Page": page,
        "Estimated MB": max(expected) / 1e6,
        "Grew by MB": grown,
        "Offer": " ".join(offers),
    }


def pages() -> Iterator[dict[str, Any]]:
    for name in list(DATASETS)[:-1]:
        for page in PAGES:
            yield in_fresh_process(open_measured, name, page)[0]


def refusal() -> Iterator[dict[str, Any]]:
    yield in_fresh_process(open_measured, list(DATASETS)[-1], "compare_orders")[0]


if __name__ == "__main__":
    parts = {"pages": pages, "refusal": refusal}
    for part in sys.argv[1:] or parts:
        print_table(part.capitalize(), parts[part]())
