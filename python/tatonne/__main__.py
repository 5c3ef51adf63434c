"""Runs the command that the package carries."""

import os
import signal
import subprocess
import sys

from tatonne._process import COMMAND


def main() -> None:
    arguments = [COMMAND, *sys.argv[1:]]
    if sys.platform != "win32":
        os.execv(COMMAND, arguments)
    signal.signal(signal.SIGINT, lambda *_: None)  # the command gets Ctrl-C too, and answers it
    sys.exit(subprocess.call(arguments))


if __name__ == "__main__":
    main()
