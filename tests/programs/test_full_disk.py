"""A database on a real file system that it fills: a tmpfs in a mount namespace of its own."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from harness import COLONNADE, Server, eventually, run

DISK_BYTES = 24 << 20


@pytest.fixture
def disk(tmp_path):
    mount = tmp_path / "disk"
    mount.mkdir()
    script = f'mount -t tmpfs -o size={DISK_BYTES} none "$0" && echo mounted && read _'
    command = ["unshare", "--mount", "--map-root-user", "sh", "-c", script, mount]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        if holder.stdout.readline() != b"mounted\n":
            pytest.skip("this user cannot have a mount namespace")
        yield Path(f"/proc/{holder.pid}/root{mount}")


def top_up(disk):
    """Takes what is left, as another program on the same disk would."""
    with open(disk / "filler", "ab", buffering=0) as filler, pytest.raises(OSError, match="space"):
        while True:
            filler.write(bytes(4096))


def fill(shell, tmp_path, rows_per_load):
    """Loads the table `big` until that is refused, and returns the rows that are certain."""
    created = "CREATE TABLE big (f); CREATE TABLE small (f); INSERT INTO small VALUES "
    assert shell(created + "('a', 'f', '1'), ('b', 'f', '2')").returncode == 0
    for load in range(1000):
        lines = (
            f"{os.urandom(8).hex()}\tf\t{os.urandom(500).hex()}\n" for _ in range(rows_per_load)
        )
        (tmp_path / "rows.tsv").write_text("".join(lines))
        done = shell(f"LOAD DATA INFILE '{tmp_path}/rows.tsv' INTO TABLE big")
        if done.returncode != 0:
            assert "No space left" in done.stdout + done.stderr
            return load * rows_per_load
    raise AssertionError("the disk never filled")


def shell_at(*location):
    return lambda statements: run(COLONNADE, "shell", *location, "-e", statements)


def expect_trouble_and_recovery(shell, disk, rows):
    status = shell("STATUS")
    assert status.returncode in (1, 2)
    assert "OK" not in status.stdout
    assert "disk" in status.stdout + status.stderr
    assert int(shell("SELECT COUNT(*) FROM big").stdout) >= rows > 0
    assert shell("DELETE * FROM small WHERE ROW = 'a'").returncode == 0
    dropped = shell("DROP TABLE big")
    assert dropped.returncode == 0, dropped
    assert eventually(lambda: shutil.disk_usage(disk).free > rows * 800)
    assert shell("INSERT INTO small VALUES ('c', 'f', '3'); SELECT * FROM small").stdout == (
        "b\tf\t2\nc\tf\t3\n"
    )
    assert "OK" in shell("STATUS").stdout


@pytest.mark.parametrize("rows_per_load", [700, 3000], ids=["logged", "ingested"])
def test_a_server_that_fills_its_disk_says_so_and_can_drop_a_table(disk, tmp_path, rows_per_load):
    server = Server(disk / "data", memory="32M")
    try:
        shell = shell_at("--connect", server.address)
        rows = fill(shell, tmp_path, rows_per_load)
        top_up(disk)
        expect_trouble_and_recovery(shell, disk, rows)
    finally:
        assert server.stop() == 0


def test_a_directory_on_a_full_disk_is_read_backed_up_and_can_drop_a_table(disk, tmp_path):
    shell = shell_at("--data", disk / "data", "--memory", "32M")
    rows = fill(shell, tmp_path, 3000)
    top_up(disk)
    assert run(COLONNADE, "backup", "--data", disk / "data", tmp_path / "backups").returncode == 0
    expect_trouble_and_recovery(shell, disk, rows)


def test_a_killed_store_without_any_room_opens_for_reading(disk, tmp_path):
    server = Server(disk / "data")
    shell = shell_at("--connect", server.address)
    assert shell("CREATE TABLE t (f); INSERT INTO t VALUES ('a', 'f', '1')").returncode == 0
    server.process.kill()
    server.process.communicate()
    (disk / "data/RESERVE").unlink()
    top_up(disk)

    shell = shell_at("--data", disk / "data")
    assert shell("SELECT * FROM t").stdout == "a\tf\t1\n"
    refused = shell("INSERT INTO t VALUES ('b', 'f', '2')")
    assert refused.returncode == 2
    assert "only for reading" in refused.stdout + refused.stderr
    backup = run(COLONNADE, "backup", "--data", disk / "data", tmp_path / "backups")
    assert backup.returncode == 0, backup
    assert run(COLONNADE, "restore", tmp_path / "backups", "--data", tmp_path / "r").returncode == 0
    assert shell_at("--data", tmp_path / "r")("SELECT * FROM t").stdout == "a\tf\t1\n"

    (disk / "filler").unlink()
    assert shell("INSERT INTO t VALUES ('b', 'f', '2'); SELECT COUNT(*) FROM t").stdout == "2\n"
