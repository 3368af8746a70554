"""One visitor's datasets, each with its analysis."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from mlcore.analysis.analysis import Analysis, SourceRef
from mlcore.data.dataset import Dataset
from mlcore.data.options import ReadOptions
from mlcore.data.read import read_sources
from mlcore.data.samples import DEFAULT_SAMPLE, SAMPLES, load_sample
from mlcore.data.source import Source
from mlcore.runtime.cache import forget
from mlcore.runtime.digest import digest


@dataclass
class Work:
    """A dataset, the files it was read from, and what has been decided about it."""

    analysis: Analysis
    dataset: Dataset
    sources: tuple[Source, ...] = ()


def read_upload(sources: Sequence[Source], reading: ReadOptions, token: str) -> Work:
    """Read a visitor's files as a dataset that is theirs alone. Slow: run it as a job."""
    dataset = replace(read_sources(sources, reading), owner=digest(token, sources, reading)).known_as("upload")
    references = tuple(SourceRef(name=source.name, digest=source.digest) for source in sources)
    return Work(Analysis(sources=references, reading=reading), dataset, tuple(sources))


@dataclass
class Visit:
    """`works` is keyed by a sample's key, or by a digest of the uploaded files."""

    token: str = field(default_factory=secrets.token_urlsafe)
    works: dict[str, Work] = field(default_factory=dict)
    current: str = DEFAULT_SAMPLE

    @property
    def work(self) -> Work:
        return self.work_on(self.current)

    def work_on(self, key: str) -> Work:
        if key not in self.works:
            self.works[key] = Work(Analysis(sample=key), load_sample(key))
        return self.works[key]

    def titles(self) -> dict[str, str]:
        """Everything that can be opened, uploads first, under distinct titles."""
        titles: dict[str, str] = {}
        for key, work in self.works.items():
            if key not in SAMPLES:
                title, copy = work.dataset.name, 1
                while title in titles.values():
                    title = f"{work.dataset.name} ({(copy := copy + 1)})"
                titles[key] = title
        return titles | {key: f"Sample: {sample.title}" for key, sample in SAMPLES.items()}

    def adopt(self, work: Work) -> None:
        """Open freshly read files. If they were open before, the decisions made on them are kept."""
        key = digest(work.sources)
        if before := self.works.get(key):
            work = replace(work, analysis=before.analysis.but(reading=work.analysis.reading))
            if before.dataset.owner != work.dataset.owner:
                forget(before.dataset.owner)
        self.works[key], self.current = work, key
