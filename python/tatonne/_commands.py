"""The commands that take a scenario. Each keyword is the flag of the same name."""

import os
import tempfile
import warnings
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, TypeAlias

from tatonne import _process
from tatonne._errors import Error, InputError, UnsettledWarning
from tatonne._result import Result
from tatonne._scenario import Writer

File: TypeAlias = str | os.PathLike[str]
Scenario: TypeAlias = File | Mapping[str, Any]
"""The path of a scenario, or its contents, whose data files are then relative to the working folder."""
Settings: TypeAlias = Mapping[str, Any]
Grid: TypeAlias = Mapping[str, Iterable[Any]]

_BAD_INPUT, _UNSETTLED = 2, 3


def solve(
    scenario: Scenario,
    *,
    set: Settings | None = None,
    vary: Grid | None = None,
    sensitivity: str | Iterable[str] | None = None,
    all: bool = False,
    tolerance: float | None = None,
    timeout: float | None = None,
    skims: bool | File = False,
    flows: bool | File = False,
    report: bool | File = True,
    plots: File | None = None,
    history: bool | File = False,
    threads: int | None = None,
) -> Result:
    """Computes a game's equilibrium, or a fleet's safe optimum.

    `set` changes dotted paths, such as {"game.params.tax": 20}, and `vary` tries several values at each.
    `sensitivity` names params to differentiate by. `all` looks for every equilibrium. `timeout` is in seconds.
    A result that misses the tolerance is returned with a warning, and is not `settled`.
    """
    return _call("solve", **locals())


def run(
    scenario: Scenario,
    *,
    set: Settings | None = None,
    tolerance: float | None = None,
    trace: bool | File = False,
    trace_every: int | None = None,
    skims: bool | File = False,
    flows: bool | File = False,
    report: bool | File = True,
    plots: File | None = None,
    history: bool | File = False,
    threads: int | None = None,
) -> Result:
    """Plays the learners, and says where they ended. With trace=True, `result.trace` has the actions played."""
    return _call("run", **locals())


def check(scenario: Scenario, *, set: Settings | None = None, threads: int | None = None) -> Result:
    """Says whether the game is stable, and which guarantee covers its learner and feedback."""
    return _call("check", **locals())


def sweep(
    scenario: Scenario,
    *,
    set: Settings | None = None,
    vary: Grid | None = None,
    seeds: int | None = None,
    tolerance: float | None = None,
    out: File | None = None,
    runs: bool = True,
    listen: str | None = None,
    nats: str | None = None,
    report: bool | File = True,
    plots: File | None = None,
    history: bool | File = False,
    threads: int | None = None,
) -> Result:
    """Runs every combination in `vary` over many seeds. With a folder `out`, the same call resumes.

    `result.metrics` sums up each cell. `result.runs` has a row for each run, unless `runs` is False.
    """
    return _call("sweep", **locals())


def design(
    scenario: Scenario,
    *,
    set: Settings | None = None,
    tolerance: float | None = None,
    timeout: float | None = None,
    report: bool | File = True,
    plots: File | None = None,
    history: bool | File = False,
    threads: int | None = None,
) -> Result:
    """Chooses the params under the scenario's `design` for the equilibrium that they cause."""
    return _call("design", **locals())


def _call(command: str, scenario: Scenario, **flags: Any) -> Result:
    with tempfile.TemporaryDirectory(prefix="tatonne-") as scratch:
        folder = Path(scratch)
        # A sweep resumes only if its data files keep their names.
        writer = Writer(Path(flags.get("out") or folder) / "data")
        inline = isinstance(scenario, Mapping)
        (folder / "stdin").write_bytes(writer.text(scenario).encode() if inline else b"")
        source = "-" if isinstance(scenario, Mapping) else os.fspath(scenario)

        flags = _with_files(command, flags, folder)
        arguments = [command, "--json", "--summary", *_arguments(flags, writer), "--", source]
        status = _execute(arguments, folder)

        output, message = (folder / "stdout").read_bytes(), _process.message((folder / "stderr").read_bytes(), status)
        if inline:
            message = message.removeprefix("<stdin>:1: ").removeprefix("<stdin>: ")
        if status == _BAD_INPUT:
            raise InputError(message)
        if status not in (0, _UNSETTLED) or not output:
            raise Error(message)
        if status == _UNSETTLED:
            warnings.warn(message, UnsettledWarning, stacklevel=3)
        tables = {path.stem: path.read_bytes() for path in sorted(folder.glob("*.csv"))}
        if flags.get("out"):
            tables["runs"] = Path(flags["out"], "runs.csv").read_bytes()
        page = Path(flags.get("report") or folder)
        return Result(output, tables, page.read_text("utf-8") if page.is_file() else None, status == _UNSETTLED)


def _with_files(command: str, flags: dict[str, Any], folder: Path) -> dict[str, Any]:
    """Asks for the files that make up a result."""
    files = {name: folder / f"{name}.csv" for name in ("skims", "flows", "trace", "history") if flags.get(name) is True}
    if flags.get("report") is True:
        files["report"] = folder / "report.html"
    if command in ("solve", "run", "design"):
        files["tables"] = folder
    if flags.get("runs") and not flags["out"]:
        files["out"] = folder / "sweep"
    return {**flags, **files, "runs": None}


def _arguments(flags: Mapping[str, Any], writer: Writer) -> Iterator[str]:
    for name, value in flags.items():
        flag = "--" + name.replace("_", "-")
        if value is None or value is False:
            continue
        if name == "set":
            yield from (f"{flag}={key}={writer.text(entry, key)}" for key, entry in value.items())
        elif name == "vary":
            for key, values in value.items():
                choices = values if isinstance(values, Iterable) and not isinstance(values, str | Mapping) else [values]
                yield f"{flag}={key}={','.join(writer.text(choice, key) for choice in choices)}"
        elif name == "sensitivity" and not isinstance(value, str):
            yield from (f"{flag}={param}" for param in value)
        elif name == "timeout" and not isinstance(value, str):
            yield f"{flag}={value:.9f}s"
        else:
            yield f"{flag}={os.fspath(value) if isinstance(value, os.PathLike) else value}"


def _execute(arguments: list[str], folder: Path) -> int:
    with (
        (folder / "stdin").open("rb") as stdin,
        (folder / "stdout").open("wb") as stdout,
        (folder / "stderr").open("wb") as stderr,
    ):
        return _process.finish(_process.start(arguments, str(folder), stdin=stdin, stdout=stdout, stderr=stderr))
