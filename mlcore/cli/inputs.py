"""Opening what a command works on, with the language models that it needs."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from mlcore.cli.terminal import open_inputs, progress_bar, say
from mlcore.data.kinds import ColumnKind
from mlcore.data.options import ReadOptions

if TYPE_CHECKING:
    from mlcore.analysis.work import Work


def open_work(paths: Sequence[Path], reading: ReadOptions, to_fit: bool = True) -> "Work":
    """Only a language model that was typed on the command line is downloaded, never one named inside a file."""
    work = open_inputs(paths, reading)
    for notice in work.notices:
        say(notice)
    if to_fit:
        for model in dict.fromkeys(name for _, name in reading.language_models if name):
            _download(model)
        keep_embeddings(work.dataset.kinds)
    return replace(work, sources=tuple(source.emptied() for source in work.sources))


def keep_embeddings(kinds: Mapping[str, ColumnKind]) -> None:
    """Have embeddings outlast the command, so that the next one need not compute them again."""
    if any(kind.language_model for kind in kinds.values()):
        from platformdirs import user_cache_path

        from mlcore.features.embedding_store import embeddings

        embeddings.keep_in(user_cache_path("labelweave"))


def _download(model: str) -> None:
    from mlcore.features.language_model import describe, download_language_model

    if not (files := describe(model)).here:
        size = f" ({files.size / 1e6:,.0f} MB)" if files.size else ""
        say(f"Downloading the language model {model}{size} from the Hugging Face Hub.")
        with progress_bar("Downloading"):
            download_language_model(model)
