"""Backups, metrics, health and the log of slow queries."""

import re
import resource
import urllib.error
import urllib.request

import pytest
from harness import COLONNADE, eventually, failure, ht, run


def get(url):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        with direct.open(url) as reply:
            return reply.status, reply.read().decode()
    except urllib.error.HTTPError as error:
        return error.code, error.read().decode()


def test_a_server_is_backed_up_verified_and_restored(serve, tmp_path):
    server = serve("--file-root", tmp_path)
    client = server.connect()
    client.hql("CREATE TABLE t (f, INDEX f)")
    for number in (1, 2):
        client.hql(f"INSERT INTO t VALUES ('{number}', 'f', 'v')")
        client.hql("COMPACT TABLE t")
        assert (
            f"Backup {number} "
            in run(COLONNADE, "backup", "--connect", server.address, "saved").stdout
        )
    assert "--file-root" in run(COLONNADE, "backup", "--connect", server.address, "../out").stderr
    for place in (["--connect", server.address], ["--backups", tmp_path / "saved"]):
        assert run(COLONNADE, "verify", *place).stdout.endswith("\nok\n")

    restored = ["--data", tmp_path / "restored"]
    assert run(COLONNADE, "restore", tmp_path / "saved", *restored, "--id", "1").returncode == 0
    assert "not empty" in run(COLONNADE, "restore", tmp_path / "saved", *restored).stderr
    assert run(COLONNADE, "shell", *restored, "-e", "SELECT * FROM t").stdout == "1\tf\tv\n"


@pytest.mark.parametrize("command", [["verify"], ["backup", "saved"]])
def test_a_mistyped_directory_is_not_taken_for_an_empty_database(command, tmp_path):
    done = run(COLONNADE, *command, "--data", "typo", cwd=tmp_path)
    assert done.returncode == 2 and "no database" in done.stderr
    assert list(tmp_path.iterdir()) == []


def test_verify_names_a_damaged_file(tmp_path):
    (tmp_path / "in").write_text("k,v\n" + "".join(f"k{n},{n**9}\n" for n in range(20_000)))
    data = ["--data", tmp_path / "data"]
    run(COLONNADE, "import", tmp_path / "in", "--table", "t", *data)
    file = max(tmp_path.rglob("*.sst"), key=lambda path: path.stat().st_size)
    with file.open("r+b") as opened:
        opened.seek(file.stat().st_size // 2)
        opened.write(b"damage")
    done = run(COLONNADE, "verify", *data)
    assert done.returncode == 2 and f"DAMAGED {file}" in done.stdout


def test_metrics_and_health_follow_the_disk(serve):
    server = serve("--http", "127.0.0.1:0")
    url = server.process.stderr.readline().split()[-1]
    health = url.replace("metrics", "health")
    client = server.connect()
    client.hql("CREATE TABLE t (f)")
    assert get(health) == (200, "ok\n")
    assert client.status() == ht.Status(0, "")

    unlimited = resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (100, -1))
    assert "File too large" in failure(client.hql, "INSERT INTO t VALUES ('r', 'f', '1')").message
    status, cause = get(health)
    assert status == 503 and "File too large" in cause
    assert client.status() == ht.Status(2, cause.strip())
    assert client.hql("STATUS") == [f"Hypertable CRITICAL - {cause.strip()}"]
    shown = run(COLONNADE, "shell", "--connect", server.address, "-e", "STATUS; SHOW SERVERS")
    assert f"Colonnade CRITICAL - {cause}" in shown.stdout and f"fault={cause}" in shown.stdout
    assert "colonnade_healthy 0\n" in get(url)[1] and client.read() == []
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, unlimited)
    assert eventually(lambda: get(health)[0] == 200)
    client.hql("INSERT INTO t VALUES ('r', 'f', '2')")
    assert client.read() == [["r", "f", "", "2"]]

    metrics = get(url)[1]
    assert 'colonnade_call_seconds_bucket{method="hql_query",le="+Inf"} 4\n' in metrics
    assert 'colonnade_call_failures_total{method="hql_query"} 1\n' in metrics
    for line in metrics.splitlines():
        assert re.fullmatch(r"# (HELP|TYPE) \w+ .+|\w+(\{.+\})? [-+.e\d]+", line)


def test_a_slow_query_is_logged_on_one_line(serve):
    server = serve("--slow-query-ms", "200")
    client = server.connect()
    client.hql("CREATE TABLE t (f)")
    scanner = client.hql_exec(client.ns, "SELECT *\nFROM t", False, True).scanner
    assert eventually(lambda: float(client.hql("SHOW QUERIES")[0].split()[1][:-1]) > 0.25)
    client.scanner_close(scanner)
    logged = server.process.stderr.readline()
    assert re.search(r'slow query: \d+ ms, 0 rows: "SELECT \*\\nFROM t"$', logged)
