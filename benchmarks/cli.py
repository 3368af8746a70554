"""The command line from start to exit, and saving and opening an analysis: python -m benchmarks.cli"""

import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.common import best_time, files, print_table
from mlcore.analysis.work import read_work
from mlcore.data.options import ReadOptions
from mlcore.data.source import Source
from mlcore.export.saved import open_saved, save
from mlcore.reading.read import load_sources

SETS = ("multilabel/yeast", "multilabel/scene", "multilabel/genbase", "hierarchical/imclef07a")


def seconds(*words: object) -> float:
    command = [sys.executable, *map(str, words)]
    return best_time(lambda: subprocess.run(command, check=True, capture_output=True), budget=2, most=3)


def labelweave(*words: object) -> float:
    return seconds("-m", "mlcore.cli", *words)


def measure(name: str, folder: Path) -> dict[str, object]:
    paths, saved = files(name), folder / "analysis.labelweave"
    work = read_work(load_sources(paths), ReadOptions())
    saved.write_bytes(save(work))
    rows = [path for path in paths if path.suffix == ".arff"][-1]
    return {
        "Data": name.partition("/")[2],
        "inspect": labelweave("inspect", *paths),
        "predict": labelweave("predict", saved, rows, "--out", folder / "labels.csv"),
        "run": labelweave("run", saved, "--out", folder / "report"),
        "Save": best_time(lambda: save(work), most=3),
        "Open": best_time(lambda: open_saved(Source(saved.name, saved.read_bytes())), most=3),
    }


def main() -> None:
    starts = {
        "labelweave --help": labelweave("--help"),
        "python, importing pandas": seconds("-c", "import pandas"),
        "python, importing pandas and scikit-learn's ClassifierChain": seconds(
            "-c", "import pandas, sklearn.multioutput"
        ),
    }
    print_table("Starting (s)", [{"Command": command, "Seconds": time} for command, time in starts.items()])
    with tempfile.TemporaryDirectory() as folder:
        print_table("Commands and saved analyses (s)", [measure(name, Path(folder)) for name in SETS])


if __name__ == "__main__":
    main()
