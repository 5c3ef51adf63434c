"""Starts the command, and sees that it ends."""

import contextlib
import errno
import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tatonne._errors import Error, InputError

_WINDOWS = sys.platform == "win32"
COMMAND = str(Path(__file__).resolve().parent / "bin" / ("tatonne.exe" if _WINDOWS else "tatonne"))


def start(arguments: Sequence[str], scratch: str = "", **options: Any) -> subprocess.Popen[bytes]:
    """Starts a command that ends when this process does, even if that is killed."""
    environment = {**os.environ, "TATONNE_PARENT": str(os.getpid()), "TATONNE_SCRATCH": scratch}
    try:
        return subprocess.Popen([COMMAND, *arguments], env=environment, **options)
    except FileNotFoundError:
        raise Error(f"{COMMAND} is missing; install the package with pip, which builds it") from None
    except OSError as error:
        if error.errno == errno.E2BIG:
            raise InputError("set and vary are too long for a command line; give a dict, or fewer values") from None
        raise


def finish(process: subprocess.Popen[bytes]) -> int:
    """Returns the exit status. After Ctrl-C, or any other exception, the process is gone."""
    try:
        while process.returncode is None:
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(0.1 if _WINDOWS else None)  # there Ctrl-C does not end a wait
        return process.returncode
    finally:
        stop(process)


def stop(process: subprocess.Popen[bytes]) -> None:
    """Gives a command the second that it needs to remove unfinished files."""
    try:
        process.terminate()
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(1.5)
    finally:
        process.kill()
        process.wait()


def message(stderr: bytes, status: int) -> str:
    """Returns what a command said as it ended."""
    text = stderr.decode(errors="replace").strip().removeprefix("tatonne: ")
    return text or f"the command ended with status {status}"
