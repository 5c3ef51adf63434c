"""What a command found. Nothing is parsed until it is asked for, since a result may hold millions of numbers."""

import html
import json
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

if TYPE_CHECKING:
    import pandas as pd

T = TypeVar("T")


class _Parsed(Mapping[str, T]):
    """Parses each entry when it is first read."""

    def __init__(self, texts: Mapping[str, bytes], parse: Callable[[bytes], T]) -> None:
        self._texts, self._parse = texts, parse
        self._values: dict[str, T] = {}

    def __getitem__(self, key: str) -> T:
        if key not in self._values:
            self._values[key] = self._parse(self._texts[key])
        return self._values[key]

    def __contains__(self, key: object) -> bool:
        return key in self._texts

    def __iter__(self) -> Iterator[str]:
        return iter(self._texts)

    def __len__(self) -> int:
        return len(self._texts)

    def __repr__(self) -> str:
        return f"<{', '.join(self)}>"


class Result(_Parsed[Any]):
    """A command's JSON, by key, and its tables.

    Any key or table is also an attribute. It prints as the command's text, and a notebook shows its report.
    """

    __module__ = "tatonne"

    def __init__(self, output: bytes, tables: Mapping[str, bytes], report: str | None, missed: bool) -> None:
        fields, _, text = output.partition(b"\n}\n")  # the JSON has a line for each key
        pairs = (line.partition(b": ") for line in fields.split(b"\n")[1:])
        super().__init__({json.loads(key): value.removesuffix(b",") for key, _, value in pairs}, json.loads)
        self._text, self._missed = text.decode(errors="replace").rstrip(), missed
        self.tables: Mapping[str, pd.DataFrame] = _Parsed(tables, _read_table)
        """Each file of --tables, by its name without .csv."""
        self.report = report
        """The page of --report, as HTML."""

    @property
    def settled(self) -> bool:
        """Whether the gap is within the tolerance: in every cell or run, if there are several."""
        if self._missed:
            return False
        if "settled" in self:
            return bool(self["settled"])
        cells = self.get("cells", [])
        if any("settled" in cell["metrics"] for cell in cells):
            return all(not cell["failed"] and cell["metrics"]["settled"]["min"] == 1 for cell in cells)
        raise AttributeError("settled")

    @cached_property
    def outputs(self) -> dict[str, Any]:
        """Each output, as a float or an array. With vary or all, a first axis runs over the results."""
        if "outputs" in self:
            return {name: _numbers(value) for name, value in self["outputs"].items()}
        results = self.get("equilibria") or [cell.get("result") or {} for cell in self.get("cells", [])]
        found = [result.get("outputs", {}) for result in results]
        names = dict.fromkeys(name for outputs in found for name in outputs)
        return {name: _numbers([outputs.get(name) for outputs in found]) for name in names}

    @property
    def choice(self) -> dict[str, Any]:
        """Of a design: each chosen param, as a float or an array."""
        if "choice" not in self:
            raise AttributeError("choice")
        return {name: _numbers(value) for name, value in self["choice"].items()}

    @property
    def actions(self) -> "pd.DataFrame":
        """A row for each player and coordinate."""
        return self._table("actions")

    @property
    def payoffs(self) -> "pd.DataFrame":
        """A row for each player."""
        return self._table("payoffs")

    @property
    def prices(self) -> "pd.DataFrame":
        """A row for each constraint and index."""
        return self._table("prices")

    @property
    def metrics(self) -> "pd.DataFrame":
        """Of a sweep: a row for each cell and metric, with the mean and its 95% interval."""
        from tatonne import _tables

        if "failed" not in self:
            raise AttributeError("metrics")
        return _tables.metrics(self["cells"])

    def _table(self, name: str) -> "pd.DataFrame":
        if name not in self.tables:
            raise AttributeError(name)
        return self.tables[name]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):  # pickle asks before there is anything
            raise AttributeError(name)
        if name in self:
            return self[name]
        if name in self.tables:
            return self.tables[name]
        raise AttributeError(f"this result has no {name!r}; it has {', '.join(sorted({*self, *self.tables}))}")

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *self, *self.tables})

    def __repr__(self) -> str:
        return self._text

    def _repr_html_(self) -> str:
        if self.report is None:
            return f"<pre>{html.escape(self._text)}</pre>"
        # A frame keeps the page's styles apart from the notebook's.
        style = "width: 100%; height: 42em; border: 0; resize: vertical"
        return f'<iframe sandbox title="Report" style="{style}" srcdoc="{html.escape(self.report)}"></iframe>'


def _numbers(value: Any) -> Any:
    try:
        array = np.array(value, dtype=float)  # null becomes NaN
    except ValueError:  # results of different shapes
        return [_numbers(entry) for entry in value]
    return array if array.ndim else float(array)


def _read_table(text: bytes) -> "pd.DataFrame":
    from tatonne import _tables

    return _tables.read(text)
