"""An analysis as the query of a URL, such as `chains.rule.n=5`: only what differs from where it started."""

import json
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlencode

from pydantic import ValidationError

from mlcore.analysis.analysis import Analysis
from mlcore.runtime.settings import Settings

# Proxies commonly refuse a request line of more than 8 kB.
MOST_CHARACTERS = 6000
DATA_FIELDS = ("sample", "sources", "reading")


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
    before = flatten(start)
    changed = {path: value for path, value in flatten(analysis).items() if value != before.get(path)}
    query = {path: _write(value) for path, value in changed.items() if _in_links(path)}
    left_out = []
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


def _in_links(path: str) -> bool:
    field = path.partition(".")[0]
    return field in Analysis.model_fields and field not in DATA_FIELDS


def _write(value: Any) -> str:
    """JSON, except for text that cannot be mistaken for it."""
    plain = isinstance(value, str) and value != "" and _read(value) == value
    return value if plain else json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _read(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text
