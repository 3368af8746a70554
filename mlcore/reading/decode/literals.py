"""A cell written as a JSON, Python, NumPy or R value. It is parsed, never run."""

import ast
import json
import re
import warnings
from typing import Any

from mlcore.reading.formats.arff_header import QUOTED, unquote

LITERAL = re.compile(r"(?s)(?:c|list|array|set|frozenset)?[\[({].*[\])}]|character\(0\)")
_WRAPPED = re.compile(rf"\b(?:np|numpy)\.\w+\(({QUOTED}|[^()]*)\)")
_CALL = re.compile(r"(?s)(?:array|set|frozenset)\((.*?)(?:, *dtype=[^=]*)?\)")
_ITEM = re.compile(rf"{QUOTED}|[^,\s][^,]*")
_NAME_KEYS = ("name", "label", "tag", "title", "value", "text", "id")


def items_of(text: str) -> list[str]:
    """The items of a list, the names of its objects, an object's choices, or the keys of its flags that are set."""
    return _items(_parsed(text) if LITERAL.fullmatch(text) else text)


def _parsed(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        text = _WRAPPED.sub(r"\1", call[1] if (call := _CALL.fullmatch(text)) else text)
    if re.match(r"""\[?\s*\{\s*['"].*['"]\s*:|\[\s*[\[(]""", text):
        try:
            with warnings.catch_warnings(action="ignore"):  # of odd escapes
                return ast.literal_eval(text)
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            pass
    inner = re.sub(r"^\w*[\[({]", "", text)[:-1] if text != "character(0)" else ""
    if re.fullmatch(r"(?:[-+.\deE\s]|nan)*", inner):  # NumPy writes no commas
        return inner.split()
    return [unquote(item.strip()) for item in _ITEM.findall(inner)]


def _items(value: Any) -> list[str]:
    if isinstance(value, dict):
        if lists := [inner for inner in value.values() if isinstance(inner, list)]:
            return [item for inner in lists for item in _items(inner)]
        if any(isinstance(value.get(key), str) for key in _NAME_KEYS):
            return [_name(value)]
        return [_name(key) for key, flag in value.items() if flag and str(flag).lower() not in ("0", "no", "false")]
    return [_name(item) for item in (value if isinstance(value, list | tuple) else [value])]


def _name(item: Any) -> str:
    """An object goes by its name, and a span such as [0, 5, "person"] by its last word."""
    if isinstance(item, dict):
        item = next((item[key] for key in _NAME_KEYS if key in item), next(iter(item.values()), ""))
    if isinstance(item, list | tuple):
        item = next((part for part in reversed(item) if isinstance(part, str)), item)
    if item is None:
        return ""
    return str(int(item) if isinstance(item, bool) else item).encode(errors="replace").decode()
