"""YCSB's workloads A to F on Colonnade, Cassandra and HBase."""

import argparse
import contextlib
import re
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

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
    "operationcount": 10_000_000,  # The time ends first.
    "threadcount": 16,
}
# The first half of each run is its warm-up.
INTERVALS = 6


@dataclass
class Figures:
    """For each measured interval, the operations a second and the worst kind's 99th percentile."""

    rates: list[float]
    p99_ms: list[float]


def ycsb(name: str, system: Running, phase: str, properties: dict[str, object]) -> str:
    given = COMMON | properties | {"db": f"{name}Client", "port": system.port}
    flags = [word for key, value in given.items() for word in ("-p", f"{key}={value}")]
    command = [*JAVA, "-cp", system.classes, "site.ycsb.Client", phase, "-s", *flags]
    done = subprocess.run(command, capture_output=True, text=True)
    outcomes = set(re.findall(r"Return=(\w+)", done.stdout))
    require(outcomes == {"OK"}, f"{name} gave {outcomes}\n{done.stderr[-4000:]}")
    return done.stderr


def run(name: str, system: Running, properties: dict[str, object], interval: int) -> Figures:
    timing = {
        "maxexecutiontime": INTERVALS * interval + 1,
        "status.interval": interval,
    }
    lines = [
        line
        for line in ycsb(name, system, "-t", properties | timing).splitlines()
        if " sec: " in line
    ]
    measured = lines[1 + INTERVALS // 2 : 1 + INTERVALS]
    return Figures(
        [float(re.findall(r"([\d.]+) current ops/sec", line)[0]) for line in measured],
        [max(map(int, re.findall(r" 99=(\d+)", line))) / 1000 for line in measured],
    )


def measure(records: int, interval: int) -> dict[str, dict[str, Figures]]:
    """The systems take turns at each workload, since a shared machine's speed drifts."""
    with contextlib.ExitStack() as stack:
        systems = {}
        for name, start in SYSTEMS.items():
            directory = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            systems[name] = stack.enter_context(start(directory))
            ycsb(name, systems[name], "-load", {"recordcount": records})
        results: dict[str, dict[str, Figures]] = {name: {} for name in systems}
        for letter, mix in WORKLOADS.items():
            for name, system in systems.items():
                results[name][letter] = run(name, system, mix | {"recordcount": records}, interval)
                print(name, letter, results[name][letter], file=sys.stderr)
        return results


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=200_000, help="of ten 100-byte fields")
    parser.add_argument("--interval", type=int, default=5, help="seconds")
    args = parser.parse_args()
    results = measure(args.records, args.interval)

    print("| Workload |", *(f"{name}, ops/s | p99, ms |" for name in SYSTEMS))
    print("|---" * (1 + 2 * len(SYSTEMS)) + "|")
    for letter in sorted(WORKLOADS):
        row = [results[name][letter] for name in SYSTEMS]
        print(
            f"| {letter} |",
            *(
                f"{with_spread(it.rates, ',.0f')} | {statistics.median(it.p99_ms):.1f} |"
                for it in row
            ),
        )
    met = []
    for letter in sorted(WORKLOADS):
        ours, *peers = (results[name][letter] for name in SYSTEMS)
        best_rate = max(statistics.median(peer.rates) for peer in peers)
        best_p99 = min(statistics.median(peer.p99_ms) for peer in peers)
        met.append(
            report(f"{letter}: rate / best peer's", [it / best_rate for it in ours.rates], least=2)
        )
        met.append(
            report(f"{letter}: p99 / best peer's", [it / best_p99 for it in ours.p99_ms], most=1)
        )
    return all(met)


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
