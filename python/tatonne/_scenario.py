"""Writes Python's values as a scenario has them, with large data in files beside it."""

import json
import math
import os
import re
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from tatonne._errors import InputError

if TYPE_CHECKING:
    import pandas as pd

_MOST_INLINE = 256  # entries of an array, which must also fit on a command line
_TABLE_KEYS = {"network", "trips", "nodes", "data", "file"}  # where a DataFrame is a table, not a matrix
_INLINE_KEYS = {"edges", "routes", "banned"}  # which take no file

Keys = tuple[str, ...]


class Writer:
    """Keeps the files in a folder, which it makes when the first is needed."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder.absolute()
        self._files = 0

    def text(self, value: object, key: str = "") -> str:
        """Returns JSON for the value at a dotted path."""
        return json.dumps(self._plain(value, tuple(key.split(".")) if key else ()), ensure_ascii=False)

    def _plain(self, value: Any, keys: Keys) -> Any:
        if isinstance(value, np.generic) and value.dtype.kind in "biufU":
            value = float(value) if isinstance(value, np.floating) else value.item()
        if isinstance(value, float) and not math.isfinite(value):
            return str(value)  # JSON has no such numbers, but a formula has inf
        if value is None or isinstance(value, str | int | float):
            return value
        if isinstance(value, os.PathLike):
            return os.path.abspath(value)
        if isinstance(value, Mapping):
            return {str(key): self._plain(entry, (*keys, str(key))) for key, entry in value.items()}
        if _is_frame(value) and keys and keys[-1] in _TABLE_KEYS and "params" not in keys[:-1]:
            path = self._table(value, keys)
            return path if keys[-1] == "file" else {"file": path, "totals": "keep"}
        if hasattr(value, "__array__") and not isinstance(value, np.generic):
            return self._array(value, keys)
        if isinstance(value, Iterable) and not isinstance(value, set | frozenset | bytes):
            entries = list(value)
            return self._file(entries, keys) or self._list(entries, keys)
        raise InputError(f"{'.'.join(keys)}: must be a number, text, a list, a dict or an array, not {value!r:.60}")

    def _list(self, entries: Iterable[object], keys: Keys) -> list[Any]:
        """Leaves an entry empty for NaN, which pandas has for a missing name too."""
        present = (None if isinstance(entry, float) and math.isnan(entry) else entry for entry in entries)
        return [self._plain(entry, (*keys, str(i))) for i, entry in enumerate(present)]

    def _array(self, value: Any, keys: Keys) -> Any:
        array = as_array(value)
        if array.ndim == 0:
            return self._plain(array[()], keys)
        if array.dtype.kind == "b":
            array = array.astype(np.uint8)
        return self._file(list(array) if array.dtype == object else array, keys) or self._list(array, keys)

    def _file(self, values: list[Any] | NDArray[Any], keys: Keys) -> dict[str, str] | None:
        """Saves a large vector or matrix, if a file can hold it."""
        if _INLINE_KEYS.intersection(keys):
            return None
        if isinstance(values, list):
            if len(values) <= _MOST_INLINE:
                return None
            types = set(map(type, values))
            if not (types <= {int, float, np.int64, np.float64} or types <= {str, np.str_}):
                return None
        array = np.asarray(values)
        column = array.shape[1:] == (1,) and array.size > 0  # only in a file is that both a vector and a matrix
        if (array.size <= _MOST_INLINE and not column) or array.ndim > 2 or array.dtype.kind not in "iufU":
            return None
        if array.dtype.kind == "f" and np.isinf(array).any():
            return None
        if array.dtype.kind == "U" and keys[-1:] not in [("name",), ("owner",), ("labels",)]:
            return None  # formulas
        path = self._path(keys, ".npy")
        np.save(path, array.astype("<f8" if array.dtype.kind == "f" else array.dtype.newbyteorder("<"), copy=False))
        return {"file": path}

    def _table(self, frame: "pd.DataFrame", keys: Keys) -> str:
        path = self._path(keys, ".csv")
        square = set(map(str, frame.columns)) == set(map(str, frame.index))  # trips, with zones on both edges
        frame.to_csv(path, index=square or any(frame.index.names))
        return path

    def _path(self, keys: Keys, extension: str) -> str:
        self._folder.mkdir(parents=True, exist_ok=True)
        self._files += 1
        name = re.sub(r"[^\w.]", "_", ".".join(keys), flags=re.ASCII)[:100]
        return str(self._folder / f"{self._files}-{name}{extension}")


def as_array(value: Any) -> NDArray[Any]:
    """Is numpy.asarray, except that a masked entry is missing, whatever lies under it."""
    if hasattr(value, "mask") and isinstance(value, np.ndarray):
        return np.where(np.ma.getmaskarray(value), np.nan, np.ma.getdata(value))
    return np.asarray(value)


def _is_frame(value: object) -> bool:
    pandas = sys.modules.get("pandas")  # it is slow to import, and whoever has a DataFrame has done so
    return pandas is not None and isinstance(value, pandas.DataFrame)
