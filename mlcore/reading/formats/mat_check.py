"""A walk through a version 5 MATLAB file before SciPy reads it.

SciPy trusts the sizes and type codes that a file declares: a wrong one takes all memory or ends the process.
"""

import math
import struct
import zlib
from collections.abc import Iterator

from mlcore.data import limits

_MATRIX, _COMPRESSED = 14, 15
_PLAIN_TYPES = {1, 2, 3, 4, 5, 6, 7, 9, 12, 13, 16, 17, 18}
_CELL, _STRUCT, _SPARSE, _LAST_NUMERIC = 1, 2, 5, 15
_COMPLEX = 0x800
_DEEPEST = 10


def check_version5(content: bytes, file: str) -> None:
    """Raise DataError past a limit, and ValueError for a structure that does not hold together."""
    order = {b"IM": "<", b"MI": ">"}.get(content[126:128])
    if order is None or 0 in content[:4]:
        raise ValueError("it is not of version 5 to 7.3")
    unpacked = 0
    for kind, body in _elements(memoryview(content)[128:], order):
        inner = [(kind, body)]
        if kind == _COMPRESSED:
            inflater, parts = zlib.decompressobj(), []
            for start in range(0, len(body), 4096):
                parts.append(inflater.decompress(body[start : start + 4096]))
                limits.check_unpacked(unpacked := unpacked + len(parts[-1]), len(content), file)
            inner = list(_elements(memoryview(b"".join(parts)), order))
        for element in inner:
            _check_matrix(*element, order, file)


def _elements(data: memoryview, order: str) -> Iterator[tuple[int, memoryview]]:
    at = 0
    while at < len(data):
        kind, size = struct.unpack_from(f"{order}II", data, at)
        if kind >> 16:  # up to four bytes share the tag's eight
            yield kind & 0xFFFF, data[at + 4 : at + 4 + min(kind >> 16, 4)]
            at += 8
            continue
        if not kind or at + 8 + size > len(data):
            raise ValueError("it is cut short")
        yield kind, data[at + 8 : at + 8 + size]
        at += 8 + size + (0 if kind == _COMPRESSED else -size % 8)


def _check_matrix(kind: int, body: memoryview, order: str, file: str, depth: int = 0) -> None:
    if kind != _MATRIX or depth > _DEEPEST:
        raise ValueError("a variable is damaged")
    if not body:
        return
    (_, flags), (_, dimensions), *rest = _elements(body, order)
    bits = struct.unpack(f"{order}II", flags)[0]
    array_class = bits & 0xFF
    if not _CELL <= array_class <= _LAST_NUMERIC or array_class == 3:
        raise ValueError("it holds a MATLAB object, such as a table or a string; keep only matrices, cells and structs")
    shape = struct.unpack(f"{order}{len(dimensions) // 4}I", dimensions)
    limits.check("rows", max(shape), file)
    cells = 0 if array_class == _SPARSE else math.prod(shape)
    limits.check("filled cells", cells, file)
    # After its name, a struct has its field names, a sparse matrix three arrays, and any other matrix one.
    plain = 1 + {_CELL: 0, _STRUCT: 2, _SPARSE: 3}.get(array_class, 1)
    members = cells if array_class == _CELL else 0
    if array_class == _STRUCT:
        members = cells * (len(rest[2][1]) // struct.unpack(f"{order}i", rest[1][1])[0])
    elif array_class != _CELL and bits & _COMPLEX:
        raise ValueError("it holds complex numbers")
    if cells > len(body) or len(rest) != plain + members or any(kind not in _PLAIN_TYPES for kind, _ in rest[:plain]):
        raise ValueError("a variable is damaged")
    for member in rest[plain:]:
        _check_matrix(*member, order, file, depth + 1)
