"""No process is left behind, however Python ends."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")

GAME = {"type": "cournot", "intercept": 100, "slope": 1, "cost": [10, 20], "capacity": 50}
WORK = {
    "run": f"tatonne.run({{'game': {GAME}, 'rounds': 10**9}})",
    "agent": "a = tatonne.Agent(size=1, set={'type': 'simplex'}, goal='maximize'); time.sleep(600)",
}


def eventually(condition):
    deadline = time.monotonic() + 60
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return value


def stat(process):
    """Returns a process's name, state and parent."""
    try:
        name, _, rest = Path("/proc", str(process), "stat").read_text().partition("(")[2].rpartition(")")
        return name, rest.split()[0], int(rest.split()[1])
    except OSError:
        return "", "Z", 0


def commands_of(parent):
    return [int(p) for p in os.listdir("/proc") if p.isdigit() and stat(p)[::2] == ("tatonne", parent)]


@pytest.mark.parametrize("work", WORK)
@pytest.mark.parametrize("end", [signal.SIGINT, signal.SIGKILL])
def test_the_command_ends_with_python(work, end, tmp_path):
    script = f"import signal, time, tatonne; signal.signal(signal.SIGINT, signal.default_int_handler); {WORK[work]}"
    environment = {**os.environ, "TMPDIR": str(tmp_path)}
    with subprocess.Popen([sys.executable, "-c", script], env=environment, stderr=subprocess.PIPE) as python:
        try:
            (command,) = eventually(lambda: commands_of(python.pid))
            time.sleep(0.2)
        finally:
            python.send_signal(end)
        said = python.communicate()[1]
    eventually(lambda: stat(command)[1] == "Z")
    if end == signal.SIGINT:
        assert b"KeyboardInterrupt" in said and not list(tmp_path.iterdir())
