"""The errors that bad or ambiguous input raises."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import islice
from typing import Any


class DataError(ValueError):
    """Input that cannot be used. The message names the file, the place, the cause and the remedy."""


class TooLarge(DataError):
    """A method cannot take this much data. A sample of `rows` rows, or `labels` labels, would do, where given."""

    def __init__(self, message: str, rows: int | None = None, labels: int | None = None) -> None:
        super().__init__(message)
        self.rows, self.labels = rows, labels


class Question(DataError):
    """Input that can be read in several ways.

    `answers` maps values of the ReadOptions `field` to their meaning. `columns` is set where the answer is any choice
    of columns.
    """

    def __init__(self, question: str, field: str, answers: Mapping[Any, str], columns: Iterable[str] = ()) -> None:
        self.question, self.field, self.answers, self.columns = question, field, dict(answers), tuple(columns)
        choices = "; ".join(f"{value!r} ({meaning})" for value, meaning in islice(self.answers.items(), 8))
        super().__init__(f"{question} Set the option {field} to {choices or 'your choice of columns'}.")

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.question, self.field, self.answers, self.columns)


@contextmanager
def refusing(file: str, kind: str) -> Iterator[None]:
    """Turn a library's failure on a damaged file into a DataError. Parsers raise all manner of exceptions."""
    try:
        yield
    except DataError:
        raise
    except BaseException as error:
        # A parser written in Rust reports a panic outside the Exception family.
        if not isinstance(error, Exception) and type(error).__name__ != "PanicException":
            raise
        cause = " ".join(str(error).split())[:160] or type(error).__name__
        raise DataError(f"{file} cannot be read as {kind} ({cause}). Save or download it again.") from None
