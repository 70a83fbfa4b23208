"""Run clang-tidy on the project's C++ files, skipping those that have passed as they are.

A pass is remembered under a hash of the checks, the file's compiler flags and the contents of the
project's files that it includes. Needs a built tree, whose dependency log names those files.
"""

import argparse
import functools
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build" / "release"
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "colonnade" / "tidy"
# Earlier versions also walk the system's headers, and take several times as long.
TIDY = "clang-tidy-22"
# The flags are GCC's, and its standard library uses functions that it marks as deprecated.
EXTRA_ARGUMENTS = [
    "--extra-arg=-Wno-unknown-warning-option",
    "--extra-arg=-Wno-deprecated-declarations",
]


def output_of(*command: str) -> str:
    return subprocess.run(command, cwd=BUILD, check=True, stdout=subprocess.PIPE, text=True).stdout


@functools.cache
def digest(path: Path) -> bytes:
    return hashlib.sha256(path.read_bytes()).digest()


def included_files() -> dict[Path, list[Path]]:
    """Map each compiled source to the project's files that it was compiled from."""
    found = {}
    for record in output_of("ninja", "-t", "deps").split("\n\n"):
        names = [line.strip() for line in record.strip().splitlines()[1:]]
        paths = [Path(os.path.normpath(BUILD / name)) for name in names]
        if paths:
            found[paths[0]] = sorted({path for path in paths if path.is_relative_to(ROOT)})
    return found


def flags_of(command: str) -> list[str]:
    """Return the flags of a compiler's command, without GCC's precompiled header."""
    return shlex.split(re.sub(r" -include \S+/cmake_pch\.hxx| -o \S+ -c \S+$", "", command))[1:]


def check(source: Path, command: str, inputs: list[Path], version: str) -> bool:
    key = hashlib.sha256((version + command.replace(str(ROOT), "")).encode())
    for path in [ROOT / ".clang-tidy", *inputs]:
        key.update(digest(path))
    stamp = CACHE / key.hexdigest()
    if stamp.exists():
        return True
    run = subprocess.run(
        [TIDY, "--quiet", *EXTRA_ARGUMENTS, source, "--", *flags_of(command)],
        cwd=BUILD,
        capture_output=True,
        text=True,
    )
    if run.returncode != 0:
        print(run.stdout + run.stderr, flush=True)
        return False
    stamp.touch()
    return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path, default=[ROOT], help="files or folders")
    parser.add_argument("-j", "--jobs", type=int, default=os.cpu_count())
    args = parser.parse_args()

    commands = {
        source: entry["command"]
        for entry in json.loads((BUILD / "compile_commands.json").read_text())
        if not (source := Path(entry["file"])).is_relative_to(BUILD.parent)
        and any(source.is_relative_to(path.resolve()) for path in args.paths)
    }
    inputs = included_files()
    if unbuilt := commands.keys() - inputs.keys():
        sys.exit(f"build these first: {' '.join(map(str, sorted(unbuilt)))}")
    version = output_of(TIDY, "--version").splitlines()[0]
    CACHE.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(args.jobs) as pool:
        passed = list(pool.map(lambda s: check(s, commands[s], inputs[s], version), commands))
    print(f"clang-tidy: {sum(passed)} of {len(passed)} files are clean")
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
