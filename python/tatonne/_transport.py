"""Two ways to make the requests of the HTTP API: of a process of our own, or of a server."""

import contextlib
import os
import subprocess
import time
import weakref
from typing import IO, Any, cast
from urllib.parse import urlsplit

from tatonne import _process
from tatonne._errors import Error, InputError


class Local:
    """Talks to `tatonne agent`, a line each way."""

    def __init__(self) -> None:
        # In a group of its own, the agent outlives a Ctrl-C that ends a loop in a notebook.
        group = getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0)
        pipes: dict[str, Any] = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        self._process = _process.start(["agent"], start_new_session=True, creationflags=group, **pipes)
        self._requests, self._replies = cast(IO[bytes], self._process.stdin), cast(IO[bytes], self._process.stdout)
        self._finalizer = weakref.finalize(self, _kill, self._process)
        self._owner = os.getpid()
        self._count = 0
        self._interrupted = False

    def request(self, method: str, path: str, body: str) -> tuple[int, bytes]:
        if os.getpid() != self._owner:
            raise Error("a local agent belongs to the process that made it; make another here, or share a server")
        if self._interrupted:
            self._exchange("\n", "GET /")  # ends a request that was cut short, and passes over unread replies
        self._interrupted = True
        reply = self._exchange("", f"{method} {path} {body}")
        self._interrupted = False
        return reply

    def _exchange(self, before: str, request: str) -> tuple[int, bytes]:
        self._count += 1
        tag = b"%d " % self._count
        try:
            self._requests.write(f"{before}{self._count} {request}\n".encode())
            self._requests.flush()
        except BrokenPipeError:
            pass  # there will be no reply
        for line in self._replies:
            if line.startswith(tag):
                _, status, reply = line.split(b" ", 2)
                return int(status), reply
        said = cast(IO[bytes], self._process.stderr).read()
        raise Error(f"the agent has ended: {_process.message(said, self._process.wait())}")

    def close(self) -> None:
        self._finalizer()


def _kill(process: subprocess.Popen[bytes]) -> None:
    with contextlib.suppress(BrokenPipeError), process:  # which closes the pipes, and waits
        process.kill()


class Remote:
    """Talks to `tatonne serve` over one connection, and asks again while it is down."""

    def __init__(self, server: str, token: str | None, timeout: float) -> None:
        from http.client import HTTPConnection, HTTPSConnection  # slow to import

        url = urlsplit(server)
        if url.scheme not in ("http", "https") or not url.hostname or url.username:
            raise InputError("server: must be a URL such as http://127.0.0.1:8080, with any token given apart")
        connect = HTTPSConnection if url.scheme == "https" else HTTPConnection
        self._connection = connect(url.netloc, timeout=timeout)
        self._server, self._prefix, self._timeout = server, url.path.rstrip("/"), timeout
        token = (os.environ.get("TATONNE_TOKEN", "") if token is None else token).strip()
        self._headers = {"Content-Type": "application/json"} | ({"Authorization": f"Bearer {token}"} if token else {})

    def request(self, method: str, path: str, body: str) -> tuple[int, bytes]:
        from http.client import HTTPException
        from ssl import SSLCertVerificationError

        deadline, pause = time.monotonic() + self._timeout, 0.01
        if once := path.count("/") > 3 and path.endswith("/history"):  # a log that came twice would count twice
            self._connection.close()  # the server may have dropped it
        while True:
            try:
                status, reply = self._exchange(method, path, body)
                if status != 503 or once or time.monotonic() > deadline:
                    return status, reply
            except (OSError, HTTPException) as error:
                if once or isinstance(error, SSLCertVerificationError) or time.monotonic() > deadline:
                    raise Error(f"{self._server} does not answer: {error}") from error
            time.sleep(pause)
            pause = min(2 * pause, 0.5)

    def _exchange(self, method: str, path: str, body: str) -> tuple[int, bytes]:
        try:
            self._connection.request(method, self._prefix + path, body.encode(), self._headers)
            reply = self._connection.getresponse()
            return reply.status, reply.read()
        except BaseException:
            self._connection.close()  # so that no later request gets this one's reply
            raise

    def close(self) -> None:
        self._connection.close()
