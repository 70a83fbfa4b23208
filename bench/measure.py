"""What the benchmarks that are written in Python share."""

import contextlib
import socket
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BIN = ROOT / "build/release/bin"
HOST = "127.0.0.1"


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def with_spread(figures: Sequence[float], form: str = ".2f") -> str:
    return f"{statistics.median(figures):{form}} ({min(figures):{form}} to {max(figures):{form}})"


def report(name: str, figures: Sequence[float], least: float = 0, most: float = 0) -> bool:
    """Print a median beside its one bound, and return whether it keeps to it."""
    median = statistics.median(figures)
    is_met = median <= most if most else median >= least
    bound = f"at most {most:g}" if most else f"at least {least:g}"
    print(f"{name:34}{with_spread(figures):>26}   {bound}: {'met' if is_met else 'MISSED'}")
    return is_met


def require(holds: bool, what: str) -> None:
    if not holds:
        raise SystemExit(f"wrong answer: {what}")


def free_port() -> int:
    with socket.create_server((HOST, 0)) as probe:
        return int(probe.getsockname()[1])


@contextlib.contextmanager
def running(command: Sequence[object], port: int, log: Path) -> Iterator[subprocess.Popen[bytes]]:
    """Run a server from when it listens on the port until the end of the block."""
    with log.open("ab") as output:
        process = subprocess.Popen(
            [str(word) for word in command], stdout=output, stderr=output, cwd=log.parent
        )
    try:
        while True:
            with socket.socket() as probe:
                if probe.connect_ex((HOST, port)) == 0:
                    break
            if process.poll() is not None:
                raise SystemExit(f"{command[0]} did not start:\n{log.read_text()[-4000:]}")
            time.sleep(0.002)
        yield process
    finally:
        process.kill()
        process.wait()


def serving(
    directory: Path, port: int, *flags: object
) -> contextlib.AbstractContextManager[subprocess.Popen[bytes]]:
    command = [
        BIN / "colonnade",
        "serve",
        "--data",
        directory / "data",
        "--listen",
        f"{HOST}:{port}",
    ]
    return running([*command, *flags], port, directory / "log")
