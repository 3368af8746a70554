"""Numbers as people write them: 1,234.5, 1.234,5, 1 234,5, (12), −3, $4, 5 kg."""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa

Mark = Literal[".", ","]
MISSING = frozenset(
    ["", "?", "na", "n/a", "n.a.", "nan", "null", "none", "<na>", "-", "–", "—", ".", "missing", "unknown"]
    + [f"#{error}" for error in ("n/a", "div/0!", "value!", "ref!", "num!", "name?", "null!")]
)
MARKS = {
    ".": "1.234 is a little over one, and 1,234 is over a thousand",
    ",": "1,234 is a little over one, and 1.234 is over a thousand",
}
_TAIL = r"([eE][+-]?[0-9]+)?"
_GROUPED = r"[1-9][0-9]{0,2}((,[0-9]{2})*(,[0-9]{3})+|([ '’][0-9]{3})+)"
PATTERNS = {
    ".": rf"[+-]?(([0-9]+|{_GROUPED})(\.[0-9]*)?|\.[0-9]+){_TAIL}",
    ",": rf"[+-]?(([0-9]+|[1-9][0-9]{{0,2}}([. '’][0-9]{{3}})+)(,[0-9]+)?|,[0-9]+){_TAIL}",
}
_POINT, _COMMA = (re.compile(PATTERNS[mark]) for mark in ".,")
_UNIT = re.compile(r" ?(%|°[CF]?)$| [^0-9 ]{1,8}$")
_DRESSED = re.compile(r"[^ -~]|[($]|-$")


def is_number(cell: str) -> bool:
    return bool(_POINT.fullmatch(cell) or _COMMA.fullmatch(cell))


def mark_shown(cells: Iterable[str]) -> Mark | None:
    """The decimal mark, if some of the cells can be read with only one of the two."""
    found: Mark | None = None
    for cell in cells:
        if "." in cell or "," in cell:
            point, comma = _POINT.fullmatch(cell), _COMMA.fullmatch(cell)
            if point and not comma:
                return "."
            if comma and not point:
                found = ","
    return found


def bare(cells: Iterable[str]) -> list[str]:
    """The cells with a plain minus in front, and without a currency sign or a unit that all of them share."""
    found = [_signed(cell) if _DRESSED.search(cell) else cell for cell in cells]
    unit = _UNIT.search(found[0]) if found else None
    return (
        [cell.removesuffix(unit[0]) for cell in found]
        if unit and all(cell.endswith(unit[0]) for cell in found)
        else found
    )


def _signed(cell: str) -> str:
    cell = re.sub("[−–]", "-", unicodedata.normalize("NFKC", cell))
    cell = re.sub(r"^\((.*)\)$|^(.*[0-9])-$", r"-\1\2", cell)
    return re.sub(r"^([+-]?)[$€£¥₹] ?| ?[$€£¥₹]$", r"\1", cell)


def given(cells: pd.Series) -> pd.Series:
    """The cells that do not say that they are missing."""
    return cells[~cells.str.lower().isin(MISSING)]


def parse(cells: pd.Series, mark: Mark) -> np.ndarray:
    """Floats, with NaN for the cells that are no number under this decimal mark. True is 1 and false is 0."""
    if mark == "." or not cells.str.contains(".", regex=False).any():
        with suppress(pa.ArrowInvalid):  # most are plain
            plain = cells if mark == "." else cells.str.replace(",", ".")
            return np.asarray(pa.array(plain).cast(pa.float64()))
    truths = cells.str.lower().map({"true": "1", "false": "0"})
    cells = pd.Series(bare(truths.fillna(cells).tolist()), dtype="str")
    valid = cells.str.fullmatch(PATTERNS[mark]) | cells.str.fullmatch(r"[+-]?inf(inity)?", case=False)
    plain = cells.where(valid).str.replace("[, '’]" if mark == "." else "[. '’]", "", regex=True).str.replace(",", ".")
    return plain.astype("float64[pyarrow]").to_numpy(float, na_value=np.nan)
