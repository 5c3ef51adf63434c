"""Puts the command into the wheel.

Go builds it, unless TATONNE_WHEEL_COMMAND names one that is built. TATONNE_WHEEL_TARGET is then its OS/ARCH, if that
is not this machine's.
"""

import os
import re
import shutil
import subprocess
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

ROOT = Path(__file__).resolve().parent.parent

# The command is linked statically, so any C library will do. Go 1.26 needs macOS 12.
PLATFORMS = {
    "linux/amd64": "manylinux_2_17_x86_64.musllinux_1_1_x86_64",
    "linux/arm64": "manylinux_2_17_aarch64.musllinux_1_1_aarch64",
    "darwin/amd64": "macosx_12_0_x86_64",
    "darwin/arm64": "macosx_12_0_arm64",
    "windows/amd64": "win_amd64",
    "windows/arm64": "win_arm64",
}


def describe() -> str:
    """Returns what git calls this commit, as scripts/release does."""
    if not (ROOT / ".git").exists():
        return "unknown"
    return subprocess.check_output(["git", "describe", "--tags", "--always", "--dirty"], cwd=ROOT, text=True).strip()


def version() -> str:
    """Returns 1.2.3 at the tag v1.2.3, and 1.2.3+4.gabc1234 after it."""
    release, rest = re.findall(r"^(?:v(\d+\.\d+\.\d+))?(.*)", describe())[0]
    local = ".".join(re.findall(r"[A-Za-z0-9]+", rest))
    return f"{release or '0.0.0'}+{local}".removesuffix("+")


def build(command: Path) -> None:
    if not shutil.which("go"):
        raise SystemExit("Building tatonne from source needs Go, from https://go.dev/dl. A wheel needs none.")
    flags = f"-s -w -X github.com/tatonne/tatonne/internal/cli.version={describe()}"
    subprocess.run(
        ["go", "build", "-trimpath", "-ldflags", flags, "-o", command, "./cmd/tatonne"],
        cwd=ROOT,
        env={**os.environ, "CGO_ENABLED": "0", "GOOS": "", "GOARCH": ""},
        check=True,
    )


class Hook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        target = os.environ.get("TATONNE_WHEEL_TARGET")
        platform = PLATFORMS[target] if target else re.sub(r"[-.]", "_", sysconfig.get_platform())
        name = "tatonne.exe" if platform.startswith("win") else "tatonne"
        build_data.update(pure_python=False, tag=f"py3-none-{platform}")
        self.scratch = tempfile.TemporaryDirectory()
        if version == "editable":
            build(ROOT / "python" / "tatonne" / "bin" / name)
            return
        if not (command := os.environ.get("TATONNE_WHEEL_COMMAND")):
            command = os.path.join(self.scratch.name, name)
            build(Path(command))
        build_data["force_include"][command] = f"tatonne/bin/{name}"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.scratch.cleanup()
