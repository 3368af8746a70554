"""An analysis as the query of a URL, such as `chains.rule.n=5`: only what differs from where it started."""

import json
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import urlencode

from pydantic import ValidationError
from pydantic_core import to_jsonable_python

from mlcore.analysis.analysis import Analysis
from mlcore.runtime.settings import Settings

# Proxies commonly refuse a request line of more than 8 kB.
MOST_CHARACTERS = 6000
MOST_ITEMS = MOST_CHARACTERS // 4
# The data, and the record of how its held-back rows were used, are the visitor's own. Old links have it in `chains`.
NOT_IN_LINKS = ("sample", "sources", "reading", "held_back", "chains.confirmations", "chains.confirmed")


def flatten(settings: Settings) -> dict[str, Any]:
    """The JSON value at each dotted path."""
    found: dict[str, Any] = {}
    for name, value in settings.model_dump(mode="json").items():
        if isinstance(inner := getattr(settings, name), Settings):
            found |= {f"{name}.{path}": leaf for path, leaf in flatten(inner).items()}
        elif isinstance(value, dict):
            found |= {f"{name}.{key}": leaf for key, leaf in value.items()}
        else:
            found[name] = value
    return found


def to_query(analysis: Analysis, start: Analysis) -> tuple[dict[str, str], list[str]]:
    """The query, and the paths left out of it because they would make it too long."""
    changed = {path: value for path, value in _differences(analysis, start) if _in_links(path)}
    # Writing out a hundred thousand decisions, only to leave them out, would slow every click.
    left_out = [path for path, value in changed.items() if isinstance(value, tuple) and len(value) > MOST_ITEMS]
    query = {path: _write(to_jsonable_python(value)) for path, value in changed.items() if path not in left_out}
    while len(urlencode(query)) > MOST_CHARACTERS:
        left_out.append(max(query, key=lambda path: len(query[path])))
        del query[left_out[-1]]
    return query, left_out


def from_query(query: Mapping[str, str], start: Analysis) -> tuple[Analysis, list[str]]:
    """`start` with the query's settings, and the paths whose values were refused. Other parameters are ignored."""
    analysis, refused = start, []
    for path in filter(_in_links, query):
        field, _, key = path.partition(".")
        value = _read(query[path])
        try:
            if key and isinstance(entries := analysis.at(field), dict):
                analysis = analysis.changed(field, entries | {key: value})
            else:
                analysis = analysis.changed(path, value)
        except (ValidationError, AttributeError, TypeError):
            refused.append(path)
    return analysis, refused


def _differences(settings: Settings, start: Settings) -> Iterator[tuple[str, Any]]:
    """Each dotted path at which `settings` differs from `start`, with its value."""
    for name in type(settings).model_fields:
        value, before = getattr(settings, name), getattr(start, name)
        if value is before:
            continue
        if isinstance(value, Settings) and type(before) is type(value):
            yield from ((f"{name}.{path}", leaf) for path, leaf in _differences(value, before))
        elif isinstance(value, dict):
            yield from ((f"{name}.{key}", leaf) for key, leaf in value.items() if leaf != before.get(key))
        elif value != before:
            yield name, value


def _in_links(path: str) -> bool:
    field = path.partition(".")[0]
    return field in Analysis.model_fields and field not in NOT_IN_LINKS and path not in NOT_IN_LINKS


def _write(value: Any) -> str:
    """JSON, except for text that cannot be mistaken for it."""
    plain = isinstance(value, str) and value != "" and _read(value) == value
    return value if plain else json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _read(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text
