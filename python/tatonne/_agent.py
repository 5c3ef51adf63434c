"""A live agent, which is the Go library's, in a process of its own or on a server."""

import json
import math
import threading
from collections.abc import Iterable, Mapping
from typing import Any
from urllib.parse import quote

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tatonne._errors import Error, InputError
from tatonne._scenario import as_array
from tatonne._transport import Local, Remote


class Agent:
    """An agent that learns by acting. Threads may share it.

    The settings are those of the HTTP API; `size`, `set` and `goal` are enough. By itself the agent lives in memory
    until it is closed. With the URL of a `server` it is stored there under its `name`, and created unless it exists;
    without settings it must exist. `token` is by default TATONNE_TOKEN. While the server is down, requests are
    repeated for `timeout` seconds.
    """

    __module__ = "tatonne"

    def __init__(
        self,
        *,
        server: str | None = None,
        name: str | None = None,
        token: str | None = None,
        timeout: float = 30,
        **settings: Any,
    ) -> None:
        if server is not None and not name:
            raise InputError("name: missing; an agent on a server needs one")
        self._path = "/v1/agents/" + quote(name or "local", safe=":@")
        self._size = settings.get("size", 1)
        self._lock = threading.Lock()
        self._transport: Local | Remote | None = Local() if server is None else Remote(server, token, timeout)
        try:
            if settings or server is None:
                self._request("PUT", "", settings)
            else:
                self.status()
        except BaseException:
            self.close()
            raise

    def act(self, *, lower: ArrayLike | None = None, upper: ArrayLike | None = None) -> tuple[int, NDArray[np.float64]]:
        """Applies the feedback that has come, and returns the next round and its action.

        `lower` and `upper` bound each coordinate in this round only.
        """
        bounds = None
        if lower is not None or upper is not None:
            given = {"lower": lower, "upper": upper}
            bounds = {key: _vector(bound, self._size) for key, bound in given.items() if bound is not None}
        play = self._request("POST", "/act", bounds)
        return play["round"], np.array(play["action"], dtype=np.float64)

    def observe(
        self,
        round: int,
        *,
        gradient: ArrayLike | None = None,
        payoff: ArrayLike | None = None,
        readings: ArrayLike | None = None,
        action: ArrayLike | None = None,
    ) -> bool:
        """Queues the feedback on a round, and returns False if that was answered before or has been given up.

        None or NaN among `readings` is a sensor that did not answer. `action` is what was really applied, if the
        agent's own was not.
        """
        feedback = _sample({"gradient": gradient, "payoff": payoff, "readings": readings, "action": action})
        feedback["round"] = round
        return bool(self._request("POST", "/feedback", feedback)["applied"])

    def change(self, **settings: Any) -> dict[str, Any]:
        """Changes `set`, `limits` or `max_step`, keeps what was learned, and returns the status."""
        return self._request("PATCH", "", settings)

    def history(self, samples: Iterable[Mapping[str, Any]] = (), **columns: ArrayLike) -> dict[str, Any]:
        """Learns from a log in order of time, and returns the status.

        Give `samples` with the keywords of `observe`, or those keywords with a row for each sample.
        """
        arrays = {key: np.atleast_1d(as_array(column)) for key, column in columns.items()}
        if len(lengths := {len(array) for array in arrays.values()}) > 1:
            raise InputError(f"{', '.join(arrays)}: must have as many rows as each other, not {sorted(lengths)}")
        if hasattr(samples, "to_dict"):
            samples = samples.to_dict("records")
        rows = (dict(zip(arrays, row, strict=True)) for row in zip(*arrays.values(), strict=True))
        return self._request("POST", "/history", {"samples": [_sample(sample) for sample in (*samples, *rows)]})

    def status(self) -> dict[str, Any]:
        """Says how the agent is doing: its round, last action, warnings, and what it believes of its limits."""
        return self._request("GET", "", None)

    def delete(self) -> None:
        """Closes the agent, and removes it from its server."""
        if isinstance(self._transport, Remote):
            self._request("DELETE", "", None)
        self.close()

    def close(self) -> None:
        """Ends a local agent. One on a server stays there."""
        with self._lock:
            transport, self._transport = self._transport, None
            if transport:
                transport.close()

    def __enter__(self) -> "Agent":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _request(self, method: str, path: str, body: object) -> dict[str, Any]:
        text = "" if body is None else _json(body)
        with self._lock:
            if self._transport is None:
                raise Error("the agent is closed")
            status, reply = self._transport.request(method, self._path + path, text)
        if status == 200:
            answer: dict[str, Any] = _decode(reply.decode())[0]
            return answer
        if status == 204:
            return {}
        try:
            detail = json.loads(reply)["detail"]
        except (ValueError, KeyError, TypeError):  # not from tatonne, but perhaps from a proxy
            detail = f"status {status}: {reply[:200].decode(errors='replace').strip()}"
        raise (InputError if status in (400, 404, 409, 413, 422) else Error)(detail)


def _sample(given: Mapping[str, Any]) -> dict[str, Any]:
    sample = {key: _vector(value) for key, value in given.items() if value is not None}
    if len(sample.get("payoff", ())) == 1:
        sample["payoff"] = sample["payoff"][0]
    return sample


def _vector(value: Any, size: int = 1) -> list[Any]:
    """Makes a list of an array, or of one number for all entries."""
    entries = value if type(value) is list else as_array(value).tolist()
    return entries if isinstance(entries, list) else [entries] * size


def _listed(value: Any) -> Any:
    if isinstance(value, Mapping):
        return dict(value)
    if hasattr(value, "__array__") or isinstance(value, range):
        return as_array(value).tolist()
    raise InputError(f"expected a number, text, a list, a dict or an array, not {value!r:.60}")


_encode = json.JSONEncoder(allow_nan=False, check_circular=False, default=_listed).encode
_decode = json.JSONDecoder().raw_decode
_NULL = {"readings": "nan", "upper": "inf", "lower": "-inf"}  # what null stands for


def _json(body: object) -> str:
    try:
        return _encode(body)
    except ValueError:
        return _encode(_finite(body, ""))


def _finite(value: Any, key: str) -> Any:
    """Writes a number that JSON lacks as null where that means the same, and else as text, which is refused by name."""
    if isinstance(value, float) and not math.isfinite(value):
        return None if str(value) == _NULL.get(key) else str(value)
    if isinstance(value, dict):
        return {key: _finite(entry, key) for key, entry in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(entry, key) for entry in value]
    return value if value is None or isinstance(value, str | int | float) else _finite(_listed(value), key)
