"""Checks that every dependency has a wheel for each system and Python that ours are built for."""

import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

PYTHONS = ("3.11", "3.12", "3.13", "3.14")
SYSTEMS = {
    "Windows x64": ["win_amd64"],
    "macOS 14 arm64": ["macosx_14_0_arm64"],  # pip adds the older ones
    "Linux x86-64, glibc 2.28": ["manylinux2014_x86_64", *(f"manylinux_2_{minor}_x86_64" for minor in range(17, 29))],
}


def main() -> int:
    project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    failures = 0
    with tempfile.TemporaryDirectory() as folder:
        for system, platforms in SYSTEMS.items():
            for python in PYTHONS:
                command = [sys.executable, "-m", "pip", "download", "--quiet", "--only-binary=:all:", "--dest", folder]
                command += ["--python-version", python, *(f"--platform={platform}" for platform in platforms)]
                done = subprocess.run([*command, *project["dependencies"]], stderr=subprocess.PIPE, text=True)
                print(f"{system}, Python {python}:", done.stderr if done.returncode else "all wheels", flush=True)
                failures += done.returncode != 0
    return failures


if __name__ == "__main__":
    sys.exit(main())
