"""The record of how files were read: each column's role and each decision."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, get_args

from mlcore.data.errors import DataError
from mlcore.data.options import ReadOptions
from mlcore.runtime.phrases import listed
from mlcore.runtime.settings import Settings

Role = Literal["label", "feature", "id", "group", "split", "ignored"]


Answer = bool | int | str | tuple[str, ...] | tuple[tuple[str, str], ...] | None


class Decision(Settings):
    """Something the reader decided. Setting `option` to another of `answers` overrules it.

    value: the answer in force.
    doubt: the user has not answered, and should be asked.
    """

    text: str
    option: str = ""
    value: Answer = None
    offered: tuple[tuple[Answer, str], ...] = ()
    doubt: bool = False

    @property
    def answers(self) -> dict[Any, str]:
        """Each value that the option can take, with its meaning."""
        return dict(self.offered)


def with_roles(options: ReadOptions, roles: Mapping[str, Role], changes: Mapping[str, Role]) -> ReadOptions:
    """The options under which the columns in `changes` get those roles, and the others keep theirs."""
    after = {**roles, **changes}
    changed = {name for name in changes if changes[name] != roles[name]}
    having = {role: tuple(name for name in after if after[name] == role) for role in get_args(Role)}
    if not having["label"]:
        raise DataError("No column is a label. Choose at least one.")
    touched = {role for name in changed for role in (roles[name], after[name])}
    fields: dict[str, Any] = {"labels": having["label"]} if "label" in touched else {}
    for option, role in (("features", "feature"), ("ignore", "ignored")):
        fields[option] = tuple(name for name in having[role] if name in changed or name in options.at(option))
    # The reader judges a former label column afresh, since it may well give the new labels away.
    fields["features"] = tuple(name for name in fields["features"] if roles[name] != "label")
    for role in touched & {"id", "group", "split"}:
        new = [name for name in having[role] if name in changed]
        if len(new) > 1:
            raise DataError(f"Only one column can be the {role}, but {listed(new)} are. Choose one.")
        fields[f"{role}_column"] = new[0] if new else ""
        fields["ignore"] += tuple(name for name in having[role] if name not in new)
    return options.replace(**fields)


@dataclass
class Log:
    """What the steps of one reading share: the user's options, and the decisions so far.

    layouts: for each file, the options that say where its table is, as they were settled or as they are to be applied.
    expected: for new rows, the `folded` names of the columns that they should have.
    """

    options: ReadOptions
    decisions: list[Decision] = field(default_factory=list)
    layouts: dict[str, dict[str, Any]] = field(default_factory=dict)
    expected: frozenset[str] = frozenset()

    def settle(self, file: str, **options: Any) -> None:
        self.layouts.setdefault(file, {}).update(options)

    def note(
        self,
        text: str,
        option: str = "",
        value: Any = None,
        answers: Mapping[Any, str] | None = None,
        doubt: bool = False,
    ) -> None:
        unanswered = bool(option) and getattr(self.options, option) is None
        decision = Decision(
            text=text, option=option, value=value, offered=tuple((answers or {}).items()), doubt=doubt and unanswered
        )
        if all(text != earlier.text for earlier in self.decisions):
            self.decisions.append(decision)
