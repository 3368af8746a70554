"""The record of how files were read: each column's role and each decision."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from mlcore.data.options import ReadOptions

Role = Literal["label", "feature", "id", "group", "split", "ignored"]


@dataclass(frozen=True)
class Decision:
    """Something the reader decided. Setting `option` to another of `answers` overrules it.

    value: the answer in force.
    doubt: the user has not answered, and should be asked.
    """

    text: str
    option: str = ""
    value: Any = None
    answers: Mapping[Any, str] = field(default_factory=dict)
    doubt: bool = False


@dataclass(frozen=True)
class Reading:
    """`roles` has every column of the files, in their order."""

    roles: Mapping[str, Role]
    decisions: tuple[Decision, ...]


@dataclass
class Log:
    """What the steps of one reading share: the user's options, and the decisions so far."""

    options: ReadOptions
    decisions: list[Decision] = field(default_factory=list)

    def note(
        self,
        text: str,
        option: str = "",
        value: Any = None,
        answers: Mapping[Any, str] | None = None,
        doubt: bool = False,
    ) -> None:
        unanswered = bool(option) and getattr(self.options, option) is None
        decision = Decision(text, option, value, answers or {}, doubt and unanswered)
        if decision not in self.decisions:
            self.decisions.append(decision)
