"""The Schema: all that the reader has settled about a set of files, so that reading them again guesses nothing."""

from collections.abc import Sequence
from typing import Literal

from pydantic import Field

from mlcore.data.decisions import Decision, Role
from mlcore.data.kinds import ColumnKind, Kind
from mlcore.data.options import ReadOptions
from mlcore.runtime.settings import Settings


class TagForm(Settings):
    """How a cell lists tags.

    syntax: "joined" by `separators`, a "literal" in JSON, Python, NumPy or R, or a "list" of the format's own.
    shape: the items are "names", a 0/1 "vector" over `names`, or "flags" such as billing-1.
    names: all the tags of a vector or of flags; for the shape "names", those that the numbers 0, 1, … stand for.
    opening, joint, closing: what stands before, between and after the items.
    blanks: cells that say that the row has not been tagged.
    """

    syntax: Literal["joined", "literal", "list"] = "joined"
    shape: Literal["names", "vector", "flags"] = "names"
    separators: tuple[str, ...] = ()
    names: tuple[str, ...] = ()
    opening: str = ""
    joint: str = ", "
    closing: str = ""
    flag_mark: str = "-"
    blanks: tuple[str, ...] = ("?", "-", "–", "—")

    def write(self, tags: Sequence[str]) -> str | list[str]:
        """The cell of a row with these tags, which reads back as the same tags."""
        items = list(tags)
        if self.shape == "vector":
            items = [str(int(name in tags)) for name in self.names]
        elif self.shape == "flags":
            items = [f"{name}{self.flag_mark}{int(name in tags)}" for name in self.names]
        elif self.names:
            items = [str(self.names.index(tag)) if tag in self.names else tag for tag in tags]
        if self.syntax == "list":
            return items
        if self.syntax == "literal" and (quote := self.opening[-1:]) in ("'", '"'):
            items = [item.replace("\\", "\\\\").replace(quote, "\\" + quote) for item in items]
        if not items:
            return "[]" if self.syntax == "literal" else ""
        return self.opening + self.joint.join(items) + self.closing


class LabelColumns(Settings):
    """Columns that hold labels in one way.

    form: "indicators" are a column per label, "tags" name their labels in the cells, and "levels" go from the top of
        a hierarchy down. Several columns of tags are one pool, such as tag 1 and tag 2.
    on, off: how each indicator column writes them. blank_is_off: those in which a blank is not unknown.
    prefix: what is put before each tag to name its label, such as "colour=".
    names: what a file of label names calls the indicator columns.
    """

    form: Literal["indicators", "tags", "levels"]
    columns: tuple[str, ...]
    on: tuple[str, ...] = ()
    off: tuple[str, ...] = ()
    blank_is_off: tuple[str, ...] = ()
    tags: TagForm = TagForm()
    prefix: str = ""
    names: tuple[str, ...] = ()


class Parsing(Settings):
    """How the cells of a feature column are read. `values` are a category's spellings, and `size` a vector's length."""

    kind: Kind = "number"
    decimal: Literal[".", ","] = "."
    day_first: bool | None = None
    values: tuple[str, ...] = ()
    tags: TagForm | None = None
    size: int = 0
    language_model: str | None = None


class TableLink(Settings):
    """How a table enters the dataset. `table` is its position among the tables that are left after stacking.

    key, to: its id column, and the one that it matches in the table of rows. For edges, the child and the parent.
    tags: in a long table, the column that is gathered into a list per id. verdict: one that says if each tag is on.
    title: for edges, the column of the children's names.
    """

    table: int
    use: Literal["rows", "joined", "edges"]
    key: str = ""
    to: str = ""
    tags: str = ""
    verdict: str = ""
    title: str = ""


class Schema(Settings):
    """Each column's role, kind and parsing, with the decisions that led to them.

    roles: every column, in the order of the files.
    reasons: why a column is not a feature, where the reader decided so, as in "it is a saved index".
    parsing: the features that are not plain numbers. sparse: the features are one sparse matrix.
    options: the user's choices, with the reader's own filled in where they apply to the whole table.
    layouts, links: where each file's table is, and how the tables fit together.
    """

    roles: dict[str, Role]
    reasons: dict[str, str] = Field(default_factory=dict)
    parsing: dict[str, Parsing] = Field(default_factory=dict)
    sparse: bool = False
    labels: tuple[LabelColumns, ...] = ()
    options: ReadOptions = ReadOptions()
    layouts: dict[str, dict[str, str | int | None]] = Field(default_factory=dict)
    links: tuple[TableLink, ...] = ()
    decisions: tuple[Decision, ...] = ()

    def having(self, role: Role) -> list[str]:
        return [name for name, its in self.roles.items() if its == role]

    def kind(self, column: str) -> Kind | None:
        """None for a column that is no feature."""
        if self.roles[column] != "feature":
            return None
        return self.parsing[column].kind if column in self.parsing else "number"

    @property
    def kinds(self) -> dict[str, ColumnKind]:
        """The features that are not numbers."""
        return {
            name: ColumnKind(name=how.kind, language_model=how.language_model)
            for name, how in self.parsing.items()
            if how.kind != "number"
        }
