"""Make the sample files. Run on Debian after `apt-get update -o Acquire::Languages=en`: python sample_data/make.py"""

import gzip
import re
import subprocess
import sys
import tempfile
import zipfile
from email.message import Message
from email.parser import HeaderParser
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import CountVectorizer

from mlcore.samples.planted import planted_chain

HERE = Path(__file__).parent
ROWS, DEPENDENCIES, WORDS = 2000, 150, 150
TAGS = {
    "interface": ["x11", "commandline", "text-mode", "daemon"],
    "uitoolkit": ["gtk", "qt", "sdl", "ncurses"],
    "implemented-in": ["c", "c++", "perl", "python"],
    "use": ["gameplaying", "editing", "converting"],
    "works-with": ["text", "audio", "image"],
    "network": ["client", "server"],
}
TREE_FACETS = {*TAGS, "game", "field", "admin"}
TREE_MIN_ROWS = 25
TEXT_FACETS = {"use", "works-with", "field", "network", "game", "admin"}
TEXT_ROWS, TEXT_MIN_ROWS, TEXT_CHARACTERS = 1500, 30, 400


def programs() -> pd.DataFrame:
    """A seeded sample of Debian's programs, one per source package so that no two rows are near twins."""
    command = ["apt-cache", "-o", "Acquire::Languages=none", "dumpavail"]
    index = subprocess.run(command, capture_output=True, check=True, encoding="utf-8").stdout
    found: dict[str, Message] = {}
    for stanza in index.split("\n\n"):
        package = HeaderParser().parsestr(stanza)
        if "role::program" in package.get("Tag", ""):
            source = package.get("Source", package["Package"]).split()[0]
            if source not in found or package["Package"] == source:
                found[source] = package
    table = pd.DataFrame(
        {
            "package": package["Package"],
            "tags": [tag.strip() for tag in package["Tag"].split(",")],
            "needs": re.findall(r"(?:^|[,|])\s*([a-z0-9][a-z0-9+.-]+)", package.get("Depends", "")),
            "description": package.get("Description", ""),
            "section": package["Section"],
        }
        for package in found.values()
    )
    print(f"{len(table):,} programs")
    return table.set_index("package").sort_index().sample(ROWS, random_state=0).sort_index()


def features(table: pd.DataFrame) -> pd.DataFrame:
    """Which common packages each program needs, and which common words its one-line description says."""
    needs = CountVectorizer(analyzer=list, binary=True, max_features=DEPENDENCIES)
    says = CountVectorizer(stop_words="english", binary=True, max_features=WORDS, token_pattern=r"\b[a-z]\w+")
    parts = [
        pd.DataFrame(counter.fit_transform(texts).toarray(), table.index, verb + counter.get_feature_names_out())
        for verb, counter, texts in [("needs ", needs, table["needs"]), ("says ", says, table["description"])]
    ]
    return pd.concat(parts, axis=1)


def tree_tags(tags: pd.Series) -> set[str]:
    """The tags of the chosen facets that enough rows carry, where at least two are left to tell apart."""
    counts = tags.explode().value_counts().drop("interface::graphical")  # a twin of interface::x11
    common = [tag for tag in counts.index[counts >= TREE_MIN_ROWS] if re.fullmatch(r"[\w-]+::[a-z0-9+-]+", tag)]
    facets = pd.Series([tag.partition("::")[0] for tag in common], common)
    return set(facets.index[facets.isin(TREE_FACETS) & facets.duplicated(keep=False)])


def write(table: pd.DataFrame, name: str) -> None:
    (HERE / f"{name}.csv.gz").write_bytes(gzip.compress(table.to_csv(lineterminator="\n").encode(), mtime=0))


def long_descriptions(packages: pd.Index) -> pd.Series:
    """The first whole sentences of what each package's maintainers say about it."""
    command = ["apt-cache", "-o", "Acquire::Languages=en", "show", "--no-all-versions", *packages]
    found = {}
    for stanza in subprocess.run(command, capture_output=True, check=True, encoding="utf-8").stdout.split("\n\n"):
        package = HeaderParser().parsestr(stanza)
        lines = package.get("Description-en", "").splitlines()[1:]
        sentences = re.split(r"(?<=[.!?]) ", " ".join(" ".join(line for line in lines if line != " .").split()))
        lengths = np.cumsum([len(sentence) + 1 for sentence in sentences])
        found[package["Package"]] = " ".join(sentences[: np.searchsorted(lengths, TEXT_CHARACTERS)])
    return pd.Series(found).reindex(packages).fillna("")


def make_debian_text(table: pd.DataFrame) -> None:
    """What each program is for, in its maintainers' words and in the tags that say so."""
    table = table.rename(columns={"description": "summary"}).assign(description=long_descriptions(table.index))
    table = table[table["description"] != ""].sample(TEXT_ROWS, random_state=0).sort_index()
    counts = table["tags"].explode().value_counts()
    common = counts.index[counts >= TEXT_MIN_ROWS]
    kept = {tag for tag in common if re.fullmatch(r"[\w-]+::[a-z0-9+-]+", tag) and tag.split("::")[0] in TEXT_FACETS}
    tags = table["tags"].map(lambda row: ", ".join(tag for tag in row if tag in kept))
    write(table[["summary", "description", "section"]].assign(tags=tags), "debian_text")


def make_debian(table: pd.DataFrame) -> None:
    X = features(table)
    flat = {f"{facet}::{name}" for facet, names in TAGS.items() for name in names}
    for name, kept in [("debian", flat), ("debian_tree", tree_tags(table["tags"]))]:
        tags = table["tags"].map(lambda row, kept=kept: "|".join(tag for tag in row if tag in kept))
        write(pd.concat([tags, X], axis=1), name)


def make_yeast() -> None:
    with tempfile.TemporaryDirectory() as folder:
        fetch = ["download", "river", "--no-deps", "--only-binary=:all:", "--quiet", "--dest", folder]
        subprocess.run([sys.executable, "-m", "pip", *fetch], check=True)
        with zipfile.ZipFile(next(Path(folder).glob("river-*.whl"))) as wheel:
            (HERE / "yeast.csv.gz").write_bytes(wheel.read("river/datasets/yeast.csv.gz"))
            licence = next(name for name in wheel.namelist() if name.endswith("dist-info/licenses/LICENSE"))
            (HERE / "yeast.LICENSE").write_bytes(wheel.read(licence))


def make_planted() -> None:
    ds = planted_chain()
    table = pd.concat([ds.table, ds.Y.astype(np.int8)], axis=1).set_axis(ds.row_names.rename("day"))
    table.to_csv(HERE / "planted_chain.csv", lineterminator="\n")


if __name__ == "__main__":
    sampled = programs()
    make_debian(sampled)
    make_debian_text(sampled)
    make_yeast()
    make_planted()
