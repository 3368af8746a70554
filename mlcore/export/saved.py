"""A saved analysis: one zip file with the settings as JSON and the data files as they were uploaded."""

import io
import json
import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal

from pydantic import Field, ValidationError

from mlcore.analysis.analysis import Analysis, SourceRef
from mlcore.analysis.carrying import unplaced
from mlcore.analysis.work import Counts, Work, counts_of, read_work, sample_work
from mlcore.data.errors import DataError, refusing
from mlcore.data.limits import check
from mlcore.data.options import ReadOptions
from mlcore.data.schema import Schema
from mlcore.data.source import Source
from mlcore.export import version_1
from mlcore.export.files import zip_bytes
from mlcore.runtime.phrases import counted, listed
from mlcore.runtime.settings import Settings
from mlcore.samples.catalogue import SAMPLES

SUFFIX = ".labelweave"
VERSION = 2
MANIFEST = "analysis.json"
MANIFEST_BYTES = 100_000_000
MOST_DATASETS = 21


class SavedDataset(Settings):
    """counts: what the data gave when it was saved. data_schema: how its files were read; a sample has none."""

    analysis: Analysis
    counts: Counts
    data_schema: Schema | None = None


class Manifest(Settings):
    """The first dataset is the one to open; the others are the uploads that its benchmark uses."""

    format: Literal["labelweave"]
    version: Literal[1, 2]
    datasets: tuple[SavedDataset, ...] = Field(min_length=1, max_length=MOST_DATASETS)


def save(work: Work, others: Mapping[str, Work] | None = None) -> bytes:
    """The file of `work`. Of `others`, it holds the uploads chosen for the benchmark."""
    works = [work, *companions(work, others or {})]
    entries = tuple(entry_of(each) for each in works)
    members = {MANIFEST: Manifest(format="labelweave", version=2, datasets=entries).model_dump_json(indent=1).encode()}
    members |= {_member(source): source.content for each in works for source in each.sources}
    return zip_bytes(members)


def entry_of(work: Work) -> SavedDataset:
    """All that is stored of `work`, apart from its files."""
    schema = work.dataset.schema if work.sources else None
    return SavedDataset(analysis=_in_catalogue(work.analysis), counts=counts_of(work.dataset), data_schema=schema)


def restore(fields: Mapping[str, Any], version: int, sources: Sequence[Source], token: str = "") -> Work:
    """The work of one entry, given as the JSON of that version of the format."""
    return _restore(SavedDataset.model_validate(fields), version, sources, token)


def companions(work: Work, others: Mapping[str, Work]) -> list[Work]:
    """The other uploads that go into the file of `work`."""
    chosen = work.analysis.benchmark.datasets or ()
    return [others[key] for key in chosen if key in others and key not in SAMPLES and key != work.key]


def open_files(sources: Sequence[Source], reading: ReadOptions, token: str = "") -> Work:
    """Data files or one saved analysis, whichever `sources` are."""
    saved = [source for source in sources if source.name.lower().endswith(SUFFIX)]
    if saved and len(sources) > 1:
        raise DataError(f"{saved[0].name} is a saved analysis and holds its own data. Open it alone.")
    return open_saved(saved[0], token) if saved else read_work(sources, reading, token)


def open_saved(file: Source, token: str = "") -> Work:
    """Read the data again by its saved Schema. Nothing in the file is run or written to disk."""
    check("bytes", len(file.content), file.name)
    with refusing(file.name, "a saved analysis"), zipfile.ZipFile(io.BytesIO(file.content)) as archive:
        manifest = _manifest(archive, file.name)
        entries = manifest.datasets
        # Each mention of a file is read again, so each counts. The reader applies its own limits to each dataset.
        mentions = [source for entry in entries for source in entry.analysis.sources]
        check("files", max(len(entry.analysis.sources) for entry in entries), file.name)
        check("unpacked bytes", sum(archive.getinfo(_member(source)).file_size for source in mentions), file.name)
        files = {source: Source(source.name, _unpack(archive, _member(source))) for source in mentions}
    if changed := [source.name for source in files if files[source].digest != source.digest]:
        raise DataError(f"In {file.name}, {listed(changed)} has changed since it was saved. Use the original file.")
    with refusing(file.name, "a saved analysis"):  # an edited Schema may not fit its files
        first, *others = [
            _restore(entry, manifest.version, [files[source] for source in entry.analysis.sources], token)
            for entry in entries
        ]
    return replace(first, saved_with=tuple(others))


def _manifest(archive: zipfile.ZipFile, file: str) -> Manifest:
    if archive.getinfo(MANIFEST).file_size > MANIFEST_BYTES:
        raise DataError(f"The settings in {file} pass the limit of {MANIFEST_BYTES:,} bytes. Save it again.")
    fields = json.loads(_unpack(archive, MANIFEST))
    if fields["version"] > VERSION:
        raise DataError(f"{file} was saved by a newer Labelweave (format {fields['version']}). Upgrade to open it.")
    try:
        manifest = Manifest.model_validate(fields)
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"]))
        raise DataError(f"{file} has a bad setting at {place}: {fault['msg']}. Save it again.") from None
    for entry in manifest.datasets:
        if unknown := _unknown_methods(entry.analysis):
            raise DataError(f"{file} names methods that Labelweave does not have: {listed(unknown)}. Save it again.")
        if bool(entry.analysis.sample) == bool(entry.analysis.sources):
            raise DataError(f"{file} must name either a sample or data files. Save it again.")
    return manifest


def _unpack(archive: zipfile.ZipFile, name: str) -> bytes:
    """A member, never past the size it declares. Python's bzip2 and LZMA readers do not keep to that."""
    info = archive.getinfo(name)
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("it is not compressed with deflate")
    with archive.open(info) as member:
        return member.read(info.file_size)


def _restore(entry: SavedDataset, version: int, sources: Sequence[Source], token: str) -> Work:
    analysis = version_1.with_keys(entry.analysis) if version == 1 else entry.analysis
    if analysis.sample:
        work = replace(sample_work(analysis.sample), analysis=analysis)
    elif version == 1:
        work = version_1.migrated(analysis, entry.counts, sources, token)
    else:
        work = replace(read_work(sources, analysis.reading, token, entry.data_schema), analysis=analysis)
    notices = (
        *_differences(entry.counts, counts_of(work.dataset)),
        *work.notices,
        *unplaced(work.analysis, work.dataset),
    )
    return replace(work, notices=notices)


def _differences(saved: Counts, now: Counts) -> list[str]:
    nouns = ("row", "feature column", "label", "positive cell")
    changes = [
        f"{counted(new, noun)} where it had {old:,}"
        for noun, old, new in zip(nouns, saved, now, strict=True)
        if old != new
    ]
    if not changes:
        return []
    return [
        "This version of Labelweave reads the data differently from the one that saved it: "
        f"it has {' and '.join(changes)}. Scores may differ."
    ]


def _member(source: Source | SourceRef) -> str:
    return f"data/{source.digest}"


def _unknown_methods(analysis: Analysis) -> list[str]:
    from mlcore.analysis.catalogue import methods  # scikit-learn is slow to import

    chosen = analysis.benchmark
    return [key for key in chosen.methods or () if key not in methods(chosen.family, analysis)]


def _in_catalogue(analysis: Analysis) -> Analysis:
    """Without any unknown method that a link brought in, so that what is saved can always be opened."""
    if unknown := _unknown_methods(analysis):
        return analysis.changed("benchmark.methods", [k for k in analysis.benchmark.methods or () if k not in unknown])
    return analysis
