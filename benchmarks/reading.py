"""Reading CSV against pandas, and ARFF against liac-arff: `python -m benchmarks.reading [speed] [samples] [stream]`."""

import sys
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

import arff
import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv
from scipy import sparse

from benchmarks.common import best_time, files, in_fresh_process, print_table
from mlcore import read_dataset
from mlcore.data.errors import Question
from mlcore.data.labels import nonzero_cells
from mlcore.data.options import ReadOptions
from mlcore.data.source import Source
from mlcore.reading.new_rows import stream_new_rows
from mlcore.reading.read import read_sources
from mlcore.runtime.paths import app_folder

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


def speed() -> None:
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
    Y = (np.random.default_rng(0).random((20_000, 2000)) < 0.003).astype(float)
    ours, theirs = best_time(partial(nonzero_cells, Y)), best_time(partial(sparse.csr_array, Y))
    print_table("Dense labels to CSR, 20,000 × 2,000", [{"nonzero_cells (s)": ours, "SciPy (s)": theirs}])


def outcome(rows: pd.DataFrame, column: str, separator: str) -> str:
    """Whether the labels are the column's tags, and every other column is a feature or names the rows."""
    try:
        ds = read_sources([Source("rows.csv", rows.to_csv(index=False).encode())], ReadOptions(path_separator=""))
    except Question as question:
        return "Asked" if (column,) in question.answers else "Wrong"
    tags = [{tag.strip() for tag in cell.split(separator)} - {""} for cell in rows[column]]
    found = [set(np.array(ds.labels.names)[row]) for row in ds.labels.on.toarray()]
    is_whole = ds.features.shape[1] == rows.shape[1] - 1 - (ds.row_names.name is not None)
    return "Right" if found == tags and is_whole else "Wrong"


def samples() -> None:
    sets = {
        "netflix": (files("text/netflix")[0], "listed_in", ","),
        "Debian programs": (app_folder() / "sample_data" / "debian.csv.gz", "tags", "|"),
    }
    rng, rows = np.random.default_rng(2), []
    for name, (path, column, separator) in sets.items():
        table = pd.read_csv(path, dtype=str, keep_default_na=False)
        drawn = (table.sample(rng.integers(20, 101), random_state=rng) for _ in range(200))
        counts = Counter(outcome(sample, column, separator) for sample in drawn)
        rows.append({"Set": name} | {key: counts[key] for key in ("Right", "Asked", "Wrong")})
    print_table("200 random samples of 20 to 100 rows", rows)


def streamed(path: Path) -> int:
    schema = read_sources([Source("rows.csv", tagged(1000).to_csv(index=False).encode())]).schema
    assert schema is not None
    return sum(len(batch.row_names) for batch in stream_new_rows(path, schema))


def stream() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path, part = Path(folder) / "new.csv", tagged(50_000).drop(columns=["id", "tags"])
        path.write_text(part[:0].to_csv(index=False) + 20 * part.to_csv(index=False, header=False))
        rows, peak = in_fresh_process(streamed, path)
        print_table("New rows in batches", [{"Rows": rows, "File (MB)": path.stat().st_size / 1e6, "Peak (MB)": peak}])


def main(parts: Iterable[str] = ()) -> None:
    for part in parts or ("speed", "samples", "stream"):
        {"speed": speed, "samples": samples, "stream": stream}[part]()


if __name__ == "__main__":
    main(sys.argv[1:])
