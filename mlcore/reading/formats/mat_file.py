"""The variables of a MATLAB file, version 5 to 7.3."""

import io
import math
from typing import Any

import h5py
import numpy as np
import scipy.io
from scipy import sparse

from mlcore.data import limits
from mlcore.data.errors import DataError, refusing
from mlcore.data.source import Source
from mlcore.reading.formats.mat_check import check_version5


def load_variables(source: Source) -> dict[str, Any]:
    """Matrices and lists of strings by name. The fields of a struct count as variables."""
    with refusing(source.name, "a MATLAB file"):
        if source.content.startswith(b"MATLAB 7.3"):
            with h5py.File(io.BytesIO(source.content)) as file:
                return _hdf5_group(file, source.name)
        return _version5(source)


def _version5(source: Source) -> dict[str, Any]:
    check_version5(source.content, source.name)
    found: dict[str, Any] = {}
    for name, value in scipy.io.loadmat(io.BytesIO(source.content), spmatrix=False).items():
        is_struct = isinstance(value, np.ndarray) and value.dtype.names and value.size == 1
        found |= {field: value[field].item() for field in value.dtype.names} if is_struct else {name: value}
    return {name: plain for name, value in found.items() if (plain := _plain(value)) is not None}


def _plain(value: Any) -> Any:
    if sparse.issparse(value):
        value.check_format()
        return value
    if not isinstance(value, np.ndarray):
        return None
    if value.dtype.kind in "biuf":
        return value if value.ndim == 2 else None
    cells = [np.asarray(cell) for cell in value.ravel()]
    return ["".join(cell.ravel()).strip() for cell in cells] if all(c.dtype.kind == "U" for c in cells) else None


def _hdf5_group(group: h5py.Group, file: str, nested: bool = False) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for name in group:
        item = _member(group, name, file)
        if isinstance(item, h5py.Group) and "MATLAB_sparse" in item.attrs:
            data, rows, starts = (_cells(_member(item, part, file), file) for part in ("data", "ir", "jc"))
            shape = (int(item.attrs["MATLAB_sparse"]), len(starts) - 1)
            limits.check("rows", max(shape), file)
            found[name] = _plain(sparse.csc_array((data, rows.astype(np.int64), starts.astype(np.int64)), shape=shape))
        elif isinstance(item, h5py.Group):
            found |= {} if nested or name.startswith("#") else _hdf5_group(item, file, nested=True)
        elif item.dtype.kind == "O":
            limits.check("sparse features", item.size, file)
            texts = (_cells(group.file[reference], file) for reference in _cells(item, file).ravel())
            found[name] = [text.astype("<u2").tobytes().decode("utf-16-le") for text in texts]
        elif item.ndim == 2 and item.dtype.kind in "biuf" and item.attrs.get("MATLAB_class") != b"char":
            found[name] = _cells(item, file).T
    return found


def _member(group: h5py.Group, name: str, file: str) -> Any:
    if not isinstance(group.get(name, getlink=True), h5py.HardLink):
        raise _elsewhere(file)
    return group[name]


def _cells(item: h5py.Dataset, file: str) -> np.ndarray:
    if item.external or item.is_virtual:
        raise _elsewhere(file)
    limits.check("filled cells", max(item.size, math.prod(item.chunks or ())), file)
    limits.check_unpacked(item.nbytes, item.id.get_storage_size(), file)
    return item[()]


def _elsewhere(file: str) -> DataError:
    return DataError(f"{file} links to data kept elsewhere, which is never read. Save the matrices in the file itself.")
