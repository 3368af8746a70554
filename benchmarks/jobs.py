"""An analyst's job in the library, on the command line and on the pages: `python -m benchmarks.jobs [texts] [table]`.

Each kind of data is timed at a usual size and at ten times that, with as many new rows to label as there are old ones.
"""

import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from benchmarks.common import in_fresh_process, print_table, timed
from benchmarks.learner_tasks import generated_texts, tag_cells
from benchmarks.learners import labelweave
from benchmarks.pages import warm
from benchmarks.scale import generated
from mlcore import label_errors, read_dataset, train_model
from tests.browser import driver

READ, TRAIN, CLEAN, LABEL = "Read", "Choose and train", "Find mistakes", "Label a file"
PATIENCE_MS = 600_000


def texts(rows: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    features, Y = generated_texts(rows, 100)
    return features, pd.DataFrame({"tags": tag_cells(Y)})


def table(rows: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    dataset = generated(rows, 50, 20)
    return dataset.table.round(4), pd.DataFrame(dataset.labels.on.toarray().astype(int)).add_prefix("label_")


KINDS = {"texts": (texts, 5000), "table": (table, 2000)}


def seconds(work: Callable[..., Any], *args: Any) -> tuple[float, Any]:
    return timed(partial(work, *args), most=1)


def in_library(old: Path, new: Path) -> dict[str, float]:
    read, dataset = seconds(read_dataset, old)
    train, model = seconds(train_model, dataset)
    clean = seconds(lambda: label_errors(dataset.X, dataset.Y))[0]
    return {READ: read, TRAIN: train, CLEAN: clean, LABEL: seconds(model.predict, new)[0]}


def on_command_line(old: Path, new: Path) -> dict[str, float]:
    model, out = old.with_suffix(".lwmodel"), old.with_name("labels.csv")
    commands = {
        READ: ("inspect", old),
        TRAIN: ("train", old, "--out", model),
        LABEL: ("predict", model, new, "--out", out),
    }
    return {step: labelweave(*words).seconds for step, words in commands.items()}


def on_pages(old: Path, new: Path) -> dict[str, float]:
    """Until nothing is left to compute. Choosing and training is the Model page and then the Predict page."""
    with driver.serve() as (url, _), driver.chromium() as browser:
        page = warm(browser, url)
        page.set_default_timeout(PATIENCE_MS)
        driver.go_to(page, "Data")
        times = {READ: seconds(driver.upload, page, old)[0], CLEAN: seconds(driver.go_to, page, "Clean labels")[0]}
        times[TRAIN] = sum(seconds(driver.go_to, page, title)[0] for title in ("Model", "Predict"))
        driver.open_tab(page, "A file")
        return times | {LABEL: seconds(driver.upload, page, new)[0]}


def timings(kinds: list[str]) -> Iterator[dict[str, Any]]:
    for kind in kinds:
        make, usual = KINDS[kind]
        for rows in (usual, 10 * usual):
            features, labels = make(2 * rows)
            with tempfile.TemporaryDirectory() as folder:
                old, new = Path(folder, "old.csv"), Path(folder, "new.csv")
                features.join(labels)[:rows].to_csv(old, index=False)
                features[rows:].to_csv(new, index=False)
                case = {"Data": f"{kind}, {rows:,} rows"}
                yield case | {"Through": "library"} | in_fresh_process(in_library, old, new)[0]
                yield case | {"Through": "command line"} | on_command_line(old, new)
                yield case | {"Through": "pages"} | on_pages(old, new)


if __name__ == "__main__":
    print_table("The whole job (s)", timings(sys.argv[1:] or list(KINDS)))
