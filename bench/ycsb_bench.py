"""YCSB's workloads A to F on Colonnade, Cassandra and HBase."""

import argparse
import contextlib
import itertools
import re
import subprocess
import sys
import tempfile
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from subprocess import PIPE, STDOUT

from measure import report, require, with_spread
from ycsb.systems import JAVA, SYSTEMS, Running

# In YCSB's recommended order, which leaves those that insert until last.
WORKLOADS: dict[str, dict[str, object]] = {
    "A": {"readproportion": 0.5, "updateproportion": 0.5},
    "B": {"readproportion": 0.95, "updateproportion": 0.05},
    "C": {"readproportion": 1},
    "F": {"readproportion": 0.5, "readmodifywriteproportion": 0.5},
    "D": {"readproportion": 0.95, "insertproportion": 0.05, "requestdistribution": "latest"},
    "E": {"scanproportion": 0.95, "insertproportion": 0.05, "maxscanlength": 100},
}
COMMON = {
    "workload": "site.ycsb.workloads.CoreWorkload",
    "requestdistribution": "zipfian",
    "readproportion": 0,
    "updateproportion": 0,
    "operationcount": 1_000_000_000,  # It is stopped first.
    "threadcount": 16,
}
# A run is measured for so many intervals. It has warmed up once the median rate of so many is at
# most SETTLED times that of those before them.
INTERVALS = 3
SETTLED = 1.05


@dataclass
class Figures:
    """For each measured interval, the operations a second and the worst kind's 99th percentile."""

    rates: list[float]
    p99_ms: list[float]
    warm_up: list[float]  # The rates of the intervals before those.


def command(name: str, system: Running, phase: str, properties: dict[str, object]) -> list[str]:
    given = COMMON | properties | {"db": f"{name}Client", "port": system.port}
    flags = [word for key, value in given.items() for word in ("-p", f"{key}={value}")]
    return [*JAVA, "-cp", system.classes, "site.ycsb.Client", phase, "-s", *flags]


def load(name: str, system: Running, records: int) -> None:
    words = command(name, system, "-load", {"recordcount": records})
    done = subprocess.run(words, capture_output=True, text=True)
    outcomes = set(re.findall(r"Return=(\w+)", done.stdout))
    require(outcomes == {"OK"}, f"{name} gave {outcomes}\n{done.stderr[-4000:]}")


def intervals(name: str, log: Iterable[str]) -> Iterator[tuple[float, float]]:
    """Yield the rate and the worst 99th percentile of each interval that a running client logs."""
    others: deque[str] = deque(maxlen=40)
    for line in log:
        require("-FAILED" not in line, f"{name} failed: {line}")
        rate = re.search(r"([\d.]+) current ops/sec", line)
        percentiles = re.findall(r" 99=(\d+)", line)
        if rate and percentiles:
            yield float(rate[1]), max(map(int, percentiles)) / 1000
        else:
            others.append(line)
    require(False, f"the client of {name} has ended\n{''.join(others)}")


def has_settled(rates: list[float]) -> bool:
    earlier, later = rates[-2 * INTERVALS : -INTERVALS], rates[-INTERVALS:]
    return len(earlier) == INTERVALS and median(later) <= SETTLED * median(earlier)


def run(name: str, system: Running, properties: dict[str, object], interval: int) -> Figures:
    words = command(name, system, "-t", properties | {"status.interval": interval})
    with subprocess.Popen(words, stdout=PIPE, stderr=STDOUT, text=True) as client:
        assert client.stdout
        try:
            figures = intervals(name, client.stdout)
            warm_up: list[float] = []
            while not has_settled(warm_up):
                warm_up.append(next(figures)[0])
            rates, p99_ms = zip(*itertools.islice(figures, INTERVALS), strict=True)
            return Figures(list(rates), list(p99_ms), warm_up)
        finally:
            client.kill()


def measure(records: int, interval: int) -> dict[str, dict[str, Figures]]:
    """The systems take turns at each workload, since a shared machine's speed drifts."""
    with contextlib.ExitStack() as stack:
        systems = {}
        for name, start in SYSTEMS.items():
            directory = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            systems[name] = stack.enter_context(start(directory))
            load(name, systems[name], records)
        results: dict[str, dict[str, Figures]] = {name: {} for name in systems}
        for letter, mix in WORKLOADS.items():
            for name, system in systems.items():
                results[name][letter] = run(name, system, mix | {"recordcount": records}, interval)
                print(name, letter, results[name][letter], file=sys.stderr)
        return results


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=200_000, help="of ten 100-byte fields")
    parser.add_argument("--interval", type=int, default=4, help="seconds")
    args = parser.parse_args()
    results = measure(args.records, args.interval)

    print("| Workload |", *(f"{name}, ops/s | p99, ms |" for name in SYSTEMS))
    print("|---" * (1 + 2 * len(SYSTEMS)) + "|")
    for letter in sorted(WORKLOADS):
        row = [results[name][letter] for name in SYSTEMS]
        print(
            f"| {letter} |",
            *(f"{with_spread(it.rates, ',.0f')} | {median(it.p99_ms):.1f} |" for it in row),
        )
    met = []
    for letter in sorted(WORKLOADS):
        ours, *peers = (results[name][letter] for name in SYSTEMS)
        best_rate = max(median(peer.rates) for peer in peers)
        best_p99 = min(median(peer.p99_ms) for peer in peers)
        met.append(
            report(
                f"{letter}: rate / best peer's", [it / best_rate for it in ours.rates], least=2.5
            )
        )
        met.append(
            report(f"{letter}: p99 / best peer's", [it / best_p99 for it in ours.p99_ms], most=1)
        )
    return all(met)


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
