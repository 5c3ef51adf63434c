"""Reads the command's CSV files into DataFrames. Importing this module imports pandas, which is slow."""

import io
import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

# The columns that may hold users' names. Left to guess, pandas would read 007 as 7.
_NAMES = "player coordinate owner agent constraint output param class origin destination route id from to".split()
_INDEX = r"0|[1-9][0-9]{0,17}"


def read(text: bytes) -> pd.DataFrame:
    frame = _read_numbers(text)
    if frame is None:
        frame = _parse(text, dict.fromkeys(_NAMES, object))
        for heading in frame.columns.intersection(_NAMES):
            indices = all(isinstance(cell, str) and re.fullmatch(_INDEX, cell) for cell in frame[heading].unique())
            frame[heading] = frame[heading].astype(np.int64) if indices else frame[heading].infer_objects()
    if b"'" in text:  # it keeps a spreadsheet from running a name such as =x
        frame = frame.replace(r"^'(\s*[-=+@])", r"\1", regex=True)
    return frame


def _read_numbers(text: bytes) -> pd.DataFrame | None:
    """Reads a table without names, in half the time, or returns None."""
    letters = text.partition(b"\n")[2].translate(None, b"0123456789.e+-,\n")
    if letters or re.search(rb"\n[-+0]\d", text) or re.search(rb",0\d", text):
        return None
    frame = _parse(text, {})
    names = (frame[heading] for heading in frame.columns.intersection(_NAMES))
    return frame if all(column.dtype == np.int64 or column.isna().all() for column in names) else None


def _parse(text: bytes, types: dict[Any, Any]) -> pd.DataFrame:
    return pd.read_csv(
        io.BytesIO(text),
        dtype={"value": float, **types},
        keep_default_na=False,
        na_values=[""],
        float_precision="round_trip",
        low_memory=False,  # so that a column gets one type
    )


def metrics(cells: Sequence[Mapping[str, Any]]) -> pd.DataFrame:
    rows = (cell["settings"] | {"metric": name} | found for cell in cells for name, found in cell["metrics"].items())
    return pd.DataFrame(list(rows))
