"""Labels with a column each: 1/0, +1/−1, yes/no, true/false, or an x and blanks."""

from functools import lru_cache

import numpy as np
import pandas as pd

from mlcore.data.decisions import Log
from mlcore.data.errors import DataError, Question
from mlcore.data.labels import Labels, nonzero_cells
from mlcore.data.schema import LabelColumns
from mlcore.reading.numbers import MISSING
from mlcore.reading.table import Table, kept
from mlcore.runtime.phrases import quoted

# What a cell says. MARK is an x or a check mark, which has no opposite; MORE is 3 or more.
OFF, ON, TWO, MINUS, MARK, BLANK, UNKNOWN, MORE, OTHER = range(9)
_WORDS = {
    **dict.fromkeys(MISSING, UNKNOWN),
    **dict.fromkeys(["true", "t", "+", "yes", "y", "on", "ja", "oui", "sí", "si", "wahr", "vrai"], ON),
    **dict.fromkeys(["false", "f", "no", "n", "off", "nein", "non", "falsch", "faux", "✗", "✘", "☐"], OFF),
    **dict.fromkeys(["x", "✓", "✔", "✅", "☑", "*"], MARK),
}
MINUS_ANSWERS = {
    "unknown": "−1 is unknown and 0 is off",
    "off_zero_unknown": "−1 is off and 0 is unknown",
    "off": "−1 and 0 are both off",
    "feature": "Such columns are features, not labels",
}
TWO_ANSWERS = {
    "on": "2 or more is on, like 1",
    "unknown": "2 is unknown",
    "off": "2 is off and 1 is on",
    "on_one_off": "2 is on and 1 is off",
    "classes": "Each number is a class of its own",
    "feature": "Such columns are features, not labels",
}
_MEANINGS = {
    "minus_one": {"unknown": {MINUS: UNKNOWN}, "off": {}, "off_zero_unknown": {OFF: UNKNOWN}},
    "twos": {
        "on": {TWO: ON, MORE: ON},
        "unknown": {TWO: UNKNOWN},
        "off": {TWO: OFF},
        "on_one_off": {TWO: ON, ON: OFF},
    },
}


@kept
def codes_of(table: Table, name: str) -> np.ndarray:
    """What each cell says."""
    if name in table.floats or name in table.in_matrix:
        return _number_codes(table.floats[name] if name in table.floats else table.column(name).to_numpy())
    positions, values = table.coded(name)
    if len(values) > 100:
        return np.full(len(table), OTHER, np.int8)
    words = values.to_pylist()
    return np.array([*(OFF if word == "-" and "+" in words else word_code(word) for word in words), BLANK], np.int8)[
        positions
    ]


def _number_codes(values: np.ndarray) -> np.ndarray:
    codes = (values == 1).view(np.int8)
    rest = np.flatnonzero(values != codes)
    if len(rest):
        odd = values[rest]
        cases = [np.isnan(odd), odd == -1, odd == 2, (odd > 2) & (odd == np.floor(odd))]
        codes[rest] = np.select(cases, [BLANK, MINUS, TWO, MORE], OTHER)
    return codes


@lru_cache(maxsize=10_000)
def word_code(word: str) -> int:
    word = word.strip().lower()
    if word in _WORDS:
        return _WORDS[word]
    try:
        return _number_codes(np.array([float(word.replace("−", "-").replace(",0", ".0"))]))[0]
    except ValueError:
        return OTHER


@kept
def tally(table: Table, name: str) -> np.ndarray:
    """How many cells say each thing."""
    codes = codes_of(table, name)
    counts = np.bincount(codes[codes > ON], minlength=OTHER + 1)
    filled = np.count_nonzero(codes)
    counts[[OFF, ON]] = len(codes) - filled, filled - counts.sum()
    return counts


def read_indicators(table: Table, block: LabelColumns, log: Log) -> tuple[Labels, np.ndarray]:
    """The labels, and the rows that have no mark and no explicit off."""
    names = block.columns
    if all(name in table.in_matrix for name in names):
        cells = table.block(names)
        if ((cells.data == 1) | np.isnan(cells.data)).all():
            return Labels.of(cells, block.names or names), np.zeros(len(table), bool)
    codes, counts = (np.stack([of(table, name) for name in names]) for of in (codes_of, tally))
    meaning = np.tile(np.array([OFF, ON, OTHER, OFF, ON, UNKNOWN, UNKNOWN, OTHER, OTHER], np.int8), (len(names), 1))
    mixed = (counts[:, MINUS] > 0) & (counts[:, OFF] > 0)
    doubtful = (
        ("minus_one", mixed, [MINUS], MINUS_ANSWERS),
        ("twos", counts[:, [TWO, MORE]].any(axis=1), [TWO, MORE], TWO_ANSWERS),
    )
    for option, columns, odd, answers in doubtful:
        if columns.any():
            j = int(columns.argmax())
            cell = _cell(table, names[j], int(np.isin(codes[j], odd).argmax()))
            answer = getattr(log.options, option)
            if answer not in _MEANINGS[option]:
                among = "1s and 0s" if option == "minus_one" else "the labels"
                offered = {key: text for key, text in answers.items() if key in _MEANINGS[option] or key != answer}
                raise Question(f"{cell} stands among {among}. What does it mean?", option, offered)
            log.note(f"In the label columns, {answers[answer]}.", option, answer, answers)
            for code, means in _MEANINGS[option][answer].items():
                meaning[counts[:, odd].any(axis=1) | (code == ON), code] = means
    if (wrong := (meaning == OTHER) & (counts > 0)).any():
        j, code = np.argwhere(wrong)[0].tolist()
        raise DataError(
            f"{_cell(table, names[j], int((codes[j] == code).argmax()))} is neither on nor off. Write 1 or 0, leave it "
            "blank if it is unknown, or choose other label columns."
        )
    blank_is_off = pd.Index(names).isin(block.blank_is_off)
    meaning[blank_is_off, BLANK] = OFF
    empty = (codes == BLANK).all(axis=0) if blank_is_off.any() else np.zeros(len(table), bool)
    for j in np.flatnonzero((meaning[:, [OFF, ON]] != [OFF, ON]).any(axis=1) | counts[:, TWO:].any(axis=1)).tolist():
        codes[j] = meaning[j][codes[j]]
    unlabelled = (codes == UNKNOWN).all(axis=0)
    codes[:, unlabelled] = OFF
    on, unknown = (nonzero_cells((codes == code).T) for code in (ON, UNKNOWN))
    return Labels(block.names or names, on, unknown, unlabelled), empty


def _cell(table: Table, name: str, row: int) -> str:
    return f"{table.place(row)}, column {quoted(name)}: {quoted(table.column(name).iloc[row])}"
