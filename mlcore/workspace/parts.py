"""Settings as small pieces of JSON, so that storing a change costs the size of the change."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from pydantic_core import to_json

from mlcore.runtime.settings import Settings

ITEMS_PER_PART = 1000

# A field's dotted path, and which run of its items this is. What is not a long tuple has only part 0.
Place = tuple[str, int]


def parts_of(settings: Settings, prefix: str = "") -> Iterator[tuple[Place, Any]]:
    """The value at each place."""
    for name in type(settings).model_fields:
        path, value = prefix + name, getattr(settings, name)
        if isinstance(value, Settings):
            yield from parts_of(value, f"{path}.")
        elif isinstance(value, tuple) and len(value) > ITEMS_PER_PART:
            for part, start in enumerate(range(0, len(value), ITEMS_PER_PART)):
                yield (path, part), value[start : start + ITEMS_PER_PART]
        else:
            yield (path, 0), value


def differences(before: Mapping[Place, Any], after: Mapping[Place, Any]) -> dict[Place, str | None]:
    """The JSON of each part that is new or changed, and None for each that has gone."""
    changed = [place for place, value in after.items() if place not in before or not _same(before[place], value)]
    return dict.fromkeys(before.keys() - after.keys()) | {place: to_json(after[place]).decode() for place in changed}


def assembled(parts: Mapping[Place, str]) -> dict[str, Any]:
    """What `json.loads` would give for the whole settings."""
    whole: dict[str, Any] = {}
    for (path, part), text in sorted(parts.items()):
        *parents, name = path.split(".")
        holder = whole
        for parent in parents:
            holder = holder.setdefault(parent, {})
        if part:
            holder[name] += json.loads(text)
        else:
            holder[name] = json.loads(text)
    return whole


def _same(first: Any, second: Any) -> bool:
    return first is second or first == second
