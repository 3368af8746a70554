"""A dataset together with the files it came from and its analysis."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from mlcore.analysis.analysis import Analysis, SourceRef
from mlcore.analysis.cleaning.mending import mended
from mlcore.analysis.cleaning.settings import Mends
from mlcore.analysis.held_back import with_stored_rows
from mlcore.data.dataset import Dataset
from mlcore.data.options import ReadOptions
from mlcore.data.schema import Schema
from mlcore.data.source import Source
from mlcore.reading.read import read_by_schema, read_sources
from mlcore.runtime.digest import digest
from mlcore.samples.catalogue import load_sample

Counts = tuple[int, int, int, int]  # rows, feature columns, labels and positive cells


@dataclass
class Work:
    """A dataset, the files it was read from, and what has been decided about it.

    new_rows: the files last given to be labelled.
    saved_with: set only when fresh from a saved analysis, to the other datasets that the file held.
    notices: what the user should know about how it was opened.
    """

    analysis: Analysis
    dataset: Dataset
    sources: tuple[Source, ...] = ()
    new_rows: tuple[Source, ...] = ()
    saved_with: tuple["Work", ...] | None = None
    notices: tuple[str, ...] = ()
    _mended: tuple[Dataset, Mends, Dataset] | None = field(default=None, init=False, repr=False, compare=False)

    @property
    def mended(self) -> Dataset:
        """The dataset with the applied mends, which every page and model works on."""
        mends, kept = self.analysis.cleaning.applied, self._mended
        if kept is None or kept[0] is not self.dataset or kept[1] is not mends:
            kept = self._mended = self.dataset, mends, mended(self.dataset, mends)
        return kept[2]

    @property
    def key(self) -> str:
        """What a benchmark or a link calls this dataset: the sample's key, or a digest of the files."""
        return self.analysis.sample or digest(self.sources)[:16]


def sample_work(key: str) -> Work:
    return Work(Analysis(sample=key), load_sample(key))


def read_work(sources: Sequence[Source], reading: ReadOptions, token: str = "", schema: Schema | None = None) -> Work:
    """Read files as a dataset, by a stored `schema` if there is one.

    With a visitor's `token`, nothing computed from it is shared with anyone else.
    """
    owner = digest(token, sources, reading) if token else ""
    dataset = read_sources(sources, reading) if schema is None else read_by_schema(sources, schema)
    dataset = replace(dataset, owner=owner).known_as(dataset.digest)
    references = tuple(SourceRef(name=source.name, digest=source.digest) for source in sources)
    analysis = Analysis(sources=references, reading=reading)
    return Work(with_stored_rows(analysis, dataset) if token else analysis, dataset, tuple(sources))


def counts_of(dataset: Dataset) -> Counts:
    return dataset.n_rows, dataset.features.shape[1], len(dataset.labels.names), int(dataset.labels.on.nnz)
