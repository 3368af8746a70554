"""The container: a zip of one JSON document and one flat `.npy` file for each type of number."""

import io
import json
import math
import zipfile
from typing import IO, Any

import numpy as np

from mlcore.data.errors import DataError
from mlcore.data.limits import check, check_unpacked

DOCUMENT = "model.json"
DOCUMENT_BYTES = 64_000_000
TYPES = {"bool": "|b1", "int32": "<i4", "int64": "<i8", "float32": "<f4", "float64": "<f8"}


class Damaged(ValueError):
    """The file is not what its format says. The message is a clause that names the fault."""


class ArrayWriter:
    """Collects arrays, and gives for each the JSON that finds it again."""

    def __init__(self) -> None:
        self.arrays: dict[str, list[np.ndarray]] = {}
        self._ends: dict[str, int] = {}

    def add(self, array: np.ndarray) -> dict[str, Any]:
        name = array.dtype.name if array.dtype.name in TYPES else "float64" if array.dtype.kind == "f" else "int64"
        # The order in memory is kept, because it decides the order of sums, and so the last digit of a score.
        by_column = array.flags.f_contiguous and not array.flags.c_contiguous
        start = self._ends.get(name, 0)
        self._ends[name] = start + array.size
        self.arrays.setdefault(name, []).append(array.astype(TYPES[name], copy=False).ravel("F" if by_column else "C"))
        return {"type": name, "start": start, "shape": list(array.shape), "order": "F" if by_column else "C"}


class ArrayReader:
    """Hands out views of the flat arrays. They never add up to more than the file holds."""

    def __init__(self, flat: dict[str, np.ndarray]) -> None:
        self._flat, self._left = flat, {name: len(values) for name, values in flat.items()}

    def take(self, found: Any) -> np.ndarray:
        match found:
            case {"type": str(name), "start": int(start), "shape": list(shape), "order": "C" | "F" as order} if (
                name in self._flat and len(shape) <= 2 and all(type(n) is int and n >= 0 for n in (start, *shape))
            ):
                size = math.prod(shape)
                self._left[name] -= size
                if self._left[name] >= 0 and start + size <= len(self._flat[name]):
                    return self._flat[name][start : start + size].reshape(shape, order=order)
        raise Damaged("an array is missing or cut short")


def write_archive(document: dict[str, Any], writer: ArrayWriter) -> bytes:
    """The same model always gives the same bytes. Arrays are not compressed, which keeps loading quick."""
    buffer, text = io.BytesIO(), json.dumps(document, allow_nan=False, separators=(",", ":")).encode()
    if len(text) > DOCUMENT_BYTES:
        raise DataError(f"The model's words and names take {len(text):,} bytes, and the limit is {DOCUMENT_BYTES:,}.")
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(zipfile.ZipInfo(DOCUMENT), text, zipfile.ZIP_DEFLATED)
        for name, arrays in writer.arrays.items():
            header = {"descr": TYPES[name], "fortran_order": False, "shape": (sum(map(len, arrays)),)}
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as member:
                np.lib.format.write_array_header_1_0(member, header)
                for array in arrays:
                    member.write(array.view(np.uint8).data)
    return buffer.getvalue()


def open_archive(file: IO[bytes], name: str) -> zipfile.ZipFile:
    """The zip, if it obeys the limits on uploads."""
    check("bytes", size := file.seek(0, io.SEEK_END), name)
    archive = zipfile.ZipFile(file)
    members = archive.infolist()
    check("files", len(members), name)
    check_unpacked(sum(member.file_size for member in members), size, name)
    # Only these two methods are unpacked in steps of a bounded size.
    if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in members):
        raise Damaged("it is compressed by an unknown method")
    return archive


def read_document(archive: zipfile.ZipFile) -> Any:
    if DOCUMENT not in archive.namelist():
        raise Damaged(f"it has no {DOCUMENT}")
    with archive.open(DOCUMENT) as member:
        text = member.read(DOCUMENT_BYTES + 1)
    if len(text) > DOCUMENT_BYTES:
        raise Damaged(f"its {DOCUMENT} has more than {DOCUMENT_BYTES:,} bytes")
    return json.loads(text)


def read_arrays(archive: zipfile.ZipFile) -> ArrayReader:
    return ArrayReader({name: _flat(archive, name) for name in TYPES if f"{name}.npy" in archive.namelist()})


def _flat(archive: zipfile.ZipFile, name: str) -> np.ndarray:
    """Only the header is parsed, and it must describe plain numbers that fill the member exactly."""
    info = archive.getinfo(f"{name}.npy")
    with archive.open(info) as member:
        np.lib.format.read_magic(member)
        shape, _, dtype = np.lib.format.read_array_header_1_0(member)
        if dtype != TYPES[name] or len(shape) != 1 or shape[0] * dtype.itemsize != info.file_size - member.tell():
            raise Damaged(f"{info.filename} is not a flat array of that type")
        values = np.empty(shape, dtype)
        target, stride = values.view(np.uint8), 1 << 22
        for start in range(0, len(target), stride):
            target[start : start + stride] = np.frombuffer(member.read(stride), np.uint8)
    return values
