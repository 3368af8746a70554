"""A dataset together with the files it came from and its analysis."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from mlcore.analysis.analysis import Analysis, SourceRef
from mlcore.analysis.cleaning.mending import mended
from mlcore.analysis.cleaning.settings import Mends
from mlcore.data.dataset import Dataset
from mlcore.data.options import ReadOptions
from mlcore.data.source import Source
from mlcore.reading.read import read_sources
from mlcore.runtime.digest import digest
from mlcore.samples.catalogue import load_sample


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


def read_work(sources: Sequence[Source], reading: ReadOptions, token: str = "") -> Work:
    """Read files as a dataset. With a visitor's `token`, nothing computed from it is shared with anyone else."""
    owner = digest(token, sources, reading) if token else ""
    dataset = replace(read_sources(sources, reading), owner=owner).known_as(sources, reading)
    references = tuple(SourceRef(name=source.name, digest=source.digest) for source in sources)
    return Work(Analysis(sources=references, reading=reading), dataset, tuple(sources))
