"""The choices that overrule the reader."""

from typing import Literal

from pydantic import Field

from mlcore.data.kinds import Kind
from mlcore.runtime.settings import Settings


class ReadOptions(Settings):
    """How to read a set of files. None leaves the choice to the reader, and "" names no column or separator."""

    labels: tuple[str, ...] | None = Field(default=None, description="the columns that hold the labels")
    features: tuple[str, ...] = Field(default=(), description="columns to use as features, whatever they look like")
    ignore: tuple[str, ...] = Field(default=(), description="columns to leave out")
    id_column: str | None = Field(default=None, description="the column that names the rows and joins the files")
    group_column: str | None = Field(default=None, description="rows with the same value here stay in one fold")
    split_column: str | None = Field(default=None, description="the column that says train, valid or test")
    kinds: tuple[tuple[str, Kind], ...] = Field(
        default=(), description="(column, number | category | text | date | tags | vector) pairs"
    )
    language_models: tuple[tuple[str, str], ...] = Field(
        default=(), description="(text column, hub name or folder of a language model that embeds it) pairs"
    )

    duplicates: bool | None = Field(default=None, description="whether rows with the same features stay in one fold")
    shared_groups: Literal["keep_split", "drop_split"] | None = Field(
        default=None, description="what to do with a published split that has a group on both sides"
    )

    skip_files: tuple[str, ...] | None = Field(default=None, description="files to leave out, as repeats of the others")
    sheet: str | None = Field(default=None, description="the sheet of a workbook")
    encoding: str | None = Field(default=None, max_length=40, description="the text encoding, such as shift_jis")
    delimiter: Literal[",", ";", "\t", "|", " ", ""] | None = Field(
        default=None, description="what separates the columns"
    )
    quoting: bool | None = Field(default=None, description="whether quotes enclose cells, or are ordinary characters")
    header_row: int | None = Field(
        default=None, ge=0, le=100, description="the row of column names, from 1; 0 for none"
    )
    decimal: Literal[".", ","] | None = Field(default=None, description="the decimal mark")
    day_first: bool | None = Field(default=None, description="whether 01/02/2024 is the 1st of February")
    total_row: bool | None = Field(default=None, description="whether the table ends in totals or notes")

    blanks: Literal["off", "unknown"] | None = Field(default=None, description="what a blank label cell means")
    empty_rows: Literal["none", "unlabelled"] | None = Field(
        default=None, description="what a row with no tag or mark means"
    )
    minus_one: Literal["unknown", "off", "off_zero_unknown", "feature"] | None = Field(
        default=None, description="what −1 means in a label column that also holds 0"
    )
    twos: Literal["on", "unknown", "off", "on_one_off", "classes", "feature"] | None = Field(
        default=None, description="what 2 means in a label column"
    )
    tag_separator: str | None = Field(default=None, max_length=5, description="what separates the tags in a cell")

    hierarchy: bool = Field(default=True, description="whether to use a hierarchy that the files give")
    levels: bool | None = Field(
        default=None, description="whether the label columns are levels of a hierarchy, top first"
    )
    path_separator: str | None = Field(default=None, max_length=5, description="what splits label names into paths")
    whole_names: tuple[str, ...] = Field(default=(), description="names, such as TCP/IP, that are not split into paths")
    parent_first: bool | None = Field(default=None, description="whether a table of edges gives the parent first")
    outside: Literal["keep", "drop"] | None = Field(
        default=None, description="what to do with labels not in the hierarchy"
    )
    drop_evidence: tuple[str, ...] | None = Field(
        default=None, description="GAF evidence codes to leave out, such as IEA"
    )
