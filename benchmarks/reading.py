"""Reading CSV against pandas, and ARFF against liac-arff: `python -m benchmarks.reading`."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import arff
import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

from benchmarks.common import best_time, files, print_table
from mlcore import read_dataset

ARFF_SETS = {
    "yeast": "dense",
    "scene": "dense",
    "genbase": "dense",
    "enron": "sparse",
    "corel5k": "sparse",
    "bibtex": "sparse",
}


def numeric(rows: int, features: int, labels: int) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(rows, features)).round(4)).add_prefix("x")
    return X.join(pd.DataFrame((rng.random((rows, labels)) < 0.1).astype(np.int8)).add_prefix("topic_"))


def tagged(rows: int) -> pd.DataFrame:
    """An analyst's export: an id, numbers, a category, a title and a column of tags."""
    rng = np.random.default_rng(0)

    def phrases(stock: int, length: int, joint: str) -> list[str]:
        return [joint.join(f"w{j}" for j in row) for row in (rng.zipf(1.5, (rows, length)) % stock).tolist()]

    words = {"city": phrases(30, 1, ""), "title": phrases(5000, 8, " "), "tags": phrases(50, 3, "|")}
    return pd.DataFrame({"id": [f"item-{i}" for i in range(rows)]}).join(numeric(rows, 10, 0)).assign(**words)


def csv_files(folder: Path) -> Iterator[tuple[str, Path]]:
    yield "Anuran calls, 7,195 rows × 26 columns", files("tables/anuran")[0]
    tables = {
        "10,000 rows × 100 numbers + 20 labels": partial(numeric, 10_000, 100, 20),
        "100,000 rows × 200 numbers + 50 labels": partial(numeric, 100_000, 200, 50),
        "1,000,000 rows × 20 numbers + 20 labels": partial(numeric, 1_000_000, 20, 20),
        "2,000 rows × 2,000 numbers + 100 labels": partial(numeric, 2000, 2000, 100),
        "200,000 rows with an id, text and tags": partial(tagged, 200_000),
    }
    for title, make in tables.items():
        csv.write_csv(pa.table(make()), folder / "table.csv", csv.WriteOptions(quoting_style="none"))
        yield title, folder / "table.csv"


def liac(paths: list[Path], is_sparse: bool) -> None:
    """liac-arff in its quickest mode for the file. It gives Python lists, not arrays."""
    for path in paths:
        arff.loads(path.read_text(), encode_nominal=True, return_type=arff.LOD if is_sparse else arff.DENSE)


def main() -> None:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for title, path in csv_files(Path(folder)):
            ours, theirs = best_time(partial(read_dataset, path), 2), best_time(partial(pd.read_csv, path), 2)
            size = path.stat().st_size / 1e6
            rows.append(
                {
                    "File": title,
                    "MB": size,
                    "Labelweave (s)": ours,
                    "pandas (s)": theirs,
                    "Time, ours ÷ pandas": ours / theirs,
                }
            )
    print_table("CSV", rows)
    rows = []
    for name, form in ARFF_SETS.items():
        paths = files(f"multilabel/{name}")
        ours = best_time(partial(read_dataset, paths))
        theirs = best_time(partial(liac, [path for path in paths if path.suffix == ".arff"], form == "sparse"))
        rows.append(
            {"Set": name, "Rows": form, "Labelweave (s)": ours, "liac-arff (s)": theirs, "Times faster": theirs / ours}
        )
    print_table("ARFF", rows)


if __name__ == "__main__":
    main()
