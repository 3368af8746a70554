"""The declarations at the top of an ARFF file."""

import re
from dataclasses import dataclass

from mlcore.data import limits
from mlcore.data.errors import DataError
from mlcore.data.hierarchy import path_edges
from mlcore.reading.table import DeclaredHierarchy
from mlcore.runtime.phrases import quoted

QUOTED = r"""'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({QUOTED}|[^\s{{]+)\s*(\{{.*\}}|\w+)\s*(.*)", re.I)
_VALUE = re.compile(rf"\s*+({QUOTED}|[^,]*+)\s*+(?:,|$)")
_UNCOMMENTED = re.compile(rf"(?:{QUOTED}|[^%]|(?<=[^\s}}'\"])%)*+")
_KINDS = {"numeric": "number", "real": "number", "integer": "number", "string": "string", "date": "date", "key": "key"}
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}


@dataclass(frozen=True)
class Attribute:
    """kind: number, nominal, string, date, key or hierarchical. values: the nominals, classes or date format."""

    name: str
    kind: str
    values: tuple[str, ...] = ()


def unquote(token: str) -> str:
    if len(token) < 2 or token[0] not in "'\"" or token[-1] != token[0]:
        return token
    return re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[1]), token[1:-1])


def parse_header(header: str, file: str) -> tuple[str, list[Attribute]]:
    """The relation's name and the attributes."""
    relation, attributes = "", []
    for number, line in enumerate(header.split("\n"), 1):
        if "%" in line and (code := _UNCOMMENTED.match(line)):
            line = code[0]
        if not (line := line.strip()):
            continue
        if line[:9].lower() == "@relation":
            relation = line[9:]
        elif match := _ATTRIBUTE.fullmatch(line):
            attributes.append(_attribute(unquote(match[1]), match[2], match[3], f"{file}, line {number:,}"))
        else:
            raise DataError(f"{file}, line {number:,}: {quoted(line)} is not “@attribute NAME TYPE”. Correct the line.")
    if not attributes:
        raise DataError(f"{file} declares no @attribute. Check that the file is complete.")
    limits.check("sparse features", len(attributes), file)
    return relation, attributes


def _attribute(name: str, kind: str, rest: str, place: str) -> Attribute:
    if kind[0] == "{":
        return Attribute(name, "nominal", _values(kind[1:-1]))
    if kind.lower() == "hierarchical":
        return Attribute(name, "hierarchical", _values(rest))
    if kind.lower() not in _KINDS:
        raise DataError(
            f"{place}: {quoted(name)} has the type {quoted(kind)}, which is not a column of a flat table. "
            "Use numeric, string, date or a list of values in braces."
        )
    return Attribute(name, _KINDS[kind.lower()], (unquote(rest),) if rest else ())


def _values(text: str) -> tuple[str, ...]:
    tokens = _VALUE.findall(text) if "'" in text or '"' in text else text.split(",")
    return tuple(dict.fromkeys(unquote(token.strip()) for token in tokens if token.strip()))


def meka_count(relation: str) -> int:
    """MEKA's -C: that many first attributes are labels, or last ones if it is negative. 0 if there is none."""
    match = re.search(r"(?<![\w-])-[Cc]\s+(-?[0-9]{1,9})\b", relation)
    return int(match[1]) if match else 0


def clus_hierarchy(entries: tuple[str, ...], file: str) -> DeclaredHierarchy:
    """Clus lists a tree as paths, and a DAG as parent/child edges that start at "root"."""
    steps = [entry.split("/") for entry in entries if entry != "root"]
    if all(len(pair) == 2 for pair in steps) and any(pair[0] == "root" for pair in steps):
        edges = [(parent, child) for parent, child in steps]
        return DeclaredHierarchy(file, list(dict.fromkeys(child for _, child in edges)), edges, root="root")
    classes, edges, _ = path_edges(steps, "/", file)
    return DeclaredHierarchy(file, classes, edges)
