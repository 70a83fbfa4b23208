"""Start or stop a small sharded MongoDB cluster on loopback, for development and tests."""

import argparse
import json
import os
import shutil
import signal
import socket
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pymongo
from pymongo.errors import PyMongoError

BUILD = Path(__file__).resolve().parent.parent / "build"
PROGRAMS = BUILD / "mongodb" / "bin"
REPLICA_SETS = {"config": 1, "a": 3, "b": 1}
ROUTERS = 2
PATIENCE = 180  # Seconds.
COMMON = ["--bind_ip", "127.0.0.1", "--nounixsocket", "--logappend"]
COMMON += ["--setParameter", "diagnosticDataCollectionEnabled=false"]
COMMON += ["--setParameter", "enableTestCommands=1"]  # For tests that make a command fail.


def admin(port: int, command: dict[str, Any]) -> dict[str, Any]:
    client: pymongo.MongoClient[dict[str, Any]]
    with pymongo.MongoClient(
        "127.0.0.1", port, directConnection=True, serverSelectionTimeoutMS=500
    ) as client:
        return client.admin.command(command)


def wait_until(what: str, condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE
    problem: object = "it is not ready"
    while time.monotonic() < deadline:
        try:
            if condition():
                return
        except PyMongoError as error:
            problem = error
        time.sleep(0.1)
    raise TimeoutError(f"{what}: {problem}")


def free_ports(count: int) -> list[int]:
    listeners = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [listener.getsockname()[1] for listener in listeners]
    for listener in listeners:
        listener.close()
    return ports


class Cluster:
    """A cluster whose files, the ids of its processes among them, are in one directory."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory.resolve()
        self.plan = self.directory / "ports.json"

    @property
    def ports(self) -> dict[str, list[int]]:
        """By replica set, and those of the "routers"."""
        return dict(json.loads(self.plan.read_text()))

    def members(self, name: str) -> str:
        return f"{name}/" + ",".join(f"127.0.0.1:{port}" for port in self.ports[name])

    def process(self, port: int) -> int | None:
        """Return the id of the process that was started here for the port, if it still runs."""
        try:
            pid = int((self.directory / f"{port}.pid").read_text())
            command = Path(f"/proc/{pid}/cmdline").read_text()
        except OSError:
            return None
        return pid if str(self.directory / f"{port}.log") in command else None

    def start(self, port: int) -> None:
        if self.process(port):
            return
        name = next(name for name, ports in self.ports.items() if port in ports)
        command: list[str | Path] = [PROGRAMS / "mongos", "--configdb", self.members("config")]
        if name != "routers":
            (self.directory / str(port)).mkdir(exist_ok=True)
            command = [PROGRAMS / "mongod", "--configsvr" if name == "config" else "--shardsvr"]
            command += ["--replSet", name, "--dbpath", self.directory / str(port)]
            command += ["--wiredTigerCacheSizeGB", "0.5", "--oplogSize", "512"]
            # A killed client's transaction holds its rows for this long.
            command += ["--setParameter", "transactionLifetimeLimitSeconds=20"]
            command += ["--setParameter", "minSnapshotHistoryWindowInSeconds=1800"]
            # Otherwise a chunk could not move back for an hour.
            command += ["--setParameter", "orphanCleanupDelaySecs=0"]
        command += [*COMMON, "--port", str(port), "--logpath", self.directory / f"{port}.log"]
        quiet = subprocess.DEVNULL
        started = subprocess.Popen(
            command, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True
        )
        (self.directory / f"{port}.pid").write_text(str(started.pid))

    def kill(self, port: int) -> None:
        if pid := self.process(port):
            os.kill(pid, signal.SIGKILL)
            wait_until(f"the end of the process {pid}", lambda: not self.process(port))

    def primary(self, name: str) -> int | None:
        running = [port for port in self.ports[name] if self.process(port)]
        return next(
            (port for port in running if admin(port, {"hello": 1})["isWritablePrimary"]), None
        )

    def form_set(self, name: str) -> None:
        ports = self.ports[name]
        wait_until(f"the set {name}", lambda: all(admin(port, {"ping": 1}) for port in ports))
        if "setName" in admin(ports[0], {"hello": 1}):
            return
        members = [{"_id": at, "host": f"127.0.0.1:{port}"} for at, port in enumerate(ports)]
        settings = {"electionTimeoutMillis": 3000, "heartbeatIntervalMillis": 500}
        config = {
            "_id": name,
            "configsvr": name == "config",
            "members": members,
            "settings": settings,
        }
        admin(ports[0], {"replSetInitiate": config})

    def up(self) -> list[str]:
        """Start whatever is not running, and return the routers' URIs."""
        if not self.plan.exists():
            sizes = REPLICA_SETS | {"routers": ROUTERS}
            free = iter(free_ports(sum(sizes.values())))
            self.directory.mkdir(parents=True, exist_ok=True)
            self.plan.write_text(
                json.dumps(
                    {name: [next(free) for _ in range(size)] for name, size in sizes.items()}
                )
            )
        for name in REPLICA_SETS:
            for port in self.ports[name]:
                self.start(port)
        for name in REPLICA_SETS:
            self.form_set(name)
        wait_until("the elections", lambda: all(map(self.primary, REPLICA_SETS)))
        routers = self.ports["routers"]
        for port in routers:
            self.start(port)
        shards = [
            {"addShard": self.members(name), "name": name}
            for name in REPLICA_SETS
            if name != "config"
        ]
        wait_until("the shards", lambda: all(admin(routers[0], shard) for shard in shards))
        wait_until("the routers", lambda: all(admin(port, {"listShards": 1}) for port in routers))
        return [f"mongodb://127.0.0.1:{port}" for port in routers]

    def down(self) -> None:
        """Stop it, and remove its data."""
        if not self.plan.exists():
            return
        for ports in self.ports.values():
            for port in ports:
                self.kill(port)
        shutil.rmtree(self.directory)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["up", "down"])
    parser.add_argument("--directory", type=Path, default=BUILD / "cluster")
    args = parser.parse_args()
    cluster = Cluster(args.directory)
    if args.action == "up":
        print(*cluster.up(), sep="\n")
    else:
        cluster.down()


if __name__ == "__main__":
    main()
